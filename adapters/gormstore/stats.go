package gormstore

import (
	"fmt"

	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/stats"
	"perkwallet/ports"
)

var (
	checkpoints = newTable(newCheckpointModel, checkpointModel.toDomain, apps)
	dailyTotals = newTable(newDailyTotalModel, dailyTotalModel.toDomain, checkpoints)
)

// sumEventsSQL takes the expression that parses an event's data. The inner LIMIT keeps the planner
// from repeating that for each field. Only a credit of coins costs a lookup, which identifies a rebate.
// Sums are floats because they cannot overflow, and are exact up to domain.MaxSafeInteger.
const sumEventsSQL = `SELECT day, CASE
		WHEN type = 'UserRegistered' THEN 'new_users'
		WHEN type = 'VipDailyCoinRebateAvailable' THEN 'rebates_issued'
		WHEN CAST(j ->> 'direction' AS integer) < 0 THEN CASE j ->> 'asset' WHEN 'COIN' THEN 'coins_out' ELSE 'points_out' END
		WHEN j ->> 'asset' = 'POINT' THEN 'points_in'
		WHEN (SELECT kind FROM coin_entries c WHERE c.app_code = $1 AND c.user_id = e.user_id
			AND c.version = CAST(j ->> 'version' AS bigint)) = 'rebate' THEN 'rebates_claimed'
		ELSE 'coins_in' END,
		sum(CAST(coalesce(j ->> 'amount', j ->> 'coin_amount', '1') AS double precision))
	FROM (SELECT occurred_at_ms / 86400000 AS day, type, user_id, %s AS j FROM events
		WHERE app_code = $1 AND seq > $2 AND seq <= $3 AND type IN ('WalletBalanceChanged', 'UserRegistered', 'VipDailyCoinRebateAvailable')
		LIMIT 9223372036854775807) AS e
	GROUP BY 1, 2`

// countMembersSQL counts expired members as level 0. It takes the subquery of queued terms.
const countMembersSQL = `SELECT CASE WHEN expires_at_ms > $2 THEN level
		ELSE coalesce((SELECT queued_level FROM %s WHERE queued_from <= $2 AND queued_until > $2), 0) END, count(*)
	FROM (SELECT level, expires_at_ms, queued FROM user_vip_memberships WHERE app_code = $1 LIMIT $3) AS members
	GROUP BY 1`

// Stats implements ports.StatsStore.
type Stats struct{}

func (Stats) LoadCheckpoint(b ports.Batch, into *stats.AggregationCheckpoint) {
	checkpoints.find(b, checkpoints.newQuery(b), func(found stats.AggregationCheckpoint) { *into = found })
}

func (Stats) SaveCheckpoint(b ports.Batch, checkpoint stats.AggregationCheckpoint, totals []stats.Total) {
	checkpoints.save(b, checkpoint)
	dailyTotals.save(b, totals...)
}

func (Stats) LoadTotals(b ports.Batch, from, to domain.Day, found func(stats.Total)) {
	dailyTotals.find(b, dailyTotals.newQueryWhere(b, "day >= ? AND day <= ?", int64(from), int64(to)), found)
}

func (Stats) SumEvents(b ports.Batch, after, through int64, found func(stats.Total)) {
	t := unwrapTx(b)
	t.queueRaw(0, fmt.Sprintf(sumEventsSQL, t.parseJSON("data")), func(row rowScanner) error {
		var total stats.Total
		var sum float64
		err := row.Scan(&total.Day, &total.Metric, &sum)
		total.Value = int64(min(sum, domain.MaxSafeInteger))
		found(total)
		return err
	}, after, through)
}

func (Stats) CountMembers(b ports.Batch, limit int64, into *stats.MemberCounts, read *int64) {
	into.Members = map[int]int64{}
	t := unwrapTx(b)
	t.queueRaw(0, fmt.Sprintf(countMembersSQL, t.selectQueuedTerms()), func(row rowScanner) error {
		var level int
		var count int64
		err := row.Scan(&level, &count)
		if *read += count; level > 0 {
			into.Members[level] = count
		}
		return err
	}, int64(into.TakenAtMs), limit)
}

// Payments implements ports.PaymentStore.
type Payments struct{}

// FindPayment repeats the partial index's condition, which a parameter would not prove. The
// order is that index's, which forces the planner to use it on an empty table.
func (Payments) FindPayment(b ports.Batch, externalRef string, limit int, into *[]ledger.CoinEntry) {
	coinEntries.findAll(b, coinEntries.newQueryWhere(b, "external_ref <> '' AND external_ref = ?", externalRef).Order("created_at_ms DESC").Limit(limit), into)
}
