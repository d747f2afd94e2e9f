package inventory_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/inventory"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

func TestEndedPausedDecorationDoesNotResume(t *testing.T) {
	f := applicationtest.New(t)
	f.AddUser("alice", 1000, 0)
	frame := f.AddResource("avatar_frame")
	f.SetLevelItems(1, backpack.Item{ResourceID: frame})
	f.EditProgram(func(rules *vip.Rules) { rules.UpgradeExpiryPolicy = vip.Pause })
	f.MustPurchase("alice", 1)
	f.MustPurchase("alice", 2)
	paused := f.GetDecoration("alice", frame)
	require.NotEmpty(t, paused.QueuedPeriods)
	requireListedAsPaused := func(expected bool) {
		t.Helper()
		page, err := f.Inventory.ListEntitlements(t.Context(), applicationtest.Backend.ForUser("alice"), inventory.EntitlementFilter{}, applicationtest.FirstPage)
		require.NoError(t, err)
		require.Len(t, page.Items, 1)
		require.Equal(t, expected, page.Items[0].IsPaused)
	}
	requireListedAsPaused(true)

	require.NoError(t, endDecoration(f, paused.EntitlementID))

	requireListedAsPaused(false)
	require.Contains(t, f.ListAuditActions(), "entitlement.end")
	f.MustPurchase("alice", 2)
	f.SetTime(applicationtest.AfterDays(61))
	require.Equal(t, 1, f.Tables.Memberships.Get("alice").At(f.Now()).Level)
	require.False(t, f.GetDecoration("alice", frame).IsActive(f.Now()))
}
