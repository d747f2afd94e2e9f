package porttest

import (
	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/rebate"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// CheckProgramStore checks a ports.ProgramStore.
func CheckProgramStore(f Fixture, store ports.ProgramStore) {
	config := vip.NewPreset(string(vip.TieredPrivilegeV1))
	f.requireCommit(func(tx ports.Tx) { store.SaveConfig(tx, config) })
	require.JSONEq(f, string(domain.EncodeJSON(config)), string(domain.EncodeJSON(readSnapshot(f, store.LoadConfig))))

	config.Program.TrialCardEnabled = false
	config.Levels[8].Benefits = []vip.Benefit{{BenefitCode: "z", MetadataJSON: `{"n":12345678901234567890.5}`}, vip.NewBenefit("a")}
	f.requireCommit(func(tx ports.Tx) { store.SaveConfig(tx, config) })
	stored := readSnapshot(f, store.LoadConfig)
	require.JSONEq(f, string(domain.EncodeJSON(config)), string(domain.EncodeJSON(stored)))
	require.Contains(f, stored.Levels[8].Benefits[0].MetadataJSON, "12345678901234567890.5")
	require.Zero(f, readSnapshot(f.switchApp(), store.LoadConfig))
}

// CheckMembershipStore checks a ports.MembershipStore.
func CheckMembershipStore(f Fixture, store ports.MembershipStore, programs ports.ProgramStore) {
	var member vip.Membership
	var changes []vip.Change
	for n := range 3 {
		var change vip.Change
		at := now + domain.Millis(10*n)
		term := vip.Term{Level: n + 1, StartedAtMs: at, ExpiresAtMs: now + 100, ProgramType: vip.LegacyTimed, ConfigVersion: 1}
		member, change = member.ApplyChange(alice, vip.Extension{Term: term, Queued: []vip.QueuedTerm{{Level: 1, StartsAtMs: now + 100, ExpiresAtMs: now + 101}}}, vip.Attribution{Cause: vip.CauseGrant}, at)
		changes = append(changes, change)
	}
	f.requireCommit(func(tx ports.Tx) {
		store.AddChanges(tx, changes)
		store.SaveMemberships(tx, []vip.Membership{member})
	})
	f.requireRejected(func(tx ports.Tx) { store.SaveMemberships(tx, []vip.Membership{member}) })
	member.BaseVersion = member.Version
	require.Equal(f, []vip.Membership{member}, loadRows(f, store.LoadMemberships, alice, bob))
	require.Equal(f, copyReversed(changes), listUserRows(f, alice, store.ListChanges))
	require.Equal(f, changes[:2], loadRows(f, store.LoadChangesAt, newRowKey(alice, now-1), newRowKey(alice, now+9), newRowKey(alice, now+10), newRowKey(bob, now)))

	for after, expected := range map[domain.UserID]int{"": 1, alice: 0} {
		require.Len(f, readSnapshot(f, func(b ports.Batch, into *[]vip.Membership) { store.ScanMemberships(b, after, 10, into) }), expected)
	}
	hasHolderAbove := func(level int, at domain.Millis) bool {
		return readSnapshot(f, func(b ports.Batch, into *bool) { programs.FindMemberAboveLevel(b, level, at, into) })
	}
	require.Equal(f, []bool{true, false, false}, []bool{hasHolderAbove(2, now+99), hasHolderAbove(2, now+100), hasHolderAbove(3, now)})
}

// CheckOrderStore checks a ports.OrderStore.
func CheckOrderStore(f Fixture, store ports.OrderStore) {
	orders := make([]vip.Order, 3)
	for i := range orders {
		orders[i] = vip.Order{UserID: alice, OrderID: newID(), Level: 1, PriceCoin: 5, EntitlementChanges: []backpack.EntitlementChange{{After: backpack.Entitlement{ResourceID: 7}}}}
	}
	f.requireCommit(func(tx ports.Tx) { store.SaveOrders(tx, orders) })
	orders[1].RefundedAtMs = new(now)
	f.requireCommit(func(tx ports.Tx) { store.SaveOrders(tx, orders[1:2]) })
	require.Equal(f, copyReversed(orders), listUserRows(f, alice, store.ListOrders))
	require.Equal(f, orders[1:2], loadRows(f, store.LoadOrders, newRowKey(alice, orders[1].OrderID), newRowKey(bob, orders[0].OrderID)))
}

// CheckSettingsStore checks a ports.SettingsStore.
func CheckSettingsStore(f Fixture, store ports.SettingsStore) {
	for _, settings := range []vip.Settings{{UserID: alice, OnlineGlobalNoticeEnabled: true}, {UserID: alice, RoomEntryNoticeEnabled: true}} {
		f.requireCommit(func(tx ports.Tx) { store.SaveSettings(tx, []vip.Settings{settings}) })
		require.Equal(f, []vip.Settings{settings}, loadRows(f, store.LoadSettings, alice, bob))
	}
	require.Empty(f, loadRows(f.switchApp(), store.LoadSettings, alice))
}

// CheckManagerStore checks a ports.ManagerStore.
func CheckManagerStore(f Fixture, store ports.ManagerStore) {
	first, second := vip.Manager{UserID: bob, CreatedAtMs: now}, vip.Manager{UserID: alice, CreatedAtMs: now + 1}
	for _, target := range []Fixture{f, f.switchApp()} {
		target.requireCommit(func(tx ports.Tx) {
			store.SaveManager(tx, first)
			store.SaveManager(tx, second)
		})
	}
	f.requireCommit(func(tx ports.Tx) { store.RemoveManager(tx, alice) })
	require.Equal(f, []vip.Manager{first}, listAll(f, store.ListManagers))
	require.Equal(f, first, readSnapshot(f, func(b ports.Batch, into *vip.Manager) { store.LoadManagers(b, func(m vip.Manager) { *into = m }) }))
	require.Equal(f, []vip.Manager{second, first}, listAll(f.switchApp(), store.ListManagers))
}

// CheckRebateStore checks a ports.RebateStore.
func CheckRebateStore(f Fixture, store ports.RebateStore) {
	today := now.Day()
	issued := make([]rebate.Rebate, 3)
	for i := range issued {
		issued[i] = rebate.Rebate{UserID: alice, RebateID: newID(), Day: today + domain.Day(i), Level: 6, CoinAmount: 60}
	}
	issued[0].ClaimedAtMs = new(now)
	f.requireCommit(func(tx ports.Tx) { store.SaveRebates(tx, issued) })
	require.Equal(f, copyReversed(issued), listUserRows(f, alice, store.ListRebates))
	require.Equal(f, issued[:1], loadRows(f, store.LoadRebates, newRowKey(alice, today), newRowKey(bob, today)))

	for _, deletion := range []struct {
		user          domain.UserID
		firstDay      domain.Day
		expectedCount int
	}{{bob, today, 3}, {alice, today + 2, 2}, {alice, today, 1}} {
		f.requireCommit(func(tx ports.Tx) { store.DeleteUnclaimedRebates(tx, deletion.user, deletion.firstDay) })
		require.Equal(f, copyReversed(issued[:deletion.expectedCount]), listUserRows(f, alice, store.ListRebates))
	}

	require.Zero(f, readSnapshot(f, store.LoadLastRunDay))
	run := rebate.Run{Day: today, ConfigVersion: 2, Amounts: map[int]domain.Amount{6: 60}, CreatedAtMs: now}
	f.requireCommit(func(tx ports.Tx) { store.AddRun(tx, run) })
	f.requireRejected(func(tx ports.Tx) { store.AddRun(tx, run) })
	loadLastRun := func(until domain.Day) rebate.Run {
		return readSnapshot(f, func(b ports.Batch, into *rebate.Run) { store.LoadLastRun(b, until, func(r rebate.Run) { *into = r }) })
	}
	require.Zero(f, loadLastRun(today-1))
	for _, lastUser := range []domain.UserID{bob, alice} {
		run.LastUserID = lastUser
		f.requireCommit(func(tx ports.Tx) { store.AdvanceRun(tx, run) })
	}
	run.LastUserID = bob
	require.Equal(f, run, loadLastRun(today+1), "a runner that is behind does not move the run back")
	f.requireCommit(func(tx ports.Tx) { store.InvalidateRuns(tx, today) })
	require.Zero(f, loadLastRun(today))
	require.Equal(f, today, readSnapshot(f, store.LoadLastRunDay), "an invalid run counts")
	f.requireCommit(func(tx ports.Tx) { store.AddRun(tx, run) })
	require.Equal(f, run, loadLastRun(today), "a new run replaces an invalid one")
}
