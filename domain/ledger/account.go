// Package ledger holds the rules that coins and points share.
//
// For every account, 0 <= frozen <= balance and balance = lifetime earned - lifetime spent. A balance
// changes only through Post, which yields the account, its ledger line and its event together, so
// none can be stored without the others. Each line's BalanceAfter follows from the line before it.
package ledger

import (
	"perkwallet/domain"
	"perkwallet/domain/event"
)

// ErrInsufficientBalance rejects to spend or freeze more than is available.
var ErrInsufficientBalance = domain.NewConflictError("INSUFFICIENT_BALANCE", "the available balance is too low")

// Asset is what an account holds.
type Asset string

// The assets.
const (
	Coin  Asset = "COIN"
	Point Asset = "POINT"
)

// Direction is the sign of a movement.
type Direction int

// The directions.
const (
	Credit Direction = 1
	Debit  Direction = -1
)

// Account is one user's holding of one asset.
type Account struct {
	UserID         domain.UserID
	Balance        domain.Amount // includes the frozen part
	FrozenBalance  domain.Amount
	LifetimeEarned domain.Amount
	LifetimeSpent  domain.Amount
	// Version counts the account's changes.
	Version int64
	// BaseVersion is the Version that this value was read at. The store rejects to save over any other.
	BaseVersion int64
	CreatedAt   domain.Millis
	UpdatedAt   domain.Millis
}

// NewAccount returns a new, empty account.
func NewAccount(user domain.UserID, now domain.Millis) Account {
	return Account{UserID: user, CreatedAt: now, UpdatedAt: now}
}

// Owner returns whose account it is.
func (a Account) Owner() domain.UserID { return a.UserID }

// WrittenAt returns the time of the last change.
func (a Account) WrittenAt() domain.Millis { return a.UpdatedAt }

// Available returns what can be spent.
func (a Account) Available() domain.Amount { return a.Balance - a.FrozenBalance }

// CheckFunds rejects an amount that is more than is available.
func (a Account) CheckFunds(amount domain.Amount) error {
	if amount > a.Available() {
		return ErrInsufficientBalance.WithMessagef("%d is needed and %d is available", amount, a.Available())
	}
	return nil
}

// Line is the part of a ledger entry that is the same for every asset.
type Line struct {
	UserID domain.UserID `json:"-"`
	// Version is the account's version after the movement. It orders a user's entries.
	Version      int64         `json:"-"`
	Direction    Direction     `json:"direction"`
	Amount       domain.Amount `json:"amount"`
	BalanceAfter domain.Amount `json:"balance_after"`
}

// Posting is all that one movement produces.
type Posting struct {
	Account Account
	Line    Line
	Event   WalletBalanceChanged
}

// Post moves amount into or out of the account.
func (a Account) Post(asset Asset, direction Direction, amount domain.Amount, now domain.Millis) (Posting, error) {
	var err error
	switch {
	case amount < 1 || amount > domain.MaxSafeInteger:
		err = domain.NewInvalidError("amount", "must be 1 to %d", domain.MaxSafeInteger)
	case direction == Credit:
		// Earnings bound the balance and the spending, so this one check covers all three.
		a.LifetimeEarned, err = domain.AddChecked("lifetime_earned", a.LifetimeEarned, amount)
	case direction == Debit:
		err = a.CheckFunds(amount)
		a.LifetimeSpent += amount
	default:
		err = domain.NewInvalidError("direction", "must be 1 or -1")
	}
	if err != nil {
		return Posting{}, err
	}
	a.Balance += domain.Amount(direction) * amount
	a.Version++
	a.UpdatedAt = now
	line := Line{UserID: a.UserID, Version: a.Version, Direction: direction, Amount: amount, BalanceAfter: a.Balance}
	return Posting{Account: a, Line: line, Event: WalletBalanceChanged{Asset: asset, Line: line, Version: a.Version}}, nil
}

// Summary is an account as callers see it.
type Summary struct {
	Balance        domain.Amount `json:"balance" doc:"Includes the frozen part."`
	FrozenBalance  domain.Amount `json:"frozen_balance"`
	Available      domain.Amount `json:"available"`
	LifetimeEarned domain.Amount `json:"lifetime_earned"`
	LifetimeSpent  domain.Amount `json:"lifetime_spent"`
	Version        int64         `json:"version"`
}

// ToSummary returns the account as callers see it.
func (a Account) ToSummary() Summary {
	return Summary{
		Balance: a.Balance, FrozenBalance: a.FrozenBalance, Available: a.Available(),
		LifetimeEarned: a.LifetimeEarned, LifetimeSpent: a.LifetimeSpent, Version: a.Version,
	}
}

// WalletBalanceChanged is the event of a Posting.
type WalletBalanceChanged struct {
	Asset Asset `json:"asset" enum:"COIN,POINT"`
	Line
	Version int64 `json:"version" doc:"The account's version after the movement."`
}

// EventType implements event.Payload.
func (WalletBalanceChanged) EventType() event.Type { return "WalletBalanceChanged" }
