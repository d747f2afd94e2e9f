package porttest

import (
	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/stats"
	"perkwallet/ports"
)

// CheckLateCosts checks the queue that a ports.CostStore fills and a ports.StatsStore drains.
func CheckLateCosts(f Fixture, costs ports.CostStore, store ports.StatsStore) {
	const lateAt = now - domain.Millis(6*domain.Minute)
	usage := chat.Usage{RawCost: 7, RawCostRemainder: -3}
	late := chat.CostEntry{UserID: alice, MessageID: newID(), EventID: "late", Usage: usage, OccurredAtMs: lateAt, CreatedAtMs: now}
	onTime := chat.CostEntry{UserID: alice, MessageID: newID(), EventID: "on-time", Usage: usage, OccurredAtMs: now, CreatedAtMs: now}
	f.requireCommit(func(tx ports.Tx) { costs.AddCosts(tx, []chat.CostEntry{late, onTime}) })
	loadQueue := func(f Fixture) []stats.LateCost {
		return readSnapshot(f, func(b ports.Batch, into *[]stats.LateCost) { store.LoadLateCosts(b, 9, into) })
	}
	queued := loadQueue(f)
	require.Equal(f, []stats.LateCost{{OccurredAtMs: lateAt, MessageID: late.MessageID, Millionths: 7, Remainder: -3}}, queued)
	require.Empty(f, loadQueue(f.switchApp()))
	f.requireCommit(func(tx ports.Tx) { store.DeleteLateCosts(tx, queued) })
	require.Empty(f, loadQueue(f))

	for offset, expected := range []domain.Millis{lateAt, now, 0} {
		require.Equal(f, expected, readSnapshot(f, func(b ports.Batch, into *domain.Millis) { store.FindCostTime(b, lateAt, now+1, int64(offset), into) }))
	}
}
