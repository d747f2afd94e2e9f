package delivery_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/ports/sink"
)

func TestDeliverSink(t *testing.T) {
	for name, test := range map[string]struct {
		batchSize                        int
		sendErr                          error
		expectedAccepted, expectedParked []int64
		expectedCursor                   int64
		expectedFailures                 int
	}{
		"every event is accepted":            {batchSize: 1, expectedAccepted: []int64{1, 2, 3, 4}, expectedCursor: 4},
		"a failure stops before its event":   {batchSize: 1, sendErr: errServerError, expectedAccepted: []int64{1, 2}, expectedCursor: 2, expectedFailures: 1},
		"a failure stops before its batch":   {batchSize: 4, sendErr: errServerError, expectedFailures: 1},
		"a rejected event is parked":         {batchSize: 1, sendErr: errRejected, expectedAccepted: []int64{1, 2, 4}, expectedParked: []int64{3}, expectedCursor: 4},
		"a rejected batch is bisected first": {batchSize: 4, sendErr: errRejected, expectedAccepted: []int64{1, 2, 4}, expectedParked: []int64{3}, expectedCursor: 4},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, test.batchSize)
			f.addEvents(4)
			f.respond = respondWith(test.sendErr, 3)
			require.True(t, f.dispatchOnce())
			require.Equal(t, test.expectedAccepted, f.acceptedSeqs)
			require.Equal(t, test.expectedParked, f.listParkedSeqs())
			require.Equal(t, test.expectedCursor, f.getSink().CursorSeq)
			require.Equal(t, test.expectedFailures, f.getSink().Failures)
			require.Zero(t, f.getSink().LeasedUntilMs)
			require.False(t, f.dispatchOnce(), "the sink is caught up or backing off")
		})
	}
}

func TestOperatorRunIgnoresBackoff(t *testing.T) {
	f := newFixture(t, 1)
	f.addEvents(2)
	f.respond = respondWith(errServerError, 1)
	f.dispatchOnce()
	f.respond = respondWith(nil)
	require.NoError(t, f.RunJob("deliver-events"))
	require.Equal(t, []int64{1, 2}, f.acceptedSeqs)
	require.Zero(t, f.getSink().Failures)
}

func TestWorkerThatLostItsLeaseStoresNothing(t *testing.T) {
	f := newFixture(t, 1)
	f.addEvents(2)
	f.respond = func(int64) error {
		stolen := f.getSink()
		stolen.LeaseID = pipeline.NewID()
		f.sinks.Put(stolen)
		return errRejected
	}
	f.dispatchOnce()
	require.Zero(t, f.getSink().CursorSeq)
	require.Empty(t, f.listParkedSeqs())
}

func TestStoreFailureLosesNoEvent(t *testing.T) {
	for name, getMethod := range map[string]func(*fixture) any{
		"lease":   func(f *fixture) any { return f.Mocks.SinkStore.EXPECT().LeaseSink },
		"scan":    func(f *fixture) any { return f.Mocks.EventStore.EXPECT().ScanEvents },
		"parking": func(f *fixture) any { return f.Mocks.ParkedStore.EXPECT().SaveParkedEvents },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 1)
			f.addEvents(1)
			f.respond = respondWith(errRejected, 1)
			f.FailStatement(getMethod(f), errConnectionLost)
			_, err := f.Delivery.DeliverSink(t.Context(), f.sinkKey)
			require.ErrorIs(t, err, errConnectionLost)
			require.Zero(t, f.getSink().CursorSeq)
			require.Zero(t, f.getSink().Failures, "the receiver did not fail")
		})
	}
}

func TestTimesFromAFastClockDoNotStopDelivery(t *testing.T) {
	leaveLease := func(f *fixture) {
		leased := f.getSink()
		leased.Lease = sink.Lease{LeaseID: pipeline.NewID(), LeasedUntilMs: f.Now() + 5000}
		f.sinks.Put(leased)
	}
	failOnce := func(err error) func(*fixture) {
		return func(f *fixture) {
			f.respond = respondWith(err, 1)
			f.dispatchOnce()
		}
	}
	retryAfter := &sink.DeliveryError{Reason: "status 429", RetryAfter: sink.MaxRetryAfter}
	for name, test := range map[string]struct {
		clockOffset domain.Duration
		writeTime   func(*fixture)
		isDelivered bool
	}{
		"lease, a year ahead":         {year, leaveLease, true},
		"lease, 10 minutes ahead":     {10 * domain.Minute, leaveLease, true},
		"lease, correct clock":        {0, leaveLease, false},
		"backoff, a year ahead":       {year, failOnce(errServerError), true},
		"backoff, 10 minutes ahead":   {10 * domain.Minute, failOnce(errServerError), true},
		"Retry-After, correct clock":  {0, failOnce(retryAfter), false},
		"parked retry, a year ahead":  {year, failOnce(errRejected), true},
		"parked retry, correct clock": {0, failOnce(errRejected), false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 1)
			f.addEvents(1)
			correctTime := f.Now()
			f.AdvanceTime(test.clockOffset)
			test.writeTime(f)
			f.SetTime(correctTime)
			f.respond = respondWith(nil)

			require.Equal(t, test.isDelivered, f.dispatchOnce())
			_, err := f.Delivery.DeliverSink(t.Context(), f.sinkKey)
			require.NoError(t, err)
			require.Equal(t, test.isDelivered, len(f.acceptedSeqs) == 1)
		})
	}
}
