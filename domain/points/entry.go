package points

import (
	"cmp"
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/ledger"
)

// MaxExtBytes bounds an entry's ext, which is kept for ever.
const MaxExtBytes = 4 << 10

// ChangeType says why points moved. A refund is a grant that has a charge.
type ChangeType string

// The change types.
const (
	ChangeRegister ChangeType = "register"
	ChangeConsume  ChangeType = "consume"
	ChangeGrant    ChangeType = "grant"
	ChangeAdjust   ChangeType = "adjust"
)

// Entry is one movement of points. It never changes.
type Entry struct {
	ID uuid.UUID `json:"id"`
	ledger.Line
	ChangeType ChangeType       `json:"change_type" enum:"register,consume,grant,adjust"`
	BizType    string           `json:"biz_type" enum:"chat"`
	BizID      *uuid.UUID       `json:"biz_id" doc:"The session. Never null beside a charge."`
	EventSpace string           `json:"-"` // who chose EventID
	EventID    domain.CommandID `json:"event_id"`
	OperatorID *string          `json:"operator_id" doc:"The key that acted, or root."`
	Metadata   Metadata         `json:"metadata"`
	OccurredAt domain.Millis    `json:"occurred_at_ms" doc:"When it happened, by the caller's word."`
	CreatedAt  domain.Millis    `json:"created_at_ms"`
}

// Metadata is an entry's audit trail. The database checks its shape against the change type.
type Metadata struct {
	SchemaVersion int           `json:"schema_version" enum:"1"`
	ReasonCode    string        `json:"reason_code" enum:"REGISTER_WELCOME,CHAT_CONSUME,CHAT_GRANT,CHAT_ADJUST"`
	OperatorType  string        `json:"operator_type" enum:"user,system,admin"`
	RunID         string        `json:"run_id"`
	RequestID     *string       `json:"request_id"`
	Charge        *chat.Charge  `json:"charge,omitzero"`
	Ext           domain.Object `json:"ext,omitzero"`
}

// Movement is points to be moved, and why. Each constructor sets the fields that its change type needs.
type Movement struct {
	Direction ledger.Direction
	Amount    domain.Amount
	// SessionID, RunID, Ext and OccurredAt may be left out.
	SessionID  *uuid.UUID
	RunID      string
	Ext        domain.Object
	OccurredAt *domain.Millis

	change ChangeType
	reason string
	charge *chat.Charge
}

// NewWelcome is a new user's first points.
func NewWelcome(amount domain.Amount) Movement {
	return Movement{change: ChangeRegister, reason: "REGISTER_WELCOME", Direction: ledger.Credit, Amount: amount}
}

// NewConsumption pays for a message.
func NewConsumption(message chat.Message) Movement {
	return Movement{change: ChangeConsume, reason: "CHAT_CONSUME", Direction: ledger.Debit, Amount: message.PointsCharged}.ForMessage(message)
}

// NewGrant gives points.
func NewGrant(amount domain.Amount) Movement {
	return Movement{change: ChangeGrant, reason: "CHAT_GRANT", Direction: ledger.Credit, Amount: amount}
}

// NewAdjustment is an operator's correction, which must name its support ticket.
func NewAdjustment(direction ledger.Direction, amount domain.Amount, ticketID string) Movement {
	ext := domain.Object(domain.EncodeJSON(map[string]string{"ticket_id": ticketID}))
	return Movement{change: ChangeAdjust, reason: "CHAT_ADJUST", Direction: direction, Amount: amount, Ext: ext}
}

// ForMessage ties the movement to a message and its session.
func (m Movement) ForMessage(message chat.Message) Movement {
	m.SessionID, m.charge = new(message.SessionID), new(message.ToCharge())
	return m
}

// Origin is the request behind a movement.
type Origin struct {
	domain.RequestContext
	EventSpace string
	EventID    domain.CommandID
}

// ToEntry returns the ledger's record of the movement, given the line that posting it gave.
func (m Movement) ToEntry(id uuid.UUID, line ledger.Line, by Origin, now domain.Millis) Entry {
	operatorType := "system"
	if m.change == ChangeAdjust {
		operatorType = "admin"
	}
	return Entry{
		ID: id, Line: line, ChangeType: m.change, BizType: "chat", BizID: m.SessionID,
		EventSpace: by.EventSpace, EventID: by.EventID, OperatorID: domain.PointerOrNil(by.OperatorID),
		OccurredAt: *cmp.Or(m.OccurredAt, &now), CreatedAt: now,
		Metadata: Metadata{
			SchemaVersion: 1, ReasonCode: m.reason, OperatorType: operatorType, RunID: cmp.Or(m.RunID, string(by.EventID)),
			RequestID: domain.PointerOrNil(by.RequestID), Charge: m.charge, Ext: m.Ext,
		},
	}
}
