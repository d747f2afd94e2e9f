// Package stats is the statistics of the operators' overview.
//
// They are derived data, which no command reads. Daily totals are aggregated asynchronously from the event feed
// and the cost ledger, and an AggregationCheckpoint records the position, so each event is counted once.
package stats

import (
	"cmp"

	"perkwallet/domain"
)

const (
	// MaxDays is the number of days in the overview.
	MaxDays = 90
	// MemberCountsTTL is how long member counts are cached for an app with too many members to count on each request.
	MemberCountsTTL = 10 * domain.Minute
)

// Metric is a quantity that is summed by day.
type Metric string

// The metrics. CoinsIn leaves out RebatesClaimed, and a day's cost is ModelCost, in millionths, plus
// ModelCostRemainder, in billionths.
const (
	NewUsers           Metric = "new_users"
	CoinsIn            Metric = "coins_in"
	CoinsOut           Metric = "coins_out"
	RebatesIssued      Metric = "rebates_issued"
	RebatesClaimed     Metric = "rebates_claimed"
	PointsIn           Metric = "points_in"
	PointsOut          Metric = "points_out"
	ModelCost          Metric = "model_cost"
	ModelCostRemainder Metric = "model_cost_remainder"
)

// Total is one metric's value on one day. It saturates at domain.MaxSafeInteger.
type Total struct {
	Day    domain.Day
	Metric Metric
	Value  int64
}

// DailyTotals is totals by day and metric.
type DailyTotals map[domain.Day]map[Metric]int64

// Add adds to one total.
func (s DailyTotals) Add(t Total) {
	if s[t.Day] == nil {
		s[t.Day] = map[Metric]int64{}
	}
	s[t.Day][t.Metric] = min(s[t.Day][t.Metric]+t.Value, domain.MaxSafeInteger)
}

// ListTotals returns all totals, in unspecified order.
func (s DailyTotals) ListTotals() (totals []Total) {
	for day, values := range s {
		for metric, value := range values {
			totals = append(totals, Total{Day: day, Metric: metric, Value: value})
		}
	}
	return totals
}

// MemberCounts is the active paid members of each level, at an instant.
type MemberCounts struct {
	Members   map[int]int64
	TakenAtMs domain.Millis
}

// AggregationCheckpoint is the position up to which an app's totals are aggregated.
type AggregationCheckpoint struct {
	// Version counts its changes. The store rejects a save unless the stored version is BaseVersion.
	Version, BaseVersion int64
	EventSeq             int64
	CostsUntilMs         domain.Millis
	MemberCounts
}

// GetCostsStart returns the start of the costs that are still to be added.
func (t AggregationCheckpoint) GetCostsStart(now domain.Millis) domain.Millis {
	return cmp.Or(t.CostsUntilMs, (now.Day() - MaxDays).Start())
}

// IsRecountDue reports whether the members should be counted again.
func (t AggregationCheckpoint) IsRecountDue(now domain.Millis) bool {
	return now-t.TakenAtMs >= domain.Millis(MemberCountsTTL)
}
