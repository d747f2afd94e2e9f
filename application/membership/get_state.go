package membership

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/vip"
)

// GetState returns the user's VIP state. For a backend, an unknown user has no VIP.
func (s *Service) GetState(ctx context.Context, caller domain.RequestContext) (StateReply, error) {
	return s.pipeline.RunQuery(ctx, readState{s, caller})
}

type readState struct {
	*Service
	caller domain.RequestContext
}

func (q readState) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: q.caller, AllowedUserStatuses: pipeline.AnyUser}
}

func (q readState) DeclareReads(p *pipeline.ReadPlan) { q.DeclareState(p, p.User) }

func (q readState) Execute(tx *pipeline.Tx) (StateReply, error) { return q.newStateReply(tx), nil }

// CheckBenefit reports whether the user may use a benefit now, with their settings applied.
func (s *Service) CheckBenefit(ctx context.Context, caller domain.RequestContext, code vip.BenefitCode) (vip.BenefitDecision, error) {
	found, err := s.GetState(ctx, caller)
	if err != nil {
		return vip.BenefitDecision{}, err
	}
	return found.State.CheckBenefit(code), nil
}

// DeclareState declares the reads of ComputeState.
func (s *Service) DeclareState(p *pipeline.ReadPlan, user domain.UserID) {
	s.catalog.DeclareCatalog(p)
	s.memberships.Prefetch(p, user)
	s.cardSlots.Prefetch(p, user)
	s.settings.Prefetch(p, user)
}

// ComputeState returns the VIP state of tx.User at tx.Now.
func (s *Service) ComputeState(tx *pipeline.Tx) vip.State {
	return s.computeUserState(tx, tx.User, tx.Now)
}

func (s *Service) computeUserState(tx *pipeline.Tx, user domain.UserID, now domain.Millis) vip.State {
	membership, _ := s.memberships.Get(tx, user)
	slot, _ := s.cardSlots.Get(tx, user)
	return s.catalog.GetCatalog(tx).ComputeState(vip.StoredState{Membership: membership, EquippedCard: slot.Card, Settings: s.getSettings(tx, user)}, now)
}

// StateReply is the current VIP state in a reply. Idempotency records omit it.
type StateReply struct {
	State *vip.State `json:"state,omitzero" required:"true"`
}

func (s *Service) newStateReply(tx *pipeline.Tx) StateReply {
	return StateReply{State: new(s.ComputeState(tx))}
}
