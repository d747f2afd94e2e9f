package conversation

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
)

// PointAdjustment is an operator's correction.
type PointAdjustment struct {
	EventID   domain.CommandID `json:"event_id"`
	Direction ledger.Direction `json:"direction"`
	Amount    domain.Amount    `json:"amount" minimum:"1"`
	TicketID  string           `json:"ticket_id" minLength:"1" maxLength:"128"`
	MessageID *uuid.UUID       `json:"message_id,omitzero" doc:"The message that it is about."`
}

// AdjustPoints credits or debits points at an operator's request.
func (s *PointMovements) AdjustPoints(ctx context.Context, caller domain.RequestContext, r PointAdjustment) (PointsMoved, error) {
	return s.pipeline.Run(ctx, adjustPoints{s, caller, r})
}

type adjustPoints struct {
	*PointMovements
	caller  domain.RequestContext
	request PointAdjustment
}

func (c adjustPoints) Scope() pipeline.Scope {
	return newCorrectionScope(c.caller, c.request.EventID, "adjust_points", c.request)
}

func (c adjustPoints) DeclareReads(p *pipeline.ReadPlan) {
	c.points.DeclareAccount(p)
	if id := c.request.MessageID; id != nil {
		c.sessions.messages.Prefetch(p, p.User, *id)
	}
}

func (c adjustPoints) Decide(tx *pipeline.Tx) (PointsMoved, error) {
	before, movement := c.points.GetAccount(tx), points.NewAdjustment(c.request.Direction, c.request.Amount, c.request.TicketID)
	if id := c.request.MessageID; id != nil {
		message, err := c.sessions.getMessage(tx, *id)
		if err != nil {
			return PointsMoved{}, err
		}
		movement = movement.ForMessage(message)
	}
	reply, err := c.postMovement(tx, movement)
	c.audit.RecordChange(tx, "points.adjust", before.ToSummary(), wallet.AuditedAdjustment{Summary: reply.Account, TicketID: c.request.TicketID})
	return reply, err
}
