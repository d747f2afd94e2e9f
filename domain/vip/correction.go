package vip

import (
	"perkwallet/domain"
)

// The errors of corrections.
var (
	ErrMembershipChanged  = domain.NewConflictError("MEMBERSHIP_CHANGED", "the membership is not the one expected")
	ErrOrderNotFound      = domain.NewNotFoundError("order")
	ErrOrderNotRefundable = domain.NewConflictError("ORDER_NOT_REFUNDABLE", "the order was refunded, or the membership has changed since")
)

// Adjustment is the target state of a membership correction. Level 0 means no membership.
type Adjustment struct {
	Level               int            `json:"level" minimum:"0" maximum:"9007199254740991" doc:"0 ends the membership now."`
	ExpiresAtMs         domain.Millis  `json:"expires_at_ms" required:"false" doc:"In the future. Ignored for level 0."`
	ExpectedExpiresAtMs *domain.Millis `json:"expected_expires_at_ms,omitzero" doc:"The expiry that was read, or 0 for a user who was never a member. If it has changed, nothing is set."`
}

// AdjustSchedule replaces the running term and keeps the queue. Level 0 ends both. The purchase rules do not
// apply, and neither does the status of the program or the level: a mistake must be correctable while
// sales are stopped.
func (p Program) AdjustSchedule(current Schedule, to Adjustment, now domain.Millis) (Schedule, error) {
	current = current.At(now)
	switch {
	case to.ExpectedExpiresAtMs != nil && *to.ExpectedExpiresAtMs != current.ExpiresAtMs:
		return Schedule{}, ErrMembershipChanged.WithMessagef("the membership's expires_at_ms is now %d", current.ExpiresAtMs)
	case to.Level == 0:
		return Schedule{StartedAtMs: current.StartedAtMs, ExpiresAtMs: min(current.ExpiresAtMs, now), Origin: p.GetOrigin()}, nil
	case to.ExpiresAtMs <= now:
		return Schedule{}, domain.NewInvalidError("expires_at_ms", "must be in the future: level 0 ends a membership")
	}
	running, err := p.newTerm("expires_at_ms", to.Level, to.ExpiresAtMs, now)
	if err != nil {
		return Schedule{}, err
	}
	if current.IsActiveAt(now) && current.Level == to.Level {
		running.StartedAtMs = current.StartedAtMs
	}
	return current.WithRunningTerm(running)
}

// ImportTerm returns the term of a membership from another system, which may have expired there.
func (p Program) ImportTerm(level int, expiresAt, now domain.Millis) (Term, error) {
	return p.newTerm("vip_expires_at", level, expiresAt, now)
}

// CheckImportable rejects an import over a membership that is active, since that would replace paid time.
func (s Schedule) CheckImportable(now domain.Millis) error {
	if s = s.At(now); s.IsActiveAt(now) {
		return ErrMembershipChanged.WithMessagef("the user already has an active membership, of level %d", s.Level)
	}
	return nil
}

func (p Program) newTerm(field string, level int, expiresAt, now domain.Millis) (Term, error) {
	switch {
	case level > p.LevelCount:
		return Term{}, ErrLevelUnavailable.WithMessagef("level %d does not exist: the program has %d", level, p.LevelCount)
	case expiresAt-now > domain.Millis(domain.MaxDuration):
		return Term{}, domain.NewInvalidError(field, "must be within 100 years")
	}
	return Term{Level: level, StartedAtMs: min(now, expiresAt), ExpiresAtMs: expiresAt, Origin: p.GetOrigin()}, nil
}

// Owner returns UserID.
func (c Change) Owner() domain.UserID { return c.UserID }

// CheckRefundable rejects an order that is not the latest change of a membership at version. A
// refund is itself a change, so no order is refunded twice.
func (o Order) CheckRefundable(version int64) error {
	switch {
	case o.RefundedAtMs != nil:
		return ErrOrderNotRefundable.WithMessagef("the order has been refunded")
	case o.MembershipVersion != version:
		return ErrOrderNotRefundable.WithMessagef("the membership has changed since the order: adjust it and the coins instead")
	}
	return nil
}

// GetPreviousSchedule returns the schedule that the change replaced. Before a first membership that is one with no
// level and no expiry.
func (c Change) GetPreviousSchedule() Schedule {
	if c.Before == nil {
		return Schedule{Origin: c.Origin}
	}
	return Schedule{Term: *c.Before, Queued: c.QueuedBefore}
}

// End returns the card with its window closed at now.
func (c Card) End(now domain.Millis) Card {
	c.ExpiresAtMs, c.UpdatedAtMs = min(c.ExpiresAtMs, now), now
	return c
}
