package conversation

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/points"
)

// PointRefund is a request to refund a message's charge.
type PointRefund struct {
	EventID   domain.CommandID `json:"event_id"`
	MessageID uuid.UUID        `json:"message_id"`
	Amount    domain.Amount    `json:"amount,omitzero" minimum:"1" doc:"By default, all that is left of the charge."`
}

// RefundPoints returns points for a message, even a deleted one, up to the amount charged.
func (s *PointMovements) RefundPoints(ctx context.Context, caller domain.RequestContext, r PointRefund) (PointsMoved, error) {
	return s.pipeline.Run(ctx, refundPoints{s, caller, r})
}

type refundPoints struct {
	*PointMovements
	caller  domain.RequestContext
	request PointRefund
}

func (c refundPoints) Scope() pipeline.Scope {
	return newCorrectionScope(c.caller, c.request.EventID, "refund_points", c.request)
}

func (c refundPoints) DeclareReads(p *pipeline.ReadPlan) {
	c.points.DeclareAccount(p)
	c.sessions.messages.Prefetch(p, p.User, c.request.MessageID)
}

func (c refundPoints) Decide(tx *pipeline.Tx) (PointsMoved, error) {
	message, err := c.sessions.getMessage(tx, c.request.MessageID)
	if err != nil {
		return PointsMoved{}, err
	}
	message, amount, err := message.Refund(c.request.Amount, tx.Now)
	if err != nil {
		return PointsMoved{}, err
	}
	c.sessions.messages.Put(tx, message)
	before := c.points.GetAccount(tx)
	reply, err := c.postMovement(tx, points.NewGrant(amount).ForMessage(message))
	if isOperator := c.caller.RequirePermission(domain.AdminWrite) == nil; isOperator {
		c.audit.RecordChange(tx, "points.refund", before.ToSummary(), reply.Account)
	}
	return reply, err
}
