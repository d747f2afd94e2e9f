package backpack

import (
	"slices"
	"uuid"

	"perkwallet/domain"
)

// FilterMembershipItems returns the items that last as long as the membership. A membership that is set, and
// not bought or granted, gets only these, so that setting it twice gives no time twice.
func FilterMembershipItems(items []Item) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.DurationMs > 0 })
}

// GrantDecoration adds duration to the user's entitlement to resourceID, which gets id if it is new.
func (l Library) GrantDecoration(current []Entitlement, user domain.UserID, resourceID ResourceID, duration domain.Duration, id uuid.UUID, now domain.Millis) (EntitlementChange, error) {
	resource, err := l.GetDecoration("resource_id", resourceID)
	if err != nil {
		return EntitlementChange{}, err
	}
	before := NewEntitlement(id, user, resource, now)
	if i := slices.IndexFunc(current, func(e Entitlement) bool { return e.ResourceID == resourceID }); i >= 0 {
		before = current[i]
	}
	after, err := before.Extend(duration, now)
	return EntitlementChange{Before: before, After: after}, err
}

// Revert removes the change from the current entitlement, and preserves later changes: an interval that was ended
// stays ended, and time that was added since is kept in full.
func (r EntitlementChange) Revert(current Entitlement, now domain.Millis) Entitlement {
	before, after := r.Before.At(now), r.After.At(now)
	isContinuous := current.EffectiveAtMs == after.EffectiveAtMs
	if current.MemberUntilMs == after.MemberUntilMs && slices.Equal(current.QueuedPeriods, after.QueuedPeriods) {
		current.MemberUntilMs, current.QueuedPeriods = before.MemberUntilMs, before.QueuedPeriods
		if current.DeferredMs += before.DeferredMs - after.DeferredMs; current.DeferredMs > 0 {
			current.MemberUntilMs = max(current.MemberUntilMs, now)
		}
	}
	switch addedMs := current.OwnedUntilMs - after.ExpiresAtMs; {
	case current.OwnedUntilMs == after.OwnedUntilMs:
		current.OwnedUntilMs = before.OwnedUntilMs
	case isContinuous && addedMs > 0:
		current.OwnedUntilMs = min(current.OwnedUntilMs, max(before.ExpiresAtMs, now)+addedMs)
	}
	current = current.updateWindow(now)
	if isContinuous && before.IsActive(now) {
		current.EffectiveAtMs = before.EffectiveAtMs
	}
	return current
}

// RecordSlots records, in each change, what the user has equipped of its type.
func RecordSlots(changes []EntitlementChange, slots []Slot) {
	for i, entitlementChange := range changes {
		if index := slices.IndexFunc(slots, func(s Slot) bool { return s.ResourceType == entitlementChange.After.ResourceType }); index >= 0 {
			changes[i].PreviouslyEquipped = slots[index].EntitlementID
		}
	}
}

// RestoreSlot returns the slot as it was before the change, if reverting the change has expired the decoration
// that the user has equipped since. Any other choice of the user's is preserved.
func (r EntitlementChange) RestoreSlot(reverted Entitlement, slots []Slot, now domain.Millis) (restored Slot, changed bool) {
	restored = Slot{UserID: reverted.UserID, ResourceType: reverted.ResourceType, EntitlementID: r.PreviouslyEquipped}
	return restored, r.PreviouslyEquipped != nil && !reverted.IsActive(now) && slices.ContainsFunc(slots, reverted.IsEquippedIn)
}
