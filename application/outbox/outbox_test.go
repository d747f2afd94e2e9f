package outbox_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/outbox"
	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/ports"
)

const day = domain.Millis(domain.OneDay)

var errConnectionLost = errors.New("connection lost")

func addEvent(f *applicationtest.Fixture, eventType event.Type, occurredAt domain.Millis) {
	f.Tables.Events.Put(event.Event{Seq: int64(len(f.Tables.Events.GetRows()) + 1), Type: eventType, OccurredAtMs: occurredAt})
}

func newCursorReader(cursor *int64) outbox.CursorReader {
	return func(ctx context.Context, tx ports.Tx) (int64, error) { return *cursor, tx.Flush(ctx) }
}

func TestConsumeEvents(t *testing.T) {
	for name, test := range map[string]struct {
		cursor               int64
		types                []event.Type
		isAggregated         bool
		flushErr, processErr error
		expectedErr          error
		expectedRanges       [][2]int64
		expectedEventCount   int
	}{
		"from the start":  {expectedRanges: [][2]int64{{0, 2}, {2, 4}, {4, 6}}, expectedEventCount: 6},
		"from a cursor":   {cursor: 3, expectedRanges: [][2]int64{{3, 5}}, expectedEventCount: 2},
		"caught up":       {cursor: 5, expectedRanges: [][2]int64{{5, 5}}},
		"one type":        {types: []event.Type{"B"}, expectedRanges: [][2]int64{{0, 5}}, expectedEventCount: 1},
		"aggregated":      {isAggregated: true, expectedRanges: [][2]int64{{0, 2}, {2, 4}, {4, 6}}},
		"the store fails": {flushErr: errConnectionLost, expectedErr: errConnectionLost},
		"Process fails":   {processErr: errConnectionLost, expectedErr: errConnectionLost, expectedRanges: [][2]int64{{0, 2}}, expectedEventCount: 2},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			for _, eventType := range []event.Type{"A", "B", "A", "A", "A"} {
				addEvent(f, eventType, f.Now())
			}
			f.FailFlushes(test.flushErr)
			var ranges [][2]int64
			var eventCount int
			consumer := outbox.Consumer{ReadCursor: newCursorReader(&test.cursor), Types: test.types, Limit: 2}
			consumer.Process = func(_ context.Context, batch outbox.Batch) (bool, error) {
				ranges, eventCount, test.cursor = append(ranges, [2]int64{batch.After, batch.Through}), eventCount+len(batch.Events), batch.Through
				// The feed grows as fast as it is consumed, and the call must still return.
				addEvent(f, "A", f.Now())
				addEvent(f, "A", f.Now())
				return false, test.processErr
			}
			if test.isAggregated {
				consumer.Aggregate = func(context.Context, ports.Tx, outbox.Batch) error { return nil }
			}
			require.ErrorIs(t, f.Outbox.ConsumeEvents(t.Context(), applicationtest.App, consumer), test.expectedErr)
			require.Equal(t, test.expectedRanges, ranges)
			require.Equal(t, test.expectedEventCount, eventCount)
		})
	}
}

func TestIsBehind(t *testing.T) {
	f := applicationtest.New(t)
	addEvent(f, "A", 100)
	addEvent(f, "A", 200)
	for cursor, expected := range []bool{true, false, false} {
		isBehind, err := f.Outbox.IsBehind(t.Context(), applicationtest.App, 200, newCursorReader(new(int64(cursor))))
		require.NoError(t, err)
		require.Equal(t, expected, isBehind, "cursor %d", cursor)
	}
}

func TestPruneEvents(t *testing.T) {
	// addDailyEvents adds an event on each day in [first, last].
	addDailyEvents := func(f *applicationtest.Fixture, first, last domain.Millis) {
		for i := first; i <= last; i++ {
			addEvent(f, "A", i*day)
		}
	}
	const all = domain.MaxSafeInteger
	for name, test := range map[string]struct {
		dayRanges                 [][2]domain.Millis
		today                     domain.Millis
		requiredSeq, deliveredSeq int64
		expectedCount             int
	}{
		"within the retention":         {[][2]domain.Millis{{1, 30}}, 31, all, all, 0},
		"past the retention":           {[][2]domain.Millis{{1, 33}}, 34, all, all, 2},
		"required cursor":              {[][2]domain.Millis{{1, 33}}, 34, 1, all, 1},
		"undelivered":                  {[][2]domain.Millis{{1, 33}}, 34, all, 1, 1},
		"past the longest retention":   {[][2]domain.Millis{{1, 95}}, 96, all, 0, 4},
		"a burst, then few events":     {append(slices.Repeat([][2]domain.Millis{{1, 1}}, 900), [2]domain.Millis{2, 32}), 33, all, all, 900},
		"clock jump":                   {[][2]domain.Millis{{1, 20}}, 385, all, all, 0},
		"events after a clock jump":    {[][2]domain.Millis{{1, 20}, {385, 390}}, 390, all, all, 0},
		"events from a corrected jump": {[][2]domain.Millis{{1, 32}, {400, 400}}, 33, all, all, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			for _, days := range test.dayRanges {
				addDailyEvents(f, days[0], days[1])
			}
			f.SetTime(test.today * day)
			cursors := outbox.RetentionCursors{Required: newCursorReader(&test.requiredSeq), Delivered: newCursorReader(&test.deliveredSeq)}
			hasExpired, err := f.Outbox.HasExpiredEvents(t.Context(), applicationtest.App, cursors, f.Now())
			require.NoError(t, err)
			require.Equal(t, test.expectedCount > 0, hasExpired)

			count, err := f.Outbox.PruneEvents(t.Context(), applicationtest.App, cursors, 1000)
			require.NoError(t, err)
			require.Equal(t, test.expectedCount, count)
			next, err := f.Outbox.PeekBatch(t.Context(), applicationtest.App, outbox.Consumer{ReadCursor: newCursorReader(new(int64)), Limit: 1})
			require.NoError(t, err)
			require.EqualValues(t, test.expectedCount+1, next.Events[0].Seq)
		})
	}
}
