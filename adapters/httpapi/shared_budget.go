package httpapi

import (
	"sync"

	"perkwallet/domain"
)

// budgetOwner is who is charged for a request. user is empty unless an app's user is the caller, so
// that a user's own traffic never counts against the backend's requests about that user.
type budgetOwner struct {
	app  domain.AppCode
	user domain.UserID
}

func getBudgetOwner(caller domain.RequestContext) budgetOwner {
	if caller.IsUser() {
		return budgetOwner{app: caller.App, user: caller.User}
	}
	return budgetOwner{app: caller.App}
}

// sharedBudget is a weighted semaphore with dynamic per-app and per-user limits. An app may hold 3/4
// of what other apps leave free, and a user 2/3 of what the app's other callers leave of that. So one
// user can hold half of an idle budget, and no app or user can take all that remains.
type sharedBudget struct {
	capacity int64

	mu         sync.Mutex
	used       int64
	usedByApp  map[domain.AppCode]int64
	usedByUser map[budgetOwner]int64
}

func newSharedBudget(capacity int64) *sharedBudget {
	return &sharedBudget{capacity: capacity, usedByApp: map[domain.AppCode]int64{}, usedByUser: map[budgetOwner]int64{}}
}

// tryAcquire charges amount to owner, or returns false if that would exceed one of owner's limits.
func (b *sharedBudget) tryAcquire(owner budgetOwner, amount int64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	appUsed := b.usedByApp[owner.app]
	appLimit := (b.capacity - (b.used - appUsed)) * 3 / 4
	if appUsed+amount > appLimit {
		return false
	}
	if owner.user != "" {
		userUsed := b.usedByUser[owner]
		if userUsed+amount > (appLimit-(appUsed-userUsed))*2/3 {
			return false
		}
	}
	b.addUsage(owner, amount)
	return true
}

func (b *sharedBudget) release(owner budgetOwner, amount int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.addUsage(owner, -amount)
}

func (b *sharedBudget) addUsage(owner budgetOwner, amount int64) {
	b.used += amount
	addOrDelete(b.usedByApp, owner.app, amount)
	if owner.user != "" {
		addOrDelete(b.usedByUser, owner, amount)
	}
}

// addOrDelete adds amount to totals[key], and deletes the entry when it reaches zero.
func addOrDelete[K comparable](totals map[K]int64, key K, amount int64) {
	if total := totals[key] + amount; total == 0 {
		delete(totals, key)
	} else {
		totals[key] = total
	}
}
