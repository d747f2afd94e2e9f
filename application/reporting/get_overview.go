package reporting

import (
	"context"

	"perkwallet/application/outbox"
	"perkwallet/domain"
	"perkwallet/domain/stats"
	"perkwallet/ports"
)

// Overview is an app's recent days.
type Overview struct {
	First, Last domain.Day
	Totals      stats.DailyTotals
	// MemberCounts is current for fewer than maxRowsPerRead members, and otherwise the job's last count, if any.
	MemberCounts stats.MemberCounts
	// Partial is true if more than maxRowsPerRead events or costs are not yet aggregated.
	Partial bool
	NowMs   domain.Millis
}

// GetOverview returns the stored totals of the last days plus the events and costs not yet aggregated. It writes nothing.
func (s *Stats) GetOverview(ctx context.Context, caller domain.RequestContext, days int) (Overview, error) {
	if days < 1 || days > stats.MaxDays {
		return Overview{}, domain.NewInvalidError("days", "must be 1 to %d", stats.MaxDays)
	}
	now := s.pipeline.Now()
	o := Overview{First: now.Day() - domain.Day(days-1), Last: now.Day(), MemberCounts: stats.MemberCounts{TakenAtMs: now}, NowMs: now}
	step := &aggregation{store: s.store}
	var costCount, memberCount int64
	batch, err := s.outbox.PeekBatch(ctx, caller.App, outbox.Consumer{
		ReadCursor: step.readCursor, Limit: maxRowsPerRead,
		Aggregate: func(_ context.Context, tx ports.Tx, batch outbox.Batch) error {
			step.sumEvents(tx, batch)
			step.rewindCosts(now)
			s.store.LoadTotals(tx, o.First, o.Last, step.addStoredTotal)
			s.store.SumCosts(tx, max(step.GetCostsStart(now), o.First.Start()), o.Last.End(), maxRowsPerRead, step.totals.Add, &costCount)
			s.store.LoadLateCosts(tx, maxRowsPerRead, &step.lateCosts)
			s.store.CountMembers(tx, maxRowsPerRead, &o.MemberCounts, &memberCount)
			return nil
		},
	})
	if err != nil {
		return Overview{}, err
	}
	if memberCount == maxRowsPerRead {
		o.MemberCounts = step.MemberCounts
	}
	step.totals.AddLateCosts(step.lateCosts, step.GetCostsStart(now))
	o.Totals, o.Partial = step.totals, !batch.IsLast || costCount == maxRowsPerRead || len(step.lateCosts) == maxRowsPerRead
	return o, nil
}
