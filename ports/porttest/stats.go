package porttest

import (
	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/domain/ledger"
	"perkwallet/domain/profile"
	"perkwallet/domain/stats"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// CheckCheckpoints checks how a ports.StatsStore stores totals.
func CheckCheckpoints(f Fixture, store ports.StatsStore) {
	first := stats.AggregationCheckpoint{Version: 1, EventSeq: 5, CostsUntilMs: now, Members: map[int]int64{3: 7}, TakenAtMs: now}
	totals := []stats.Total{{Day: 1, Metric: stats.CoinsIn, Value: domain.MaxSafeInteger}, {Day: 2, Metric: stats.CoinsIn, Value: 2}}
	f.requireCommit(func(tx ports.Tx) { store.SaveCheckpoint(tx, first, totals) })
	f.requireRejected(func(tx ports.Tx) { store.SaveCheckpoint(tx, first, []stats.Total{{Day: 1, Metric: stats.CoinsIn}}) })

	first.BaseVersion = 1
	require.Equal(f, first, readSnapshot(f, store.LoadCheckpoint))
	require.Zero(f, readSnapshot(f.switchApp(), store.LoadCheckpoint))
	require.Equal(f, totals[:1], collectTotals(f, func(b ports.Batch, add func(stats.Total)) { store.LoadTotals(b, 0, 1, add) }).ListTotals())
}

// CheckAggregates checks what a ports.StatsStore aggregates.
func CheckAggregates(f Fixture, store ports.StatsStore, events ports.EventStore, members ports.MembershipStore) {
	added := []event.Event{event.New(newID(), alice, now, profile.UserRegistered{})}
	for range 1100 { // enough to overflow an int64
		line := ledger.Line{Direction: ledger.Debit, Amount: domain.MaxSafeInteger}
		added = append(added, event.New(newID(), alice, now, ledger.WalletBalanceChanged{Asset: ledger.Coin, Line: line}))
	}
	f.requireCommit(func(tx ports.Tx) {
		events.AddEvents(tx, added)
		members.SaveMemberships(tx, []vip.Membership{
			{UserID: alice, Version: 1, Level: 2, ExpiresAtMs: now + 1}, {UserID: bob, Version: 1, Level: 3, ExpiresAtMs: now},
		})
	})
	sum := func(target Fixture, after, through int64) map[stats.Metric]int64 {
		return collectTotals(target, func(b ports.Batch, add func(stats.Total)) { store.SumEvents(b, after, through, add) })[now.Day()]
	}
	require.Equal(f, map[stats.Metric]int64{stats.NewUsers: 1}, sum(f, 0, 1))
	require.Equal(f, map[stats.Metric]int64{stats.CoinsOut: domain.MaxSafeInteger}, sum(f, 1, 2000))
	require.Empty(f, sum(f.switchApp(), 0, 2000))

	memberCounts := stats.MemberCounts{TakenAtMs: now}
	count := func(limit int64) int64 {
		return readSnapshot(f, func(b ports.Batch, rows *int64) { store.CountMembers(b, limit, &memberCounts, rows) })
	}
	require.EqualValues(f, 1, count(1))
	require.EqualValues(f, 2, count(10))
	require.Equal(f, map[int]int64{2: 1}, memberCounts.Members)
}

func collectTotals(f Fixture, queue func(ports.Batch, func(stats.Total))) stats.DailyTotals {
	return readSnapshot(f, func(b ports.Batch, into *stats.DailyTotals) {
		*into = stats.DailyTotals{}
		queue(b, into.Add)
	})
}

// CheckPaymentStore checks a ports.PaymentStore.
func CheckPaymentStore(f Fixture, store ports.PaymentStore, coins ports.CoinStore) {
	newEntry := func(user domain.UserID, version int64, ref string) ledger.CoinEntry {
		line := ledger.Line{UserID: user, Version: version, Direction: ledger.Credit, Amount: 1}
		return ledger.CoinEntry{
			TransactionID: newID(), Kind: ledger.KindCredit, Line: line, CreatedAtMs: now + domain.Millis(version),
			ExternalRef: ref,
		}
	}
	entries := []ledger.CoinEntry{newEntry(alice, 1, "pay"), newEntry(bob, 2, "pay"), newEntry(bob, 3, "pay-2"), newEntry(bob, 4, "")}
	f.requireCommit(func(tx ports.Tx) { coins.AddEntries(tx, entries) })
	find := func(target Fixture, ref string) []ledger.CoinEntry {
		return readSnapshot(target, func(b ports.Batch, into *[]ledger.CoinEntry) { store.FindPayment(b, ref, 10, into) })
	}
	require.Equal(f, copyReversed(entries[:2]), find(f, "pay"))
	require.Empty(f, find(f, ""))
	require.Empty(f, find(f.switchApp(), "pay"))
}
