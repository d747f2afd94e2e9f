// Package vip is an app's membership program: its rules and levels (program.go, level.go, catalog.go),
// a user's terms (schedule.go) and what a purchase does to them (policy.go), trial cards (card.go), and the merge of them
// all into the state that clients act on (state.go).
//
// Every difference between apps is a value in their Program. A level grants exactly the benefits listed on it, and
// a benefit is checked by its code, never by level. Expiry of a membership or card needs no job.
package vip

import (
	"perkwallet/domain"
	"perkwallet/domain/event"
)

// The errors of the VIP rules.
var (
	ErrProgramDisabled    = domain.NewConflictError("PROGRAM_DISABLED", "the VIP program is disabled")
	ErrLevelUnavailable   = domain.NewConflictError("LEVEL_UNAVAILABLE", "the level does not exist or is disabled")
	ErrDowngradeRejected  = domain.NewConflictError("DOWNGRADE_REJECTED", "a higher level is still active")
	ErrPriceChanged       = domain.NewConflictError("PRICE_CHANGED", "the price is not the one expected")
	ErrGrantModeMismatch  = domain.NewConflictError("GRANT_MODE_MISMATCH", "this program grants trial cards, not memberships")
	ErrTrialCardsDisabled = domain.NewConflictError("TRIAL_CARDS_DISABLED", "trial cards are turned off")
	ErrVersionConflict    = domain.NewConflictError("CONFIG_VERSION_CONFLICT", "the configuration has changed since it was read")
	ErrLevelInUse         = domain.NewConflictError("LEVEL_IN_USE", "a level above level_count is active or still held")
	ErrBenefitRequired    = domain.NewConflictError("BENEFIT_REQUIRED", "the user does not have the benefit")
	ErrNoticeDisabled     = domain.NewConflictError("NOTICE_DISABLED", "the user has turned this notice off")
)

// ProgramType labels a program, and names the preset that it came from.
type ProgramType string

// The program types.
const (
	LegacyTimed       ProgramType = "legacy_timed"
	TieredPrivilegeV1 ProgramType = "tiered_privilege_v1"
)

// UpgradePolicy determines what happens to the remaining time when a member buys a higher level.
type UpgradePolicy string

// The upgrade policies.
const (
	KeepRemaining UpgradePolicy = "keep_remaining"
	Replace       UpgradePolicy = "replace"
	Pause         UpgradePolicy = "pause"
)

// GrantMode determines whether a grant creates a membership or a trial card.
type GrantMode string

// The grant modes.
const (
	DirectMembership GrantMode = "direct_membership"
	TrialCard        GrantMode = "trial_card"
)

// Status turns a program or level on or off.
type Status string

// The statuses.
const (
	Active   Status = "active"
	Disabled Status = "disabled"
)

// Rules is the operator-configured part of a program. The policies with one value are stated so that
// clients can read them.
type Rules struct {
	ProgramType              ProgramType   `json:"program_type" enum:"legacy_timed,tiered_privilege_v1"`
	LevelCount               int           `json:"level_count" minimum:"1" maximum:"100"`
	SameLevelExpiryPolicy    string        `json:"same_level_expiry_policy" enum:"extend"`
	UpgradeExpiryPolicy      UpgradePolicy `json:"upgrade_expiry_policy" enum:"keep_remaining,replace,pause"`
	DowngradePurchasePolicy  string        `json:"downgrade_purchase_policy" enum:"reject"`
	BenefitInheritancePolicy string        `json:"benefit_inheritance_policy" enum:"target_only"`
	GrantMode                GrantMode     `json:"grant_mode" enum:"direct_membership,trial_card"`
	TrialCardEnabled         bool          `json:"trial_card_enabled"`
	Status                   Status        `json:"status" enum:"active,disabled"`
}

// Program is an app's rules, at a version that every change of program or levels increments.
type Program struct {
	Rules
	ConfigVersion int64 `json:"config_version"`
}

// Origin is the program as it was when a membership, order or card was made.
type Origin struct {
	ProgramType   ProgramType `json:"program_type"`
	ConfigVersion int64       `json:"config_version"`
}

// GetOrigin returns the snapshot that new memberships, orders and cards keep.
func (p Program) GetOrigin() Origin {
	return Origin{ProgramType: p.ProgramType, ConfigVersion: p.ConfigVersion}
}

// CheckActive rejects purchases and grants while the program is disabled.
func (p Program) CheckActive() error {
	if p.Status != Active {
		return ErrProgramDisabled
	}
	return nil
}

// CheckCardsEnabled returns an error if the program or its trial cards are disabled.
func (p Program) CheckCardsEnabled() error {
	if err := p.CheckActive(); err != nil || p.TrialCardEnabled {
		return err
	}
	return ErrTrialCardsDisabled
}

// CheckVersion rejects a change made on another version than this. A nil version is not checked.
func (p Program) CheckVersion(version *int64) error {
	if version != nil && *version != p.ConfigVersion {
		return ErrVersionConflict.WithMessagef("config_version is now %d: read the configuration again", p.ConfigVersion)
	}
	return nil
}

// ConfigChanged is the event of a change of program or levels.
type ConfigChanged struct {
	ConfigVersion int64 `json:"config_version"`
}

// EventType implements event.Payload.
func (ConfigChanged) EventType() event.Type { return "VipConfigChanged" }
