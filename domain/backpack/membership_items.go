package backpack

import (
	"reflect"
	"slices"
	"uuid"

	"perkwallet/domain"
)

// MembershipChange is what a change of membership means for a user's decorations.
type MembershipChange struct {
	User domain.UserID
	// PreviousLevel is the level that ran before the change.
	PreviousLevel int
	// Periods are the terms after it, the running one first. None means no membership.
	Periods []MemberPeriod
	// Items are to be given for the running term.
	Items []Item
}

// EntitlementChange is an entitlement before and after a change.
type EntitlementChange struct {
	Before Entitlement `json:"before"`
	After  Entitlement `json:"after"`
	// PreviouslyEquipped is the decoration that the slot of this type held before the change, if any.
	PreviouslyEquipped *uuid.UUID `json:"previously_equipped,omitzero"`
}

// ApplyMembershipItems returns the changes to the decorations that a user holds. newID names new entitlements.
func (l Library) ApplyMembershipItems(entitlements []Entitlement, change MembershipChange, now domain.Millis, newID func() uuid.UUID) ([]EntitlementChange, error) {
	changes := make([]EntitlementChange, len(entitlements), len(entitlements)+len(change.Items))
	for i, e := range entitlements {
		changes[i] = EntitlementChange{Before: e, After: change.reschedule(e, now)}
	}
	for _, item := range change.Items {
		i := slices.IndexFunc(changes, func(r EntitlementChange) bool { return r.After.ResourceID == item.ResourceID })
		if i < 0 {
			created := NewEntitlement(newID(), change.User, l.Resources[item.ResourceID], now)
			i, changes = len(changes), append(changes, EntitlementChange{Before: created, After: created})
		}
		if item.DurationMs > 0 {
			var err error
			if changes[i].After, err = changes[i].After.Extend(item.DurationMs, now); err != nil {
				return nil, err
			}
		}
	}
	for i, entitlementChange := range changes[len(entitlements):] {
		changes[len(entitlements)+i].After = change.reschedule(entitlementChange.After, now)
	}
	return slices.DeleteFunc(changes, func(r EntitlementChange) bool { return reflect.DeepEqual(r.Before, r.After) }), nil
}

// reschedule makes an entitlement follow the new times of each level that gives it.
func (c MembershipChange) reschedule(e Entitlement, now domain.Millis) Entitlement {
	memberUntil, isItem := min(e.MemberUntilMs, now), slices.Contains(c.Items, Item{ResourceID: e.ResourceID})
	var queued []MemberPeriod
	for i, period := range c.Periods {
		grantsResource := period.Level == c.PreviousLevel && e.IsHeldByMembership(now) ||
			slices.ContainsFunc(e.QueuedPeriods, func(p MemberPeriod) bool { return p.Level == period.Level })
		switch {
		case i == 0 && (grantsResource || isItem):
			memberUntil = period.UntilMs
		case grantsResource:
			queued = append(queued, period)
		}
	}
	if memberUntil == e.MemberUntilMs && slices.Equal(queued, e.QueuedPeriods) {
		return e
	}
	e.QueuedPeriods = queued
	return e.WithMemberUntil(memberUntil, now)
}
