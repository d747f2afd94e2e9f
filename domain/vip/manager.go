package vip

import "perkwallet/domain"

// MaxManagers bounds an app's managers, all of whom are cached in memory.
const MaxManagers = 10_000

// Manager is an app's user who may grant VIP to others.
type Manager struct {
	UserID      domain.UserID `json:"user_id"`
	CreatedAtMs domain.Millis `json:"created_at_ms"`
}

// Managers are an app's managers.
type Managers map[domain.UserID]Manager

// CheckGrant rejects a grant from anyone but a manager, and from a manager to themselves.
func (m Managers) CheckGrant(from, to domain.UserID) error {
	if _, ok := m[from]; !ok {
		return domain.ErrForbidden.WithMessagef("only a manager may use the manager center")
	}
	if from == to {
		return domain.ErrForbidden.WithMessagef("a manager may not grant VIP to themselves")
	}
	return nil
}
