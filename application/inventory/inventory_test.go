package inventory_test

import (
	"errors"
	"testing"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/inventory"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
)

var admin = applicationtest.Admin.ForUser("alice")

func grantDecoration(t *testing.T, f *applicationtest.Fixture, resource backpack.ResourceID, dayCount int) uuid.UUID {
	t.Helper()
	reply, err := f.Inventory.GrantDecoration(t.Context(), admin, inventory.DecorationGrant{CommandID: f.NewCommandID(), ResourceID: resource, DurationMs: applicationtest.DaysToDuration(dayCount)})
	require.NoError(t, err)
	return reply.EntitlementID
}

func equipDecoration(f *applicationtest.Fixture, id uuid.UUID) error {
	return f.RunCommand(admin, f.Inventory.DeclareDecorations, func(tx *pipeline.Tx) error { return f.Inventory.EquipDecoration(tx, id) })
}

func endDecoration(f *applicationtest.Fixture, id uuid.UUID) error {
	return f.RunCommand(admin, f.Inventory.DeclareDecorations, func(tx *pipeline.Tx) error { return f.Inventory.EndDecoration(tx, id) })
}

func TestGrantDecoration(t *testing.T) {
	const frameID, cardID, unknownID = 1, 2, 9
	for name, test := range map[string]struct {
		resource               backpack.ResourceID
		day, expectedExpiryDay int
		commitErr, expectedErr error
	}{
		"extends an active entitlement":   {resource: frameID, day: 1, expectedExpiryDay: 5},
		"restarts an expired entitlement": {resource: frameID, day: 10, expectedExpiryDay: 12},
		"trial card":                      {resource: cardID, expectedExpiryDay: 3, expectedErr: domain.ErrInvalid},
		"unknown resource":                {resource: unknownID, expectedExpiryDay: 3, expectedErr: backpack.ErrResourceNotFound},
		"commit failure":                  {resource: frameID, expectedExpiryDay: 3, commitErr: errors.New("connection lost"), expectedErr: domain.ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			f.AddUser("alice", 0, 0)
			f.AddResource("avatar_frame")
			f.AddResource(backpack.CardType)
			entitlementID := grantDecoration(t, f, frameID, 3)
			f.SetTime(applicationtest.AfterDays(test.day))
			f.FailCommits(test.commitErr)

			for attempt := range 2 {
				reply, err := f.Inventory.GrantDecoration(t.Context(), admin, inventory.DecorationGrant{CommandID: "id", ResourceID: test.resource, DurationMs: applicationtest.DaysToDuration(2)})
				require.ErrorIs(t, err, test.expectedErr)
				require.Equal(t, err == nil && attempt == 1, reply.Replayed())
			}

			require.Len(t, f.Tables.Decorations.GetRows(), 1)
			require.Equal(t, applicationtest.AfterDays(test.expectedExpiryDay), f.Tables.Decorations.Get("alice", entitlementID).ExpiresAtMs)
		})
	}
}

func TestEquipAndListDecorations(t *testing.T) {
	f := applicationtest.New(t)
	alice := f.AddUser("alice", 0, 0)
	shortFrame, longFrame := grantDecoration(t, f, f.AddResource("avatar_frame"), 1), grantDecoration(t, f, f.AddResource("avatar_frame"), 9)
	medal := grantDecoration(t, f, f.AddResource("medal"), 9)
	listEquippedByID := func(filter inventory.EntitlementFilter) map[uuid.UUID]bool {
		page, err := f.Inventory.ListEntitlements(t.Context(), alice, filter, applicationtest.FirstPage)
		require.NoError(t, err)
		isEquipped := map[uuid.UUID]bool{}
		for _, item := range page.Items {
			isEquipped[item.EntitlementID] = item.Equipped
		}
		return isEquipped
	}
	for _, id := range []uuid.UUID{longFrame, medal, shortFrame} {
		require.NoError(t, equipDecoration(f, id))
	}
	require.Equal(t, map[uuid.UUID]bool{shortFrame: true, longFrame: false, medal: true}, listEquippedByID(inventory.EntitlementFilter{}))

	f.AdvanceTime(domain.OneDay)
	require.Equal(t, map[uuid.UUID]bool{shortFrame: false, longFrame: false}, listEquippedByID(inventory.EntitlementFilter{ResourceType: "avatar_frame"}))
	require.ErrorIs(t, equipDecoration(f, shortFrame), backpack.ErrEntitlementExpired)
	require.ErrorIs(t, equipDecoration(f, pipeline.NewID()), backpack.ErrEntitlementNotFound)

	_, err := f.Memberships.UnequipSlot(t.Context(), alice, "medal")
	require.NoError(t, err)
	require.Equal(t, map[uuid.UUID]bool{longFrame: false, medal: false}, listEquippedByID(inventory.EntitlementFilter{ActiveOnly: true}))
}

func TestEndDecorationIsIdempotent(t *testing.T) {
	f := applicationtest.New(t)
	f.AddUser("alice", 0, 0)
	id := grantDecoration(t, f, f.AddResource("medal"), 9)
	for range 2 {
		f.AdvanceTime(domain.OneDay)
		require.NoError(t, endDecoration(f, id))
	}
	require.Equal(t, applicationtest.AfterDays(1), f.Tables.Decorations.Get("alice", id).ExpiresAtMs)
	require.Equal(t, []string{"resource.create", "entitlement.give", "entitlement.end"}, f.ListAuditActions())
	require.ErrorIs(t, endDecoration(f, pipeline.NewID()), backpack.ErrEntitlementNotFound)
}

func TestListFailsIfAPortFails(t *testing.T) {
	for name, getMethod := range map[string]func(applicationtest.Mocks) any{
		"ListEntitlements": func(m applicationtest.Mocks) any { return m.BackpackStore.EXPECT().ListEntitlements },
		"LoadLibrary":      func(m applicationtest.Mocks) any { return m.LibraryStore.EXPECT().LoadLibrary },
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			alice := f.AddUser("alice", 0, 0)
			f.FailStatement(getMethod(f.Mocks), errors.New("connection lost"))
			_, err := f.Inventory.ListEntitlements(t.Context(), alice, inventory.EntitlementFilter{}, applicationtest.FirstPage)
			require.ErrorIs(t, err, domain.ErrUnavailable)
		})
	}
}
