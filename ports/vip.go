package ports

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/vip"
	"perkwallet/ports/paging"
)

// ProgramStore persists an app's VIP configuration.
type ProgramStore interface {
	LoadConfig(b Batch, into *vip.Config)
	// SaveConfig replaces the program, every level and every benefit.
	SaveConfig(b Batch, config vip.Config)
	// FindMemberAboveLevel reports whether any membership or card of a higher level is active at now.
	FindMemberAboveLevel(b Batch, level int, now domain.Millis, found *bool)
}

// MembershipStore persists memberships and their history, which is append-only.
type MembershipStore interface {
	LoadMemberships(b Batch, users []domain.UserID, found func(vip.Membership))
	// SaveMemberships fails with ErrRejected if a stored version is not the membership's BaseVersion.
	SaveMemberships(b Batch, memberships []vip.Membership)
	// ScanMemberships reads up to limit memberships whose users come after a user, in order.
	ScanMemberships(b Batch, after domain.UserID, limit int, into *[]vip.Membership)
	AddChanges(b Batch, changes []vip.Change)
	// LoadChangesAt reads each user's last change at or before an instant.
	LoadChangesAt(b Batch, instants []domain.RowKey[domain.Millis], found func(vip.Change))
	ListChanges(b Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[vip.Change])
}

// OrderStore persists purchases.
type OrderStore interface {
	LoadOrders(b Batch, keys []domain.RowKey[uuid.UUID], found func(vip.Order))
	SaveOrders(b Batch, orders []vip.Order)
	ListOrders(b Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[vip.Order])
}

// CardStore persists trial cards. A card is an entitlement, and its slot a slot, of the BackpackStore.
type CardStore interface {
	LoadCards(b Batch, keys []domain.RowKey[uuid.UUID], found func(vip.Card))
	SaveCards(b Batch, cards []vip.Card)
	// LoadCardSlots omits users who have no equipped card.
	LoadCardSlots(b Batch, users []domain.UserID, found func(vip.CardSlot))
	// SaveCardSlots stores which card each user has equipped, and nothing of the card.
	SaveCardSlots(b Batch, slots []vip.CardSlot)
}

// SettingsStore persists the settings of users who have changed any.
type SettingsStore interface {
	LoadSettings(b Batch, users []domain.UserID, found func(vip.Settings))
	SaveSettings(b Batch, settings []vip.Settings)
}

// ManagerStore persists who may use the manager center.
type ManagerStore interface {
	LoadManagers(b Batch, found func(vip.Manager))
	ListManagers(b Batch, page paging.PageRequest, into *paging.Page[vip.Manager])
	SaveManager(b Batch, manager vip.Manager)
	RemoveManager(b Batch, user domain.UserID)
}
