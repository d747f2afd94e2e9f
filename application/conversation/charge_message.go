package conversation

import (
	"cmp"
	"context"
	"uuid"

	"perkwallet/application/metering"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
	"perkwallet/ports"
)

// BackendMessage is a message of any role, and how to charge for it.
type BackendMessage struct {
	EventID domain.CommandID `json:"event_id"`
	chat.Draft
	Provenance
	Provider string         `json:"provider,omitzero" maxLength:"50" doc:"Who ran the model, for the cost report."`
	Points   *domain.Amount `json:"points,omitzero" doc:"The price, in place of the table's. Above 0 it needs model_code."`
	HoldID   *uuid.UUID     `json:"hold_id,omitzero" doc:"With a hold the message is stored even if the user cannot pay for all of it."`
	KeepHold bool           `json:"keep_hold,omitzero" doc:"Leave the rest of the hold open, for the next step of a tool loop."`
}

func (r BackendMessage) validateFields() error {
	switch {
	case domain.ValueOrZero(r.Points) > 0 && r.ModelCode == "":
		return domain.NewInvalidError("model_code", "is needed when points is above 0")
	case r.KeepHold && r.HoldID == nil:
		return domain.NewInvalidError("keep_hold", "needs hold_id")
	}
	return r.Validate()
}

func (r BackendMessage) toTerms() metering.Terms {
	return metering.Terms{Points: r.Points, HoldID: r.HoldID, KeepHold: r.KeepHold}
}

// MessageCharged is a stored message, and how it was paid for.
type MessageCharged struct {
	MessagePosted
	Charge  chat.Bill      `json:"charge"`
	Account ledger.Summary `json:"account"`
}

// ChargeMessage stores a message, debits its price, records its cost and settles its hold, atomically.
func (s *Messages) ChargeMessage(ctx context.Context, caller domain.RequestContext, session uuid.UUID, r BackendMessage) (_ MessageCharged, err error) {
	if err := r.validateFields(); err != nil {
		return MessageCharged{}, err
	}
	if r.Draft, err = r.Normalize(); err != nil {
		return MessageCharged{}, err
	}
	command := &chargeMessage{s.newMessageAppender(caller, ports.NamespaceBackend, r.EventID, session, r.Draft, r), r}
	if r.HoldID != nil {
		command.scope.AllowedUserStatuses = pipeline.DeletedUser
	}
	return s.pipeline.Run(ctx, command)
}

type chargeMessage struct {
	messageAppender
	request BackendMessage
}

func (c *chargeMessage) DeclareReads(p *pipeline.ReadPlan) {
	c.messageAppender.DeclareReads(p)
	c.metering.DeclareBill(p, c.request.toTerms())
}

func (c *chargeMessage) Decide(tx *pipeline.Tx) (MessageCharged, error) {
	if err := c.request.checkOccurredAt(); err != nil {
		return MessageCharged{}, err
	}
	draft, terms := c.draft, c.request.toTerms()
	if draft.Role == chat.RoleAssistant {
		draft.ModelCode = cmp.Or(draft.ModelCode, c.metering.GetHoldModelCode(tx, terms))
	}
	session, message, err := c.buildNextMessage(tx, draft, c.request.HoldID != nil)
	if err != nil {
		return MessageCharged{}, err
	}
	bill, err := c.metering.ComputeBill(tx, c.draft, terms)
	if err != nil {
		return MessageCharged{}, err
	}
	if message.PointsCharged = bill.Points; bill.Points > 0 {
		if _, err := c.points.Post(tx, c.request.applyToMovement(points.NewConsumption(message))); err != nil {
			return MessageCharged{}, err
		}
	}
	if usage, hasRow := draft.ToUsage(c.request.Provider, bill); hasRow {
		c.metering.RecordCost(tx, chat.CostEntry{
			UserID: tx.User, MessageID: message.ID, EventID: c.request.EventID, Usage: usage,
			OccurredAtMs: *cmp.Or(c.request.OccurredAtMs, &tx.Now), CreatedAtMs: tx.Now,
		})
	}
	return MessageCharged{MessagePosted: c.saveMessage(tx, session, message), Charge: bill, Account: c.points.GetAccount(tx).ToSummary()}, nil
}

func (c *chargeMessage) Complete(tx *pipeline.Tx, reply *MessageCharged) {
	c.messageAppender.Complete(tx, &reply.MessagePosted)
}
