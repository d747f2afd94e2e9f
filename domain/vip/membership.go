package vip

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/event"
)

// Term is a level held over an interval.
type Term struct {
	Level       int           `json:"level"`
	StartedAtMs domain.Millis `json:"started_at_ms"`
	ExpiresAtMs domain.Millis `json:"expires_at_ms"`
	Origin
}

// IsActiveAt reports whether the level is held at now.
func (t Term) IsActiveAt(now domain.Millis) bool { return t.Level > 0 && now < t.ExpiresAtMs }

// Membership is a user's paid or directly granted VIP. The zero value is a user who never had any.
type Membership struct {
	UserID domain.UserID
	Schedule
	// Version counts the changes, each of which is a row of the history.
	Version int64
	// BaseVersion is the Version that this value was read at. The store rejects a save if the stored version differs.
	BaseVersion int64
	UpdatedAtMs domain.Millis
}

// Owner returns UserID.
func (m Membership) Owner() domain.UserID { return m.UserID }

// WrittenAt returns the time of the last change.
func (m Membership) WrittenAt() domain.Millis { return m.UpdatedAtMs }

// Cause says why a membership changed.
type Cause string

// The causes.
const (
	CausePurchase     Cause = "purchase"
	CauseGrant        Cause = "grant"
	CauseManagerGrant Cause = "manager_grant"
	CauseAdjustment   Cause = "adjustment"
	CauseRefund       Cause = "refund"
	CauseImport       Cause = "import"
)

// Attribution is the cause and the actor of a change.
type Attribution struct {
	Cause      Cause      `json:"cause" enum:"purchase,grant,manager_grant,adjustment,refund,import"`
	OrderID    *uuid.UUID `json:"order_id"`
	OperatorID string     `json:"operator_id"`
	Reason     string     `json:"reason" doc:"A grant's reason, or a correction's ticket."`
}

// Change is one row of a user's membership history. It never changes.
type Change struct {
	UserID  domain.UserID `json:"-"`
	Version int64         `json:"-"`
	Attribution
	Before       *Term `json:"before" doc:"Null for a user's first membership."`
	Term         `json:"after"`
	Queued       []QueuedTerm `json:"queued" doc:"The terms that follow after."`
	QueuedBefore []QueuedTerm `json:"-"`
	// CommandID is the idempotency key of a change that has no order, for reconciliation.
	CommandID   domain.CommandID `json:"-"`
	ForfeitedMs domain.Millis    `json:"forfeited_ms" doc:"Paid time that an upgrade discarded."`
	CreatedAtMs domain.Millis    `json:"created_at_ms"`
}

// ApplyChange is the only function that changes a membership. It also returns the history row.
func (m Membership) ApplyChange(user domain.UserID, next Extension, attribution Attribution, now domain.Millis) (Membership, Change) {
	change := Change{
		UserID: user, Version: m.Version + 1, Attribution: attribution, Term: next.Term, Queued: next.Queued, ForfeitedMs: next.ForfeitedMs, CreatedAtMs: now,
	}
	if before := m.At(now); m.Version > 0 {
		change.Before, change.QueuedBefore = &before.Term, before.Queued
	}
	m.UserID, m.Schedule, m.Version, m.UpdatedAtMs = user, next.Schedule, change.Version, now
	return m, change
}

// GetSchedule returns the schedule that the change left.
func (c Change) GetSchedule() Schedule { return Schedule{Term: c.Term, Queued: c.Queued} }

// ToItemChange describes the change to the backpack, with the items that it gives.
func (c Change) ToItemChange(items []backpack.Item) backpack.MembershipChange {
	change := backpack.MembershipChange{User: c.UserID, PreviousLevel: domain.ValueOrZero(c.Before).Level, Items: items}
	if c.IsActiveAt(c.CreatedAtMs) {
		change.Periods = []backpack.MemberPeriod{{Level: c.Level, FromMs: c.StartedAtMs, UntilMs: c.ExpiresAtMs}}
	}
	for _, queued := range c.Queued {
		change.Periods = append(change.Periods, backpack.MemberPeriod{Level: queued.Level, FromMs: queued.StartsAtMs, UntilMs: queued.ExpiresAtMs})
	}
	return change
}

// MembershipChanged is the event of a Change. Expiry changes nothing, and so has no event.
type MembershipChanged struct {
	Cause       Cause         `json:"cause"`
	Level       int           `json:"level"`
	ExpiresAtMs domain.Millis `json:"expires_at_ms"`
	OrderID     *uuid.UUID    `json:"order_id"`
}

// EventType implements event.Payload.
func (MembershipChanged) EventType() event.Type { return "VipMembershipChanged" }

// ToEvent returns the change's event.
func (c Change) ToEvent() MembershipChanged {
	return MembershipChanged{Cause: c.Cause, Level: c.Level, ExpiresAtMs: c.ExpiresAtMs, OrderID: c.OrderID}
}
