package ports

import (
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/ports/paging"
)

// LibraryStore persists an app's resources and groups. Neither is ever removed.
type LibraryStore interface {
	LoadLibrary(b Batch, into *backpack.Library)
	// AllocateID yields a number that no resource or group of any app has.
	AllocateID(b Batch, into *int64)
	SaveResource(b Batch, resource backpack.Resource)
	AddGroup(b Batch, group backpack.Group)
	ListResources(b Batch, page paging.PageRequest, into *paging.Page[backpack.Resource])
	ListGroups(b Batch, page paging.PageRequest, into *paging.Page[backpack.Group])
}

// BackpackStore persists users' entitlements and equipment slots.
type BackpackStore interface {
	// LoadDecorations reads every entitlement of the users but their cards.
	LoadDecorations(b Batch, users []domain.UserID, found func(backpack.Entitlement))
	SaveDecorations(b Batch, decorations []backpack.Entitlement)
	// LoadSlots reads every slot of the users but the one for cards.
	LoadSlots(b Batch, users []domain.UserID, found func(backpack.Slot))
	SaveSlots(b Batch, slots []backpack.Slot)
	// ListEntitlements reads decorations and cards alike. Expired cards do not slow a filtered list.
	ListEntitlements(b Batch, user domain.UserID, filter backpack.Filter, page paging.PageRequest, into *paging.Page[backpack.ListedEntitlement])
}
