package delivery_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/domain"
	"perkwallet/ports/sink"
)

// newParkedFixture returns a sink whose events 1 and 2 are parked, with their retries due.
func newParkedFixture(t *testing.T) *fixture {
	f := newFixture(t, 1)
	f.addEvents(2)
	f.respond = respondWith(errRejected, 1, 2)
	f.dispatchOnce()
	f.AdvanceTime(domain.Minute)
	return f
}

func TestScheduledRetriesDoNotBlockTheFeed(t *testing.T) {
	for name, test := range map[string]struct {
		retryErr                         error
		expectedAccepted, expectedParked []int64
	}{
		"accepted":       {nil, []int64{1, 2, 3}, nil},
		"rejected again": {errRejected, []int64{3}, []int64{1, 2}},
		"server error":   {errServerError, []int64{3}, []int64{1, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newParkedFixture(t)
			f.addEvents(1)
			f.respond = respondWith(test.retryErr, 1, 2)
			f.dispatchOnce()
			require.Equal(t, test.expectedAccepted, f.acceptedSeqs)
			require.Equal(t, test.expectedParked, f.listParkedSeqs())
			require.Zero(t, f.getSink().RetryAtMs)
			for _, parked := range f.parked.GetRows() {
				require.Equal(t, 2, parked.Attempts)
				require.GreaterOrEqual(t, *parked.RetryAtMs, f.Now()+domain.Millis(5*domain.Minute))
			}
		})
	}
}

func TestSlowScheduledRetryLeavesTimeForTheFeed(t *testing.T) {
	t.Parallel()
	f := newParkedFixture(t)
	f.addEvents(1)
	f.respond = func(seq int64) error {
		if seq == 1 {
			time.Sleep(1100 * time.Millisecond) // Longer than checkpointInterval.
		}
		return nil
	}
	f.dispatchOnce()
	require.Equal(t, []int64{1, 3}, f.acceptedSeqs)
	require.Equal(t, []int64{2}, f.listParkedSeqs())
}

func TestEventDiscardedDuringItsRetryStaysDiscarded(t *testing.T) {
	f := newParkedFixture(t)
	f.respond = func(seq int64) error {
		if seq == 1 {
			_, err := f.Sinks.DiscardParkedEvents(t.Context(), admin, f.sinkKey.SinkID, sink.NewSingleSeq(1))
			require.NoError(t, err)
		}
		return errRejected
	}
	f.dispatchOnce()
	require.Equal(t, []int64{2}, f.listParkedSeqs())
}

func TestResendParked(t *testing.T) {
	for name, test := range map[string]struct {
		seqs                             sink.SeqRange
		sendErr, expectedErr             error
		expectedCount                    int
		expectedAccepted, expectedParked []int64
	}{
		"one event":      {seqs: sink.NewSingleSeq(2), expectedCount: 1, expectedAccepted: []int64{2}, expectedParked: []int64{1}},
		"all events":     {seqs: sink.AllSeqs, expectedCount: 2, expectedAccepted: []int64{1, 2}},
		"receiver fails": {seqs: sink.AllSeqs, sendErr: errServerError, expectedCount: 2, expectedParked: []int64{1, 2}},
		"unknown seq":    {seqs: sink.NewSingleSeq(9), expectedErr: sink.ErrParkedNotFound, expectedParked: []int64{1, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newParkedFixture(t)
			f.AdvanceTime(-domain.Minute)
			f.respond = respondWith(test.sendErr, 1, 2)
			reply, err := f.Sinks.ResendParkedEvents(t.Context(), admin, f.sinkKey.SinkID, test.seqs)
			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, test.expectedCount, reply.Count)
			f.dispatchOnce()
			require.Equal(t, test.expectedAccepted, f.acceptedSeqs)
			require.Equal(t, test.expectedParked, f.listParkedSeqs())
			page, err := f.Sinks.ListParkedEvents(t.Context(), admin, f.sinkKey.SinkID, applicationtest.FirstPage)
			require.NoError(t, err)
			require.Len(t, page.Items, len(test.expectedParked))
		})
	}
}
