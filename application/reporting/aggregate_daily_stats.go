package reporting

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/application/scheduler"
	"perkwallet/domain"
	"perkwallet/domain/stats"
	"perkwallet/ports"
)

// NewJob returns the job that maintains the daily totals. It runs often so that each run is short, and so
// that the overview has little left to aggregate. An operator's run also recounts the members.
func (s *Stats) NewJob() scheduler.Job {
	return scheduler.Job{
		Name: "daily-totals", Interval: 5 * time.Second, IsBehind: s.isBehind,
		Run:          func(ctx context.Context, app domain.AppCode) error { return s.aggregateDailyTotals(ctx, app, false) },
		RunOnRequest: func(ctx context.Context, app domain.AppCode) error { return s.aggregateDailyTotals(ctx, app, true) },
	}
}

func (s *Stats) isBehind(ctx context.Context, app domain.AppCode, dueBy domain.Millis) (bool, error) {
	return s.outbox.IsBehind(ctx, app, dueBy, (&aggregation{store: s.store}).readCursor)
}

func (s *Stats) aggregateDailyTotals(ctx context.Context, app domain.AppCode, forceRecount bool) error {
	step := &aggregation{store: s.store}
	return s.outbox.ConsumeEvents(ctx, app, outbox.Consumer{
		ReadCursor: step.readCursor, Limit: maxRowsPerRead,
		Aggregate: func(ctx context.Context, tx ports.Tx, batch outbox.Batch) error {
			step.sumEvents(tx, batch)
			return step.computeTotals(ctx, tx, s.pipeline.Now(), forceRecount && batch.IsLast)
		},
		Process: func(ctx context.Context, _ outbox.Batch) (bool, error) { return s.saveAggregation(ctx, app, step) },
	})
}

func (s *Stats) saveAggregation(ctx context.Context, app domain.AppCode, step *aggregation) (hasMore bool, err error) {
	if step.Version == step.BaseVersion {
		return false, nil
	}
	err = s.pipeline.RunTx(ctx, app, func(_ context.Context, tx ports.Tx) error {
		s.store.SaveCheckpoint(tx, step.AggregationCheckpoint, step.totals.ListTotals())
		s.store.DeleteLateCosts(tx, step.lateCosts)
		return nil
	})
	if errors.Is(err, ports.ErrRejected) {
		return true, nil // A concurrent runner saved first. The next batch starts from its checkpoint.
	}
	return step.hasMoreCosts, err
}

// aggregation is an advanced checkpoint, with the new totals of the days that changed.
type aggregation struct {
	stats.AggregationCheckpoint
	store  ports.StatsStore
	totals stats.DailyTotals
	// lateCosts is the queued costs that were read. hasMoreCosts is true if a read of costs reached its limit.
	lateCosts    []stats.LateCost
	hasMoreCosts bool
	// rewoundDays is the days whose stored cost totals rewindCosts has invalidated, or nil.
	rewoundDays *dayRange
}

// readCursor resets the aggregation to the stored checkpoint, and returns its position in the feed.
func (a *aggregation) readCursor(ctx context.Context, tx ports.Tx) (int64, error) {
	*a = aggregation{store: a.store, totals: stats.DailyTotals{}}
	a.store.LoadCheckpoint(tx, &a.AggregationCheckpoint)
	err := tx.Flush(ctx)
	return a.EventSeq, err
}

// markChanged increments the version. A checkpoint is saved only then, so an idle app causes few writes.
func (a *aggregation) markChanged() { a.Version = a.BaseVersion + 1 }

// sumEvents queues the sum of batch's events.
func (a *aggregation) sumEvents(b ports.Batch, batch outbox.Batch) {
	if a.EventSeq = batch.Through; !batch.IsEmpty() {
		a.markChanged()
		a.store.SumEvents(b, batch.After, batch.Through, a.totals.Add)
	}
}

// computeTotals sums the new costs, recounts the members if that is due, and queues the read of the stored
// totals of the days that changed.
func (a *aggregation) computeTotals(ctx context.Context, tx ports.Tx, now domain.Millis, forceRecount bool) error {
	a.rewindCosts(now)
	if err := a.sumCosts(ctx, tx, now); err != nil {
		return err
	}
	if forceRecount || a.IsRecountDue(now) || a.TakenAtMs > now+pipeline.MaxClockSkew {
		a.markChanged()
		a.TakenAtMs = now
		a.store.CountMembers(tx, domain.MaxSafeInteger, &a.MemberCounts, new(int64))
	}
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	days := slices.Collect(maps.Keys(a.totals))
	if a.rewoundDays != nil {
		days = append(days, a.rewoundDays.first, a.rewoundDays.last)
	}
	if len(days) > 0 {
		a.markChanged()
		a.store.LoadTotals(tx, slices.Min(days), slices.Max(days), a.addStoredTotal)
	}
	return nil
}

// lateCostBatchSize bounds the late costs that one step removes from their queue.
const lateCostBatchSize = 2000

// sumCosts adds the late costs, advances a.CostsUntilMs by about maxRowsPerRead costs at most, and queues their sum.
// The cursor stays until the queue is drained: a late cost that it passed while still queued would be counted twice.
func (a *aggregation) sumCosts(ctx context.Context, tx ports.Tx, now domain.Millis) error {
	from := a.GetCostsStart(now)
	target := max(from, now-domain.Millis(stats.CostDelay))
	until := target
	a.store.LoadLateCosts(tx, lateCostBatchSize, &a.lateCosts)
	a.store.FindCostTime(tx, from, target, maxRowsPerRead, &until)
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	a.totals.AddLateCosts(a.lateCosts, from)
	a.CostsUntilMs = min(until+1, target)
	if len(a.lateCosts) == lateCostBatchSize {
		a.CostsUntilMs, a.hasMoreCosts = from, true
	}
	a.hasMoreCosts = a.hasMoreCosts || a.CostsUntilMs < target
	if len(a.lateCosts) > 0 {
		a.markChanged()
	}
	a.store.SumCosts(tx, from, a.CostsUntilMs, domain.MaxSafeInteger, a.totals.Add, new(int64))
	return nil
}
