package delivery_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/delivery"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/domain/event"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

func TestCreateSink(t *testing.T) {
	for name, test := range map[string]struct {
		request                sink.Request
		existingCount          int
		commitErr, expectedErr error
	}{
		"webhook":             {request: newWebhookRequest(1), existingCount: 1},
		"missing url":         {request: sink.Request{Kind: sink.Webhook}, existingCount: 1, expectedErr: domain.ErrInvalid},
		"kind with no sender": {request: sink.Request{Kind: sink.RedisStream, Stream: "events"}, existingCount: 1, expectedErr: domain.ErrInvalid},
		"at the limit":        {request: newWebhookRequest(1), existingCount: sink.MaxPerApp, expectedErr: domain.ErrLimitExceeded},
		"commit fails":        {request: newWebhookRequest(1), existingCount: 1, commitErr: errConnectionLost, expectedErr: domain.ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 1)
			for range test.existingCount - 1 {
				f.sinks.Put(sink.Sink{SinkID: pipeline.NewID()})
			}
			f.addEvents(3)
			f.FailCommits(test.commitErr)
			created, err := f.Sinks.CreateSink(t.Context(), admin, test.request)
			require.ErrorIs(t, err, test.expectedErr)
			if err != nil {
				require.Len(t, f.sinks.GetRows(), test.existingCount)
				return
			}
			stored := f.sinks.Get(created.SinkID)
			require.EqualValues(t, 3, stored.CursorSeq, "a sink starts at the end of the feed")
			require.Regexp(t, "^whsec_", created.Secret)
			require.Equal(t, created.Secret, stored.Secret)
		})
	}
}

func TestPauseResumeAndDeleteSink(t *testing.T) {
	f := newFixture(t, 1)
	f.addEvents(1)
	for range 2 {
		report, err := f.Sinks.PauseSink(t.Context(), admin, f.sinkKey.SinkID)
		require.NoError(t, err)
		require.Equal(t, sink.Paused, report.Status)
	}
	require.NoError(t, f.RunJob("deliver-events"))
	require.Empty(t, f.acceptedSeqs)

	_, err := f.Sinks.ResumeSink(t.Context(), admin, f.sinkKey.SinkID)
	require.NoError(t, err)
	f.dispatchOnce()
	require.Equal(t, []int64{1}, f.acceptedSeqs)

	_, err = f.Sinks.DeleteSink(t.Context(), admin, f.sinkKey.SinkID)
	require.NoError(t, err)
	require.Empty(t, f.sinks.GetRows())
	_, err = f.Sinks.DeleteSink(t.Context(), admin, f.sinkKey.SinkID)
	require.ErrorIs(t, err, sink.ErrNotFound)
	_, err = f.Sinks.PauseSink(t.Context(), admin, f.sinkKey.SinkID)
	require.ErrorIs(t, err, sink.ErrNotFound)
	require.Equal(t, []string{"sink.create", "sink.pause", "job.run", "sink.resume", "sink.delete"}, f.ListAuditActions())
}

func TestSinkURLIsRedacted(t *testing.T) {
	f := newFixture(t, 1)
	for role, expectedURL := range map[domain.Role]string{domain.RoleAdmin: newWebhookRequest(1).URL, domain.RoleViewer: "https://receiver.example"} {
		page, err := f.Sinks.ListSinks(t.Context(), domain.RequestContext{App: applicationtest.App, Role: role}, applicationtest.FirstPage)
		require.NoError(t, err)
		require.Equal(t, expectedURL, page.Items[0].URL)
	}
	require.NotContains(t, string(f.Tables.AuditRecords.GetRows()[0].After), "secret-path")

	stored := domain.EncodeJSON(newWebhookRequest(1).Target)
	require.NotContains(t, string(delivery.RedactSinkURLs(audit.Record{Action: "sink.create", After: stored}).After), "secret-path")
	require.Equal(t, stored, delivery.RedactSinkURLs(audit.Record{Action: "resource.put", After: stored}).After)
}

func TestReadFeed(t *testing.T) {
	for name, test := range map[string]struct {
		after, expectedNextAfter int64
		expectedCount            int
		expectedErr              error
	}{
		"full page":            {after: 1, expectedNextAfter: 3, expectedCount: 2},
		"last page":            {after: 3, expectedNextAfter: 4, expectedCount: 1},
		"end of the feed":      {after: 4, expectedNextAfter: 4},
		"before pruned events": {expectedErr: event.ErrCursorExpired},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 1)
			f.addEvents(4)
			require.NoError(t, f.Pipeline.RunTx(t.Context(), applicationtest.App, func(_ context.Context, tx ports.Tx) error {
				f.Mocks.EventStore.PruneEvents(tx, 1)
				return nil
			}))
			page, err := f.Feed.ReadEvents(t.Context(), applicationtest.Backend, delivery.FeedRequest{After: test.after, Limit: 2})
			require.ErrorIs(t, err, test.expectedErr)
			require.Len(t, page.Items, test.expectedCount)
			require.Equal(t, test.expectedNextAfter, page.NextAfter)
		})
	}
}

func TestPruneJobWaitsForSinks(t *testing.T) {
	for name, test := range map[string]struct {
		dayCount       int
		isDelivered    bool
		clockJump      domain.Duration
		expectedErr    error
		expectedStatus sink.Status
	}{
		"delivered, 40 days":              {dayCount: 40, isDelivered: true, expectedErr: event.ErrCursorExpired, expectedStatus: sink.Active},
		"undelivered, 40 days":            {dayCount: 40, expectedStatus: sink.Active},
		"undelivered, 100 days":           {dayCount: 100, expectedErr: event.ErrCursorExpired, expectedStatus: sink.Disabled},
		"undelivered, clock a year ahead": {dayCount: 2, clockJump: year, expectedStatus: sink.Active},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 100)
			for range test.dayCount {
				f.addEvents(1)
				f.AdvanceTime(domain.OneDay)
			}
			if test.isDelivered {
				f.dispatchOnce()
			}
			f.AdvanceTime(test.clockJump)
			var recordsExpiredBy domain.Millis
			f.Stub(f.IdempotencyStore.EXPECT().PruneIdempotencyRecords, func(_ ports.Batch, now domain.Millis, _ int, _ *int) { recordsExpiredBy = now })

			require.NoError(t, f.RunJob("prune"))

			require.Equal(t, f.Now(), recordsExpiredBy)
			_, err := f.Feed.ReadEvents(t.Context(), applicationtest.Backend, delivery.FeedRequest{Limit: 1})
			require.ErrorIs(t, err, test.expectedErr)
			reports, err := f.Sinks.ListReports(t.Context(), applicationtest.App)
			require.NoError(t, err)
			require.Equal(t, test.expectedStatus, reports[0].Status)
		})
	}
}
