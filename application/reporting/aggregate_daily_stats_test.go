package reporting_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/pipeline"
	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/event"
	"perkwallet/domain/stats"
	"perkwallet/ports"
)

var errConnectionLost = errors.New("connection lost")

// statsFixture sums only the metrics NewUsers and ModelCost.
type statsFixture struct {
	*applicationtest.Fixture
	t           *testing.T
	checkpoints *pipelinetest.Table[stats.AggregationCheckpoint]
	totals      *pipelinetest.Table[stats.Total]
	lateCosts   *pipelinetest.Table[stats.LateCost]
}

func newStatsFixture(t *testing.T) *statsFixture {
	f := &statsFixture{Fixture: applicationtest.New(t), t: t}
	f.checkpoints = pipelinetest.NewTable(f.Harness, func(stats.AggregationCheckpoint) any { return nil })
	f.totals = pipelinetest.NewTable(f.Harness, func(total stats.Total) any { return stats.Total{Day: total.Day, Metric: total.Metric} })
	f.lateCosts = pipelinetest.NewTable[stats.LateCost](f.Harness, nil)
	store := f.Mocks.StatsStore.EXPECT()
	f.Stub(store.LoadCheckpoint, func(b ports.Batch, into *stats.AggregationCheckpoint) {
		f.checkpoints.Read(b, func([]stats.AggregationCheckpoint) { *into = f.checkpoints.Get(nil) })
	})
	f.Stub(store.SaveCheckpoint, f.saveCheckpoint)
	f.Stub(store.LoadTotals, func(b ports.Batch, from, to domain.Day, found func(stats.Total)) {
		f.totals.Find(b, func(total stats.Total) bool { return from <= total.Day && total.Day <= to }, found)
	})
	f.Stub(store.SumEvents, func(b ports.Batch, after, through int64, found func(stats.Total)) {
		f.Tables.Events.Find(b, func(e event.Event) bool { return after < e.Seq && e.Seq <= through }, func(e event.Event) {
			found(stats.Total{Day: e.OccurredAtMs.Day(), Metric: stats.NewUsers, Value: 1})
		})
	})
	f.Stub(store.SumCosts, func(b ports.Batch, from, to domain.Millis, _ int64, found func(stats.Total), _ *int64) {
		f.Tables.Costs.Find(b, func(c chat.CostEntry) bool { return from <= c.OccurredAtMs && c.OccurredAtMs < to }, func(c chat.CostEntry) {
			stats.SplitCost(c.OccurredAtMs.Day(), int64(c.RawCost), 0, found)
		})
	})
	f.Stub(store.FindCostTime, func(ports.Batch, domain.Millis, domain.Millis, int64, *domain.Millis) {})
	f.Stub(store.LoadLateCosts, func(b ports.Batch, _ int, into *[]stats.LateCost) {
		f.lateCosts.Read(b, func(rows []stats.LateCost) { *into = rows })
	})
	f.Stub(store.DeleteLateCosts, func(b ports.Batch, costs []stats.LateCost) {
		for _, cost := range costs {
			f.lateCosts.Delete(b, func(row stats.LateCost) bool { return row == cost })
		}
	})
	f.Stub(store.CountMembers, func(ports.Batch, int64, *stats.MemberCounts, *int64) {})
	return f
}

func (f *statsFixture) saveCheckpoint(b ports.Batch, checkpoint stats.AggregationCheckpoint, totals []stats.Total) {
	if checkpoint.BaseVersion != f.checkpoints.Get(nil).Version {
		f.checkpoints.Add(b, []stats.AggregationCheckpoint{checkpoint}) // The duplicate key causes ports.ErrRejected.
	}
	checkpoint.BaseVersion = checkpoint.Version
	f.checkpoints.SaveRow(b, checkpoint)
	f.totals.Save(b, totals)
}

func (f *statsFixture) addCost(millionths int64, age domain.Duration) {
	occurredAt := f.Now() - domain.Millis(age)
	f.Tables.Costs.Put(chat.CostEntry{RawCost: chat.Cost(millionths), OccurredAtMs: occurredAt})
	if stats.IsLateCost(occurredAt, f.Now()) {
		f.lateCosts.Put(stats.LateCost{OccurredAtMs: occurredAt, MessageID: pipeline.NewID(), Millionths: millionths})
	}
}

func (f *statsFixture) runAggregation() {
	f.t.Helper()
	require.NoError(f.t, f.Stats.NewJob().Run(f.t.Context(), applicationtest.App))
}

// requireOverview checks today's totals.
func (f *statsFixture) requireOverview(expectedNewUsers, expectedCost int64) {
	f.t.Helper()
	overview, err := f.Stats.GetOverview(f.t.Context(), applicationtest.Admin, 7)
	require.NoError(f.t, err)
	require.False(f.t, overview.Partial)
	require.Equal(f.t, expectedNewUsers, overview.Totals[f.Now().Day()][stats.NewUsers])
	require.Equal(f.t, expectedCost, overview.Totals.RoundCost(f.Now().Day()))
}

func TestEachCostIsCountedOnce(t *testing.T) {
	for name, age := range map[string]domain.Duration{"current": 0, "late, after the cursor": 4 * domain.Minute, "late, before the cursor": domain.Hour} {
		t.Run(name, func(t *testing.T) {
			f := newStatsFixture(t)
			f.runAggregation()
			f.AddUser("alice", 0, 0)
			f.addCost(7, age)
			for range 3 {
				f.requireOverview(1, 7)
				f.runAggregation()
				f.AdvanceTime(10 * domain.Minute)
			}
			require.ElementsMatch(t, []stats.Total{{Day: f.Now().Day(), Metric: stats.NewUsers, Value: 1}, {Day: f.Now().Day(), Metric: stats.ModelCost, Value: 7}}, f.totals.GetRows())
			require.Empty(t, f.lateCosts.GetRows())
		})
	}
}

func TestCursorFromAFastClockHidesNoCost(t *testing.T) {
	for name, clockOffset := range map[string]domain.Duration{"an hour": domain.Hour, "a year": 365 * domain.OneDay} {
		t.Run(name, func(t *testing.T) {
			f := newStatsFixture(t)
			f.AddUser("alice", 0, 0)
			f.addCost(100, domain.Hour)
			f.runAggregation()
			correctTime := f.Now()
			f.AdvanceTime(clockOffset)
			f.runAggregation()
			f.SetTime(correctTime)

			f.addCost(20, 0)
			f.addCost(3, domain.Hour)
			for range 3 {
				f.requireOverview(1, 123)
				f.runAggregation()
				require.LessOrEqual(t, f.checkpoints.Get(nil).TakenAtMs, f.Now())
				f.AdvanceTime(10 * domain.Minute)
			}
			require.EqualValues(t, 123, f.totals.Get(stats.Total{Day: f.Now().Day(), Metric: stats.ModelCost}).Value)
		})
	}
}

func TestConcurrentAggregationCountsEachEventOnce(t *testing.T) {
	f := newStatsFixture(t)
	f.AddUser("alice", 0, 0)
	f.Stub(f.Mocks.StatsStore.EXPECT().SaveCheckpoint, func(b ports.Batch, checkpoint stats.AggregationCheckpoint, totals []stats.Total) {
		f.Stub(f.Mocks.StatsStore.EXPECT().SaveCheckpoint, f.saveCheckpoint)
		f.runAggregation()
		f.AddUser("bob", 0, 0)
		f.saveCheckpoint(b, checkpoint, totals)
	})
	f.runAggregation()
	require.EqualValues(t, 2, f.checkpoints.Get(nil).EventSeq)
	f.requireOverview(2, 0)
}

func TestFailedAggregationStaysBehind(t *testing.T) {
	f := newStatsFixture(t)
	f.AddUser("alice", 0, 0)
	job := f.Stats.NewJob()
	for _, commitErr := range []error{errConnectionLost, nil} {
		f.FailCommits(commitErr)
		require.ErrorIs(t, job.Run(t.Context(), applicationtest.App), commitErr)
		isBehind, err := job.IsBehind(t.Context(), applicationtest.App, f.Now()+1)
		require.NoError(t, err)
		require.Equal(t, commitErr != nil, isBehind)
		f.requireOverview(1, 0)
	}
}

func TestGetOverviewErrors(t *testing.T) {
	f := newStatsFixture(t)
	f.FailFlushes(errConnectionLost)
	for dayCount, expectedErr := range map[int]error{0: domain.ErrInvalid, stats.MaxDays + 1: domain.ErrInvalid, stats.MaxDays: domain.ErrUnavailable} {
		_, err := f.Stats.GetOverview(t.Context(), applicationtest.Admin, dayCount)
		require.ErrorIs(t, err, expectedErr)
	}
}
