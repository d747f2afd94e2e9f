package porttest

import (
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

func addResource(f Fixture, library ports.LibraryStore, target backpack.ResourceType) backpack.Resource {
	resource := backpack.Resource{ResourceType: target, Name: "n", MetadataJSON: "{}"}
	f.requireCommit(func(tx ports.Tx) { library.AllocateID(tx, (*int64)(&resource.ResourceID)) })
	f.requireCommit(func(tx ports.Tx) { library.SaveResource(tx, resource) })
	return resource
}

// CheckLibraryStore checks a ports.LibraryStore.
func CheckLibraryStore(f Fixture, store ports.LibraryStore) {
	firstResource, secondResource := addResource(f, store, "frame"), addResource(f.switchApp(), store, "frame")
	require.NotEqual(f, firstResource.ResourceID, secondResource.ResourceID)
	group := backpack.Group{ResourceGroupID: 9, Name: "g", Items: []backpack.Item{{ResourceID: firstResource.ResourceID, DurationMs: 5}}}
	f.requireCommit(func(tx ports.Tx) { store.AddGroup(tx, group) })
	require.Equal(f, backpack.Library{
		Resources: map[backpack.ResourceID]backpack.Resource{firstResource.ResourceID: firstResource}, Groups: map[backpack.GroupID]backpack.Group{9: group},
	}, readSnapshot(f, store.LoadLibrary))
	require.Equal(f, []backpack.Resource{firstResource}, listAll(f, store.ListResources))
	require.Equal(f, []backpack.Group{group}, listAll(f, store.ListGroups))
}

// CheckBackpackStore checks a ports.BackpackStore and the ports.CardStore that shares its rows.
func CheckBackpackStore(f Fixture, store ports.BackpackStore, cards ports.CardStore, library ports.LibraryStore) {
	resource, cardResource := addResource(f, library, "frame"), addResource(f, library, backpack.CardType)
	frame := backpack.NewEntitlement(newID(), alice, resource, now).WithMemberUntil(now+10, now)
	shortLived := vip.Card{UserID: alice, EntitlementID: newID(), ResourceID: cardResource.ResourceID, Level: 3, DurationMs: 5, EffectiveAtMs: now, ExpiresAtMs: now + 5}
	longLived := shortLived
	longLived.EntitlementID, longLived.ExpiresAtMs = newID(), now+50
	slot := backpack.Slot{UserID: alice, ResourceType: "frame", EntitlementID: &frame.EntitlementID}
	f.requireCommit(func(tx ports.Tx) {
		store.SaveSlots(tx, []backpack.Slot{slot})
		cards.SaveCardSlots(tx, []vip.CardSlot{{UserID: alice, Card: &shortLived}})
		store.SaveDecorations(tx, []backpack.Entitlement{frame})
		cards.SaveCards(tx, []vip.Card{shortLived, longLived})
	})
	require.Equal(f, []backpack.Entitlement{frame}, loadRows(f, store.LoadDecorations, alice, bob))
	require.Equal(f, []backpack.Slot{slot}, loadRows(f, store.LoadSlots, alice, bob))
	require.Equal(f, []vip.CardSlot{{UserID: alice, Card: &shortLived}}, loadRows(f, cards.LoadCardSlots, alice, bob))
	require.Equal(f, []vip.Card{longLived}, loadRows(f, cards.LoadCards, newRowKey(alice, longLived.EntitlementID), newRowKey(bob, shortLived.EntitlementID), newRowKey(alice, frame.EntitlementID)))

	expectedByID := map[uuid.UUID]backpack.ListedEntitlement{
		frame.EntitlementID:      {Entitlement: frame, IsEquipped: true},
		shortLived.EntitlementID: {Entitlement: shortLived.ToEntitlement(), IsEquipped: true, Level: new(3)},
		longLived.EntitlementID:  {Entitlement: longLived.ToEntitlement(), Level: new(3)},
	}
	requireListed := func(filter backpack.Filter, ids ...uuid.UUID) {
		found := listAll(f, func(b ports.Batch, page paging.PageRequest, into *paging.Page[backpack.ListedEntitlement]) {
			store.ListEntitlements(b, alice, filter, page, into)
		})
		require.Len(f, found, len(ids), "%+v", filter)
		for i, id := range ids {
			require.Equal(f, expectedByID[id], found[i])
		}
	}
	requireListed(backpack.Filter{}, longLived.EntitlementID, shortLived.EntitlementID, frame.EntitlementID)
	requireListed(backpack.Filter{ActiveAt: new(now + 5)}, longLived.EntitlementID, frame.EntitlementID)
	requireListed(backpack.Filter{ResourceType: backpack.CardType}, longLived.EntitlementID, shortLived.EntitlementID)
	requireListed(backpack.Filter{ResourceType: backpack.CardType, ActiveAt: new(now + 5)}, longLived.EntitlementID)
	requireListed(backpack.Filter{ResourceType: "frame"}, frame.EntitlementID)
	requireListed(backpack.Filter{ResourceType: "frame", ActiveAt: new(now + 10)})

	f.requireCommit(func(tx ports.Tx) { cards.SaveCardSlots(tx, []vip.CardSlot{{UserID: alice}}) })
	require.Empty(f, loadRows(f, cards.LoadCardSlots, alice))
	f.requireRejected(func(tx ports.Tx) {
		store.SaveDecorations(tx, []backpack.Entitlement{backpack.NewEntitlement(newID(), alice, resource, now)})
	})
	f.requireRejected(func(tx ports.Tx) { cards.SaveCardSlots(tx, []vip.CardSlot{{UserID: bob, Card: &longLived}}) })
}
