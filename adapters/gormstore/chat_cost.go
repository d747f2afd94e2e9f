package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/reconciliation"
	"perkwallet/ports"
)

// costLinesSQL sums an app's costs in a time range by day, provider and model.
const costLinesSQL = `SELECT occurred_at_ms / 86400000 AS day, provider, model_code, count(*) AS messages, CAST(sum(points) AS bigint) AS points,
		sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens, sum(raw_cost) AS raw_cost, sum(billable_cost) AS billable_cost,
		sum(raw_cost_remainder) AS raw_cost_remainder, sum(billable_cost_remainder) AS billable_cost_remainder
	FROM user_cost_ledger WHERE app_code = ? AND occurred_at_ms >= ? AND occurred_at_ms < ? GROUP BY 1, 2, 3`

var (
	modelPrices = newTable(newPriceModel, priceModel.toDomain, apps)
	costEntries = newTable(newCostEntryModel, costEntryModel.toDomain)
	costLines   = newDerivedView(costLinesSQL, costLineModel.toDomain)
)

type positionedPrice struct {
	Position int // in the table
	chat.ModelPrice
}

// Prices implements ports.PriceStore.
type Prices struct{}

func (Prices) LoadPrices(b ports.Batch, into *chat.PriceTable) {
	modelPrices.find(b, modelPrices.newQuery(b).Order("position"), func(row positionedPrice) { into.Models = append(into.Models, row.ModelPrice) })
}

func (Prices) ReplacePrices(b ports.Batch, table chat.PriceTable) {
	rows := make([]positionedPrice, len(table.Models))
	for position, price := range table.Models {
		rows[position] = positionedPrice{Position: position, ModelPrice: price}
	}
	modelPrices.delete(b, "")
	modelPrices.create(b, rows...)
}

// Costs implements ports.CostStore.
type Costs struct{}

func (Costs) AddCosts(b ports.Batch, entries []chat.CostEntry) {
	costEntries.insert(b, entries...)
	queueLateCosts(b, entries)
}

func (Costs) SumCosts(b ports.Batch, from, to domain.Millis, limit int, into *[]chat.CostLine) {
	query := costLines.newUnscopedQuery(b, string(b.App()), int64(from), int64(to))
	costLines.findAll(b, query.Order("day DESC, provider, model_code").Limit(limit), into)
}

// listChecks compares each message with its cost row. Both hold the cost rounded to six places. A message with
// no model has a row only if its exact cost is positive, which is unknown where that rounds to zero.
func (Costs) listChecks(*tx) []check {
	return []check{appScope.compareSums(reconciliation.CostLedger, []string{"the count of cost rows", "their points", "their tokens", "raw_cost"},
		`SELECT user_id, message_id, 1, points, input_tokens + CAST(output_tokens AS bigint), raw_cost FROM user_cost_ledger
			WHERE app_code = $1 AND (model_code <> '' OR raw_cost > 0)`,
		`SELECT user_id, id, 1, points_charged, input_tokens + CAST(output_tokens AS bigint), cost FROM messages
			WHERE app_code = $1 AND (model_code IS NOT NULL OR cost > 0)`)}
}
