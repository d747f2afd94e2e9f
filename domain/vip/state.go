package vip

import (
	"slices"

	"perkwallet/domain"
)

// Source says where a user's effective VIP comes from.
type Source string

// The sources.
const (
	SourcePaid  Source = "paid"
	SourceTrial Source = "trial"
	SourceNone  Source = "none"
)

// StoredState is the stored input of ComputeState for one user.
type StoredState struct {
	Membership   Membership
	EquippedCard *Card
	Settings     Settings
}

// State is a user's VIP at an instant: the stored values, and the effective level and benefits.
type State struct {
	PaidVip           *PaidMembership    `json:"paid_vip" doc:"Null if the user was never a member."`
	EquippedTrialCard *Card              `json:"equipped_trial_card" doc:"The card that is worn, unless it has expired."`
	EffectiveVip      *EffectiveVip      `json:"effective_vip"`
	EffectiveSource   Source             `json:"effective_source" enum:"paid,trial,none"`
	EffectiveBenefits []EffectiveBenefit `json:"effective_benefits" doc:"Eligibility, before the user's switches."`
	ProgramConfig     Program            `json:"program_config"`
	UserSettings      Settings           `json:"user_settings"`
	ServerTimeMs      domain.Millis      `json:"server_time_ms"`

	benefitCodes []BenefitCode
}

// PaidMembership is the term that runs now, or else the last one.
type PaidMembership struct {
	Schedule
	Name   string `json:"name"`
	Active bool   `json:"active"`
}

// EffectiveVip is the level that a user shows and acts with.
type EffectiveVip struct {
	Level       int           `json:"level"`
	Name        string        `json:"name"`
	ExpiresAtMs domain.Millis `json:"expires_at_ms"`
}

// ComputeState derives a user's state. While the program is active, an equipped card takes effect if trial cards
// are enabled, even over a higher paid level; otherwise an active membership does. PaidVip and EquippedTrialCard
// are reported regardless of both flags.
func (c *Catalog) ComputeState(stored StoredState, now domain.Millis) State {
	state := State{ProgramConfig: c.Program, UserSettings: stored.Settings, ServerTimeMs: now}
	member := stored.Membership.At(now)
	if member.ExpiresAtMs > 0 { // A refund of the only order leaves none.
		state.PaidVip = &PaidMembership{Schedule: member, Name: c.getLevel(member.Level).Name, Active: member.IsActiveAt(now)}
	}
	if stored.EquippedCard != nil && now < stored.EquippedCard.ExpiresAtMs {
		state.EquippedTrialCard = stored.EquippedCard
	}
	switch card := state.EquippedTrialCard; {
	case card != nil && c.Program.CheckCardsEnabled() == nil:
		t := c.getLevel(card.Level)
		state.setEffective(SourceTrial, &EffectiveVip{Level: card.Level, Name: t.Name, ExpiresAtMs: card.ExpiresAtMs}, t.trial)
	case member.IsActiveAt(now) && c.Program.Status == Active:
		t := c.getLevel(member.Level)
		state.setEffective(SourcePaid, &EffectiveVip{Level: member.Level, Name: t.Name, ExpiresAtMs: member.ExpiresAtMs}, t.paid)
	default:
		state.setEffective(SourceNone, nil, c.noBenefits)
	}
	return state
}

func (s *State) setEffective(source Source, vip *EffectiveVip, benefits benefitSet) {
	s.EffectiveSource, s.EffectiveVip, s.EffectiveBenefits, s.benefitCodes = source, vip, benefits.effective, benefits.codes
}

// GetEffectiveLevel returns the effective level, or zero for none.
func (s State) GetEffectiveLevel() int {
	if s.EffectiveVip == nil {
		return 0
	}
	return s.EffectiveVip.Level
}

// RequireBenefit rejects a user who lacks the benefit or has disabled it.
func (s State) RequireBenefit(code BenefitCode) error {
	switch {
	case !slices.Contains(s.benefitCodes, code):
		return ErrBenefitRequired
	case s.UserSettings.isBenefitDisabled(code):
		return ErrNoticeDisabled
	}
	return nil
}

// ListBenefitCodes returns the benefits for which RequireBenefit returns nil.
func (s State) ListBenefitCodes() []BenefitCode {
	return slices.DeleteFunc(slices.Clone(s.benefitCodes), s.UserSettings.isBenefitDisabled)
}

// BenefitDecision answers whether a user may use a benefit.
type BenefitDecision struct {
	Allowed         bool   `json:"allowed"`
	Reason          string `json:"reason" enum:",BENEFIT_REQUIRED,NOTICE_DISABLED"`
	EffectiveLevel  int    `json:"effective_level"`
	EffectiveSource Source `json:"effective_source" enum:"paid,trial,none"`
}

// CheckBenefit returns the result of RequireBenefit as a BenefitDecision.
func (s State) CheckBenefit(code BenefitCode) BenefitDecision {
	decision := BenefitDecision{Allowed: true, EffectiveLevel: s.GetEffectiveLevel(), EffectiveSource: s.EffectiveSource}
	if err := s.RequireBenefit(code); err != nil {
		decision.Allowed, decision.Reason = false, domain.AsError(err).Code
	}
	return decision
}
