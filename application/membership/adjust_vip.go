package membership

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// VipAdjustment is an operator's request to overwrite a membership.
type VipAdjustment struct {
	Correction
	vip.Adjustment
}

// AdjustVip overwrites the paid membership, regardless of the program's grant_mode.
func (s *Corrections) AdjustVip(ctx context.Context, caller domain.RequestContext, request VipAdjustment) (Granted, error) {
	return s.pipeline.Run(ctx, adjustVip{s, caller, request})
}

type adjustVip struct {
	*Corrections
	caller  domain.RequestContext
	request VipAdjustment
}

func (c adjustVip) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: c.caller, Key: pipeline.NewKey(ports.NamespaceVip, c.request.CommandID, "adjust_vip", c.caller.User, c.request)}
}

func (c adjustVip) DeclareReads(p *pipeline.ReadPlan) { c.memberships.declareChangeAndState(p) }

func (c adjustVip) Decide(tx *pipeline.Tx) (Granted, error) {
	schedule, err := c.memberships.catalog.GetCatalog(tx).Program.AdjustSchedule(c.memberships.getMembership(tx).Schedule, c.request.Adjustment, tx.Now)
	if err != nil {
		return Granted{}, err
	}
	change, err := c.memberships.replaceSchedule(tx, schedule, vip.Attribution{Cause: vip.CauseAdjustment, Reason: c.request.TicketID})
	c.audit.RecordChange(tx, "vip.adjust", change.Before, auditValueWithTicket[vip.Term]{schedule.Term, c.request.TicketID})
	return Granted{}, err
}

func (c adjustVip) Complete(tx *pipeline.Tx, reply *Granted) {
	reply.StateReply = c.memberships.newStateReply(tx)
}
