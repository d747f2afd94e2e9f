package ports

import (
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/stats"
)

// StatsStore persists daily totals, and aggregates their sources. No method locks a row that a
// command writes.
type StatsStore interface {
	// LoadCheckpoint leaves into unchanged if nothing has been aggregated yet.
	LoadCheckpoint(b Batch, into *stats.AggregationCheckpoint)
	// SaveCheckpoint stores a checkpoint with the totals that it changed. It fails with ErrRejected if the stored
	// version is not the checkpoint's BaseVersion.
	SaveCheckpoint(b Batch, checkpoint stats.AggregationCheckpoint, totals []stats.Total)
	// LoadTotals reads the totals of the days in [from, to].
	LoadTotals(b Batch, from, to domain.Day, found func(stats.Total))
	// SumEvents sums the events whose seq is in (after, through].
	SumEvents(b Batch, after, through int64, found func(stats.Total))
	// SumCosts sums the first limit costs that occurred in [from, to), and counts them in read.
	SumCosts(b Batch, from, to domain.Millis, limit int64, found func(stats.Total), read *int64)
	// FindCostTime reads when the cost at offset, among those in [from, to), occurred. It leaves into unchanged if there is none.
	FindCostTime(b Batch, from, to domain.Millis, offset int64, into *domain.Millis)
	// LoadLateCosts reads at most limit of the rows that CostStore.AddCosts queued because of stats.IsLateCost.
	LoadLateCosts(b Batch, limit int, into *[]stats.LateCost)
	DeleteLateCosts(b Batch, costs []stats.LateCost)
	// CountMembers fills into from the first limit memberships, and counts those in read.
	CountMembers(b Batch, limit int64, into *stats.MemberCounts, read *int64)
}

// PaymentStore finds coin entries by the payment that they were for.
type PaymentStore interface {
	FindPayment(b Batch, externalRef string, limit int, into *[]ledger.CoinEntry)
}
