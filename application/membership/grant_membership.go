package membership

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// Grant is an operator's request to grant a membership or a card.
type Grant struct {
	ManagerGrant
	DurationMs domain.Duration `json:"duration_ms,omitzero" doc:"The level's own by default."`
	Reason     string          `json:"reason,omitzero" maxLength:"255"`
}

func (r Grant) toAward() Award {
	return Award{Level: r.Level, Duration: r.DurationMs, Reason: r.Reason}
}

func (r Grant) newScope(caller domain.RequestContext, operation string) pipeline.Scope {
	return pipeline.Scope{RequestContext: caller.ForUser(r.UserID), Key: pipeline.NewKey(ports.NamespaceVip, r.CommandID, operation, r.UserID, r)}
}

// Granted is the outcome of a direct grant.
type Granted struct {
	pipeline.Idempotent
	StateReply
}

// GrantMembership grants a membership. It requires the grant_mode direct_membership.
func (s *Grants) GrantMembership(ctx context.Context, caller domain.RequestContext, request Grant) (Granted, error) {
	return s.pipeline.Run(ctx, grantMembership{s, caller, request})
}

type grantMembership struct {
	*Grants
	caller  domain.RequestContext
	request Grant
}

func (c grantMembership) Scope() pipeline.Scope { return c.request.newScope(c.caller, "grant") }

func (c grantMembership) DeclareReads(p *pipeline.ReadPlan) { c.memberships.declareChangeAndState(p) }

func (c grantMembership) Decide(tx *pipeline.Tx) (Granted, error) {
	if c.memberships.catalog.GetCatalog(tx).Program.GrantMode != vip.DirectMembership {
		return Granted{}, vip.ErrGrantModeMismatch
	}
	return Granted{}, c.grantTime(tx, c.request.toAward(), vip.CauseGrant)
}

func (c grantMembership) Complete(tx *pipeline.Tx, reply *Granted) {
	reply.StateReply = c.memberships.newStateReply(tx)
}

// grantTime applies the purchase rules without a debit. It requires declareChange.
func (s *Grants) grantTime(tx *pipeline.Tx, award Award, cause vip.Cause) error {
	catalog := s.memberships.catalog.GetCatalog(tx)
	next, err := catalog.ApplyGrant(s.memberships.getMembership(tx).Schedule, award.Level, award.Duration, tx.Now)
	if err != nil {
		return err
	}
	change := s.memberships.applyChange(tx, next, vip.Attribution{Cause: cause, Reason: award.Reason})
	s.audit.RecordChange(tx, "vip."+string(cause), change.Before, auditValueWithReason[vip.Term]{change.Term, award.Reason})
	_, err = s.memberships.inventory.ApplyMembershipChange(tx, change.ToItemChange(catalog.GetItems(change.Level)))
	return err
}
