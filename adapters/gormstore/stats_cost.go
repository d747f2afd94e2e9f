package gormstore

import (
	"fmt"

	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/stats"
	"perkwallet/ports"
)

var lateCosts = newTable(newLateCostModel, lateCostModel.toDomain)

// sumCostsSQL takes the expression that reads a cost in millionths.
const sumCostsSQL = `SELECT occurred_at_ms / 86400000, sum(CAST(%s AS double precision)), sum(raw_cost_remainder), count(*)
	FROM (SELECT occurred_at_ms, raw_cost, raw_cost_remainder FROM user_cost_ledger
		WHERE app_code = $1 AND occurred_at_ms >= $2 AND occurred_at_ms < $3 ORDER BY occurred_at_ms LIMIT $4) AS costs
	GROUP BY 1`

// queueLateCosts queues no statement unless an entry is late.
func queueLateCosts(b ports.Batch, entries []chat.CostEntry) {
	var late []stats.LateCost
	for _, entry := range entries {
		if stats.IsLateCost(entry.OccurredAtMs, entry.CreatedAtMs) {
			late = append(late, stats.LateCost{
				OccurredAtMs: entry.OccurredAtMs, MessageID: entry.MessageID, Millionths: int64(entry.RawCost), Remainder: int64(entry.RawCostRemainder),
			})
		}
	}
	lateCosts.insert(b, late...)
}

func (Stats) SumCosts(b ports.Batch, from, to domain.Millis, limit int64, found func(stats.Total), read *int64) {
	t := unwrapTx(b)
	t.queueRaw(0, fmt.Sprintf(sumCostsSQL, t.db.dialect.buildReadExpression(typeDecimal, "raw_cost")), func(row rowScanner) error {
		var day domain.Day
		var sum float64
		var remainder, count int64
		err := row.Scan(&day, &sum, &remainder, &count)
		*read += count
		stats.SplitCost(day, int64(min(sum, domain.MaxSafeInteger)), remainder, found)
		return err
	}, int64(from), int64(to), limit)
}

func (Stats) FindCostTime(b ports.Batch, from, to domain.Millis, offset int64, into *domain.Millis) {
	unwrapTx(b).queueRaw(0, `SELECT occurred_at_ms FROM user_cost_ledger
		WHERE app_code = $1 AND occurred_at_ms >= $2 AND occurred_at_ms < $3 ORDER BY occurred_at_ms LIMIT 1 OFFSET $4`,
		scanInto(into), int64(from), int64(to), offset)
}

func (Stats) LoadLateCosts(b ports.Batch, limit int, into *[]stats.LateCost) {
	lateCosts.findAll(b, lateCosts.newQuery(b).Order("occurred_at_ms").Limit(limit), into)
}

func (Stats) DeleteLateCosts(b ports.Batch, costs []stats.LateCost) {
	for _, cost := range costs {
		unwrapTx(b).queueExec(rankAfterRows, "DELETE FROM late_costs WHERE app_code = $1 AND occurred_at_ms = $2 AND message_id = $3",
			int64(cost.OccurredAtMs), cost.MessageID.String())
	}
}
