package backpack

import (
	"uuid"

	"perkwallet/domain"
)

// Entitlement is a user's time-limited right to a resource.
//
// A decoration's validity has two independent sources: a duration of its own (OwnedUntilMs) and a membership
// (MemberUntilMs). They are stored separately so that leaving a level revokes only what that level granted. A
// stored entitlement is as of its last change, so read it through At.
type Entitlement struct {
	UserID        domain.UserID `json:"-"`
	EntitlementID uuid.UUID     `json:"entitlement_id"`
	ResourceID    ResourceID    `json:"resource_id"`
	ResourceType  ResourceType  `json:"resource_type"`
	EffectiveAtMs domain.Millis `json:"effective_at_ms"`
	// ExpiresAtMs is the later of OwnedUntilMs and MemberUntilMs, plus DeferredMs.
	ExpiresAtMs   domain.Millis `json:"expires_at_ms"`
	OwnedUntilMs  domain.Millis `json:"owned_until_ms"`
	MemberUntilMs domain.Millis `json:"member_until_ms"`
	// DeferredMs is time given during the membership. It starts when that ends, whenever that is.
	DeferredMs domain.Millis `json:"deferred_ms,omitzero"`
	// QueuedPeriods are the paused terms that give the resource again when they resume.
	QueuedPeriods []MemberPeriod `json:"queued_periods,omitempty"`
	UpdatedAtMs   domain.Millis  `json:"-"`
}

// MemberPeriod is an interval in which a membership is at one level.
type MemberPeriod struct {
	Level   int           `json:"level"`
	FromMs  domain.Millis `json:"from_ms"`
	UntilMs domain.Millis `json:"until_ms"`
}

// At returns the entitlement with the periods and the deferred time that have started by now.
func (e Entitlement) At(now domain.Millis) Entitlement {
	for len(e.QueuedPeriods) > 0 && e.QueuedPeriods[0].FromMs <= now {
		period := e.QueuedPeriods[0]
		e = e.startDeferredTime(period.FromMs - 1)
		e.QueuedPeriods = e.QueuedPeriods[1:]
		e = e.WithMemberUntil(period.UntilMs, period.FromMs)
	}
	return e.startDeferredTime(now)
}

func (e Entitlement) startDeferredTime(now domain.Millis) Entitlement {
	if e.DeferredMs > 0 && !e.IsHeldByMembership(now) {
		e.OwnedUntilMs, e.DeferredMs = max(e.OwnedUntilMs, e.MemberUntilMs)+e.DeferredMs, 0
	}
	return e
}

// NewEntitlement returns an entitlement of zero duration.
func NewEntitlement(id uuid.UUID, user domain.UserID, resource Resource, now domain.Millis) Entitlement {
	return Entitlement{UserID: user, EntitlementID: id, ResourceID: resource.ResourceID, ResourceType: resource.ResourceType}.updateWindow(now)
}

// RowKey returns the entitlement's key.
func (e Entitlement) RowKey() domain.RowKey[uuid.UUID] {
	return domain.RowKey[uuid.UUID]{User: e.UserID, Key: e.EntitlementID}
}

// WrittenAt returns the time of the last change.
func (e Entitlement) WrittenAt() domain.Millis { return e.UpdatedAtMs }

// IsActive reports whether the resource is held at now.
func (e Entitlement) IsActive(now domain.Millis) bool { return now < e.ExpiresAtMs }

// IsHeldByMembership reports whether it is held by way of a membership at now.
func (e Entitlement) IsHeldByMembership(now domain.Millis) bool { return now < e.MemberUntilMs }

// Extend adds duration to whatever is still held.
func (e Entitlement) Extend(duration domain.Duration, now domain.Millis) (Entitlement, error) {
	end, err := max(now, e.ExpiresAtMs).Add(duration)
	if e.IsHeldByMembership(now) {
		e.DeferredMs += domain.Millis(duration)
	} else {
		e.OwnedUntilMs = end
	}
	return e.updateWindow(now), err
}

// WithMemberUntil moves the end of the membership that it is held by.
func (e Entitlement) WithMemberUntil(end, now domain.Millis) Entitlement {
	e.MemberUntilMs = end
	return e.updateWindow(now)
}

// End revokes the entitlement at now, from both sources.
func (e Entitlement) End(now domain.Millis) Entitlement {
	e.OwnedUntilMs, e.MemberUntilMs = min(e.OwnedUntilMs, now), min(e.MemberUntilMs, now)
	e.DeferredMs, e.QueuedPeriods = 0, nil
	return e.updateWindow(now)
}

// updateWindow derives EffectiveAtMs and ExpiresAtMs from both sources. An expired entitlement restarts at now.
func (e Entitlement) updateWindow(now domain.Millis) Entitlement {
	e = e.startDeferredTime(now)
	memberUntil := e.MemberUntilMs
	for _, period := range e.QueuedPeriods {
		if period.FromMs == memberUntil {
			memberUntil = period.UntilMs
		}
	}
	end := max(e.OwnedUntilMs, memberUntil) + e.DeferredMs
	if e.EffectiveAtMs == 0 || (!e.IsActive(now) && end > now) {
		e.EffectiveAtMs = now
	}
	e.ExpiresAtMs, e.UpdatedAtMs = max(end, e.EffectiveAtMs), now
	return e
}

// Slot is a user's equipped entitlement for one resource type.
type Slot struct {
	UserID        domain.UserID
	ResourceType  ResourceType
	EntitlementID *uuid.UUID // nil when nothing is equipped
}

// RowKey returns the slot's key.
func (s Slot) RowKey() domain.RowKey[ResourceType] {
	return domain.RowKey[ResourceType]{User: s.UserID, Key: s.ResourceType}
}

// Equip returns the slot with the decoration in it.
func (e Entitlement) Equip(now domain.Millis) (Slot, error) {
	if !e.IsActive(now) {
		return Slot{}, ErrEntitlementExpired
	}
	return Slot{UserID: e.UserID, ResourceType: e.ResourceType, EntitlementID: &e.EntitlementID}, nil
}

// InventoryItem is an entitlement as its owner sees it.
type InventoryItem struct {
	EntitlementID uuid.UUID  `json:"entitlement_id"`
	ResourceID    ResourceID `json:"resource_id"`
	Appearance
	EffectiveAtMs domain.Millis `json:"effective_at_ms"`
	ExpiresAtMs   domain.Millis `json:"expires_at_ms"`
	Equipped      bool          `json:"equipped" doc:"Worn, and not expired."`
	Level         *int          `json:"level,omitzero" doc:"Trial cards only."`
	// IsPaused is true if the entitlement is inactive now, and resumes with a queued membership term.
	IsPaused bool `json:"-"`
}

// ToInventoryItem returns the entitlement as its owner sees it at now.
func (l Library) ToInventoryItem(e Entitlement, isEquipped bool, now domain.Millis) InventoryItem {
	e = e.At(now)
	return InventoryItem{
		EntitlementID: e.EntitlementID, ResourceID: e.ResourceID, Appearance: l.Resources[e.ResourceID].Appearance,
		EffectiveAtMs: e.EffectiveAtMs, ExpiresAtMs: e.ExpiresAtMs, Equipped: isEquipped && e.IsActive(now),
		IsPaused: !e.IsActive(now) && len(e.QueuedPeriods) > 0,
	}
}

// ListedEntitlement is an entitlement as the backpack lists it.
type ListedEntitlement struct {
	Entitlement
	IsEquipped bool
	Level      *int // of a trial card
}

// Filter selects entitlements from a backpack. The zero value selects all.
type Filter struct {
	ResourceType ResourceType
	// ActiveAt, if set, leaves out what has expired by then and has no QueuedPeriods.
	ActiveAt *domain.Millis
}

// IsEquippedIn reports whether the entitlement is what the slot holds.
func (e Entitlement) IsEquippedIn(slot Slot) bool {
	return slot.EntitlementID != nil && *slot.EntitlementID == e.EntitlementID
}
