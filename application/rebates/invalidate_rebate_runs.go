package rebates

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/rebate"
	"perkwallet/ports"
)

// A run for a future day was created on an incorrect clock. Its list of members and its amounts may be
// outdated by that day, so it is invalidated, and the job then creates a new run.

// lastRun is the cached summary of an app's runs that a membership change reads.
type lastRun struct {
	// Floor is that of the latest valid run.
	rebate.Floor
	// day also counts invalidated runs, whose rebates are still stored.
	day domain.Day
}

// newRunCache caches a value that derives from the app's latest runs.
func newRunCache[T any](store ports.RebateStore, derive func(rebate.RunSummary) T) *pipeline.ConfigCache[T] {
	return &pipeline.ConfigCache[T]{Load: func(b ports.Batch) func() T {
		var runs rebate.RunSummary
		store.LoadLastRun(b, domain.MaxSafeInteger, func(run rebate.Run) { runs.LastValid = run })
		store.LoadLastRunDay(b, &runs.LastDay)
		return func() T { return derive(runs) }
	}}
}

func newLastRun(runs rebate.RunSummary) lastRun {
	return lastRun{Floor: runs.LastValid.GetFloor(), day: runs.LastDay}
}

func newInvalidationQueue(store ports.RebateStore) *pipeline.WriteQueue[domain.RowKey[domain.Millis]] {
	return &pipeline.WriteQueue[domain.RowKey[domain.Millis]]{Write: func(b ports.Batch, changes []domain.RowKey[domain.Millis]) {
		firstRunDay := domain.Day(domain.MaxSafeInteger)
		for _, change := range changes {
			firstDay := (change.Key - 1).Day() + 1
			firstRunDay = min(firstRunDay, firstDay)
			store.DeleteUnclaimedRebates(b, change.User, firstDay)
		}
		store.InvalidateRuns(b, firstRunDay)
	}}
}

// RecordMembershipChange invalidates the runs whose midnight is not before the change that tx is making, and
// deletes the unclaimed rebates that they issued to its user. The new run issues one if the user is still eligible.
func (s *Service) RecordMembershipChange(tx *pipeline.Tx) {
	if tx.Now <= s.lastRun.Get(tx).day.Start() {
		s.changesBeforeRun.Enqueue(tx, domain.RowKey[domain.Millis]{User: tx.User, Key: tx.Now})
	}
}

// invalidateFutureRuns invalidates the runs of days that begin more than pipeline.MaxClockSkew from now.
func (s *Service) invalidateFutureRuns(ctx context.Context, app domain.AppCode) error {
	lastValidRun, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: domain.NewSystemContext(app)}, func(b ports.Batch, into *rebate.Run) {
		s.store.LoadLastRun(b, domain.MaxSafeInteger, func(run rebate.Run) { *into = run })
	})
	firstFutureDay := (s.pipeline.Now() + pipeline.MaxClockSkew).Day() + 1
	if err != nil || lastValidRun.Day < firstFutureDay {
		return err
	}
	return s.pipeline.RunConfigTx(ctx, app, func(_ context.Context, tx ports.Tx) error {
		s.store.InvalidateRuns(tx, firstFutureDay)
		return nil
	})
}

// DeclareLastRun declares the read of RecordMembershipChange.
func (s *Service) DeclareLastRun(p *pipeline.ReadPlan) { s.lastRun.Prefetch(p) }
