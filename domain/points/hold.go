package points

import (
	"cmp"
	"uuid"

	"perkwallet/domain"
)

// The limits of holds.
const (
	DefaultHoldTTL = 10 * domain.Minute
	MaxOpenHolds   = 1000
)

// The errors of holds.
var (
	ErrHoldNotFound = domain.NewNotFoundError("hold")
	ErrHoldClosed   = domain.NewConflictError("HOLD_CLOSED", "the hold is already settled")
)

// HoldStatus is where a hold stands. Only an open one freezes points.
type HoldStatus string

// The statuses of a hold.
const (
	Open     HoldStatus = "open"
	Settled  HoldStatus = "settled"
	Released HoldStatus = "released"
	Expired  HoldStatus = "expired"
)

// Hold is points set aside for a charge whose size is not yet known.
type Hold struct {
	UserID      domain.UserID `json:"-"`
	HoldID      uuid.UUID     `json:"hold_id"`
	Amount      domain.Amount `json:"amount" doc:"What it freezes while open. A charge with keep_hold lowers it."`
	Status      HoldStatus    `json:"status" enum:"open,settled,released,expired"`
	ExpiresAtMs domain.Millis `json:"expires_at_ms"`
	CreatedAtMs domain.Millis `json:"-"`
	// ModelCode is the model that Amount was estimated for, or empty for a hold of a given amount.
	ModelCode string `json:"-"`
}

// NewHold returns an open hold that lasts for ttl, or for the default if that is 0.
func NewHold(user domain.UserID, id uuid.UUID, amount domain.Amount, ttl domain.Duration, now domain.Millis) (Hold, error) {
	expiry, err := now.Add(cmp.Or(ttl, DefaultHoldTTL))
	return Hold{UserID: user, HoldID: id, Amount: amount, Status: Open, ExpiresAtMs: expiry, CreatedAtMs: now}, err
}

// RowKey returns the hold's key.
func (h Hold) RowKey() domain.RowKey[uuid.UUID] {
	return domain.RowKey[uuid.UUID]{User: h.UserID, Key: h.HoldID}
}

// IsOverdue reports whether the hold is stored as open but has stopped freezing.
func (h Hold) IsOverdue(now domain.Millis) bool { return h.Status == Open && h.ExpiresAtMs <= now }
