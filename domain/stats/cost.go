package stats

import (
	"uuid"

	"perkwallet/domain"
)

const (
	// CostDelay is how far AggregationCheckpoint.CostsUntilMs stays behind the clock.
	CostDelay = 5 * domain.Minute
	// lateCostAge gives a cost that is not late CostDelay - lateCostAge to commit before the checkpoint passes it.
	lateCostAge = 3 * domain.Minute

	billionthsPerMillionth = 1000
)

// LateCost is a queued copy of a cost ledger row that may have been behind AggregationCheckpoint.CostsUntilMs when
// it was stored. The first aggregation that reads it deletes it, and adds it to the totals only if the cursor had
// passed it. Otherwise the ledger scan counts it. So each cost is counted once.
type LateCost struct {
	OccurredAtMs domain.Millis
	MessageID    uuid.UUID
	// Millionths plus Remainder, which is in billionths and may be negative, is the cost.
	Millionths, Remainder int64
}

// IsLateCost reports whether a cost ledger row needs a LateCost.
func IsLateCost(occurredAt, createdAt domain.Millis) bool {
	return createdAt-occurredAt > domain.Millis(lateCostAge)
}

// SplitCost passes a cost to add as totals that are not negative. remainder is in billionths.
func SplitCost(day domain.Day, millionths, remainder int64, add func(Total)) {
	billionths := (remainder%billionthsPerMillionth + billionthsPerMillionth) % billionthsPerMillionth
	add(Total{Day: day, Metric: ModelCost, Value: millionths + (remainder-billionths)/billionthsPerMillionth})
	if billionths > 0 {
		add(Total{Day: day, Metric: ModelCostRemainder, Value: billionths})
	}
}

// AddLateCosts adds the costs that occurred before cursor.
func (s DailyTotals) AddLateCosts(costs []LateCost, cursor domain.Millis) {
	for _, cost := range costs {
		if cost.OccurredAtMs < cursor {
			SplitCost(cost.OccurredAtMs.Day(), cost.Millionths, cost.Remainder, s.Add)
		}
	}
}

// RoundCost returns a day's cost in millionths, rounded half up as in the cost report.
func (s DailyTotals) RoundCost(day domain.Day) int64 {
	return s[day][ModelCost] + (s[day][ModelCostRemainder]+billionthsPerMillionth/2)/billionthsPerMillionth
}
