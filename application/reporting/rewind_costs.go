package reporting

import (
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/stats"
)

// dayRange includes both ends.
type dayRange struct{ first, last domain.Day }

// rewindCosts restarts the aggregation of costs if a fast clock left CostsUntilMs ahead of its target.
// Such a cursor has skipped the costs recorded since the clock was corrected. They cannot be told from
// the counted ones, so the costs of the last stats.MaxDays days are summed again.
func (a *aggregation) rewindCosts(now domain.Millis) {
	if a.CostsUntilMs <= now-domain.Millis(stats.CostDelay)+pipeline.MaxClockSkew {
		return
	}
	a.rewoundDays = &dayRange{first: now.Day() - stats.MaxDays, last: a.CostsUntilMs.Day()}
	a.CostsUntilMs = a.rewoundDays.first.Start()
}

// addStoredTotal adds total, with the value 0 if rewindCosts has invalidated it.
func (a *aggregation) addStoredTotal(total stats.Total) {
	isCost := total.Metric == stats.ModelCost || total.Metric == stats.ModelCostRemainder
	if isCost && a.rewoundDays != nil && total.Day >= a.rewoundDays.first {
		total.Value = 0
	}
	a.totals.Add(total)
}
