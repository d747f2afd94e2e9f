// Package points is what points have beyond the rules of package ledger: holds, and entries that
// say which chat they were for.
//
// An account's frozen balance is the sum of its open holds, and its OpenHolds is their number. A hold
// stops freezing at its expiry exactly, because every use of an account begins with At.
package points

import (
	"perkwallet/domain"
	"perkwallet/domain/ledger"
)

// Account is one user's points.
type Account struct {
	ledger.Account
	// OpenHolds is kept so that neither a charge nor a new hold has to read the user's other holds.
	OpenHolds int
}

// At returns the account as it stands at now, and those of holds that it had to expire.
func (a Account) At(now domain.Millis, holds []Hold) (Account, []Hold) {
	var expired []Hold
	for _, hold := range holds {
		if hold.IsOverdue(now) {
			a, hold = a.closeHold(hold, Expired, now)
			expired = append(expired, hold)
		}
	}
	return a, expired
}

// Freeze sets aside the amount of a new hold.
func (a Account) Freeze(hold Hold, now domain.Millis) (Account, error) {
	if err := a.CheckFunds(hold.Amount); err != nil {
		return Account{}, err
	}
	if a.OpenHolds >= MaxOpenHolds {
		return Account{}, domain.ErrLimitExceeded.WithMessagef("a user may have at most %d open holds", MaxOpenHolds)
	}
	a.OpenHolds++
	return a.addFrozen(hold.Amount, now), nil
}

// Release gives up an open hold. It leaves a closed one as it is.
func (a Account) Release(hold Hold, now domain.Millis) (Account, Hold) {
	if hold.Status != Open {
		return a, hold
	}
	return a.closeHold(hold, Released, now)
}

// Settlement is a hold's part in paying a price.
type Settlement struct {
	// Account has at least Collected available, for the caller to post.
	Account   Account
	Hold      Hold
	Collected domain.Amount
}

// Settle finds as much of price as it can: from the hold, and then from available points. The work
// has been done by now, so a hold that has expired or been released is settled too, with nothing of
// its own to give. With keep, the rest of the hold stays for the next charge, even if that is 0.
func (a Account) Settle(hold Hold, price domain.Amount, keep bool, now domain.Millis) (Settlement, error) {
	switch {
	case hold.Status == Settled:
		return Settlement{}, ErrHoldClosed
	case hold.Status == Open && keep:
		used := min(price, hold.Amount)
		a, hold.Amount = a.addFrozen(-used, now), hold.Amount-used
	case hold.Status == Open:
		a, hold = a.closeHold(hold, Settled, now)
	case !keep:
		hold.Status = Settled
	}
	return Settlement{Account: a, Hold: hold, Collected: min(price, a.Available())}, nil
}

func (a Account) closeHold(hold Hold, as HoldStatus, now domain.Millis) (Account, Hold) {
	hold.Status = as
	a.OpenHolds--
	return a.addFrozen(-hold.Amount, now), hold
}

func (a Account) addFrozen(change domain.Amount, now domain.Millis) Account {
	a.FrozenBalance += change
	a.Version++
	a.UpdatedAt = now
	return a
}
