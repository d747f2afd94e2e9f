// Package rebate is the coins that paid members may claim each day.
//
// Day D's rebate goes to whoever had a membership at D 00:00:00.000 UTC, at the level of that instant.
// Trial cards are ignored. A user has at most one rebate a day, its amount comes from the day's one
// Run, and it can be claimed once, until the next midnight.
package rebate

import (
	"encoding/binary"
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/event"
)

// The errors of a claim.
var (
	ErrNotFound       = domain.NewNotFoundError("rebate")
	ErrAlreadyClaimed = domain.NewConflictError("REBATE_ALREADY_CLAIMED", "the rebate has been claimed")
	ErrExpired        = domain.NewConflictError("REBATE_EXPIRED", "the rebate has expired")
)

// Rebate is one user's coins for one day.
type Rebate struct {
	UserID      domain.UserID  `json:"-"`
	RebateID    uuid.UUID      `json:"rebate_id"`
	Day         domain.Day     `json:"day" format:"date"`
	Level       int            `json:"level"`
	CoinAmount  domain.Amount  `json:"coin_amount"`
	ClaimedAtMs *domain.Millis `json:"claimed_at_ms"`
}

// RowKey returns the rebate's key, which is its day.
func (r Rebate) RowKey() domain.RowKey[domain.Day] {
	return domain.RowKey[domain.Day]{User: r.UserID, Key: r.Day}
}

// WrittenAt keeps an instance whose clock is behind from dating a claim before the rebate's day.
func (r Rebate) WrittenAt() domain.Millis { return r.Day.Start() }

// deriveID sets the time of a version 7 UUID to the day's midnight. So a rebate's id encodes its day, and
// finding it by id needs no index of its own.
func deriveID(day domain.Day, random uuid.UUID) uuid.UUID {
	copy(random[:6], binary.BigEndian.AppendUint64(nil, uint64(day.Start()))[2:]) //nolint:gosec // Days are not negative.
	return random
}

// GetDayFromID returns the only day that a rebate with the id could be for.
func GetDayFromID(id uuid.UUID) domain.Day {
	return domain.Millis(binary.BigEndian.Uint64(id[:8]) >> 16).Day()
}

// Claim returns the rebate, claimed at now.
func (r Rebate) Claim(now domain.Millis) (Rebate, error) {
	switch r.At(now).Status {
	case Claimed:
		return r, ErrAlreadyClaimed
	case Expired:
		return r, ErrExpired
	default:
		r.ClaimedAtMs = &now
		return r, nil
	}
}

// Status is a rebate's state at an instant. It is derived, never stored.
type Status string

// The statuses.
const (
	Claimable Status = "claimable"
	Claimed   Status = "claimed"
	Expired   Status = "expired"
)

// View is a rebate with its status at an instant.
type View struct {
	Rebate
	Status        Status        `json:"status" enum:"claimable,claimed,expired"`
	AvailableAtMs domain.Millis `json:"available_at_ms"`
	ExpiresAtMs   domain.Millis `json:"expires_at_ms"`
}

// At returns the rebate with its status at now.
func (r Rebate) At(now domain.Millis) View {
	view := View{Rebate: r, Status: Claimable, AvailableAtMs: r.Day.Start(), ExpiresAtMs: r.Day.End()}
	if r.ClaimedAtMs != nil {
		view.Status = Claimed
	} else if now >= view.ExpiresAtMs {
		view.Status = Expired
	}
	return view
}

// Available is the event of a rebate's issue.
type Available struct {
	RebateID    uuid.UUID     `json:"rebate_id"`
	Day         domain.Day    `json:"day" format:"date"`
	Level       int           `json:"level"`
	CoinAmount  domain.Amount `json:"coin_amount"`
	ExpiresAtMs domain.Millis `json:"expires_at_ms"`
}

// EventType implements event.Payload.
func (Available) EventType() event.Type { return "VipDailyCoinRebateAvailable" }

// ToEvent returns the event of the rebate's issue.
func (r Rebate) ToEvent() Available {
	return Available{RebateID: r.RebateID, Day: r.Day, Level: r.Level, CoinAmount: r.CoinAmount, ExpiresAtMs: r.Day.End()}
}
