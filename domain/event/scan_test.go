package event_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/event"
)

func TestNextCursorSkipsNoUnscannedEvent(t *testing.T) {
	scan, longFeed := event.Scan{After: 10, Limit: 2}, event.SeqRange{LastSeq: 1_000_000}
	require.EqualValues(t, 17, scan.GetNextCursor(event.ScanResult{Events: []event.Event{{Seq: 12}, {Seq: 17}}, Retained: longFeed}))
	require.Equal(t, scan.GetUpperBound(), scan.GetNextCursor(event.ScanResult{Events: []event.Event{{Seq: 12}}, Retained: longFeed}))
	require.EqualValues(t, 40, scan.GetNextCursor(event.ScanResult{Retained: event.SeqRange{LastSeq: 40}}))
}

func TestOnlyAPrefixExpires(t *testing.T) {
	const day = domain.Millis(domain.OneDay)
	oldest := []event.Event{{Seq: 1}, {Seq: 2, OccurredAtMs: 50 * day}, {Seq: 3}}
	require.Empty(t, event.FilterExpired(oldest, 3, 30*day))
	require.Equal(t, oldest[:1], event.FilterExpired(oldest, 3, 31*day))
	require.Equal(t, oldest, event.FilterExpired(oldest, 3, 81*day))
	require.Equal(t, oldest[:2], event.FilterExpired(oldest, 2, 81*day))
	require.Equal(t, oldest[:1], event.FilterExpired(oldest, 0, 91*day))
}
