package delivery_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/pipeline"
	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/domain/profile"
	"perkwallet/ports"
	"perkwallet/ports/paging"
	"perkwallet/ports/sink"
)

const year = 365 * domain.OneDay

var (
	admin             = applicationtest.Admin
	errConnectionLost = errors.New("connection lost")
	errServerError    = errors.New("status 500")
	errRejected       = &sink.DeliveryError{Reason: "status 400", Permanent: true}
)

// fixture has one webhook sink, and a receiver whose response is set by respond.
type fixture struct {
	*applicationtest.Fixture
	t       *testing.T
	sinks   *pipelinetest.Table[sink.Sink]
	parked  *pipelinetest.Table[sink.ParkedEvent]
	sinkKey sink.Key

	mutex        sync.Mutex
	respond      func(seq int64) error
	acceptedSeqs []int64
}

func newWebhookRequest(batchSize int) sink.Request {
	return sink.Request{Kind: sink.Webhook, URL: "https://receiver.example/hooks/secret-path", BatchSize: batchSize}
}

func newFixture(t *testing.T, batchSize int) *fixture {
	f := &fixture{Fixture: applicationtest.New(t), t: t, respond: respondWith(nil)}
	f.sinks = pipelinetest.NewTable(f.Harness, func(s sink.Sink) any { return s.SinkID })
	f.parked = pipelinetest.NewTable(f.Harness, func(p sink.ParkedEvent) any { return p.Seq })
	f.stubSinkStore()
	f.stubParkedStore()
	f.Stub(f.Mocks.InboxStore.EXPECT().LoadInboxCursor, func(_ ports.Batch, into *int64) { *into = int64(len(f.Tables.Events.GetRows())) })
	f.Stub(f.Mocks.Sender.EXPECT().Send, f.receiveEvents)
	created, err := f.Sinks.CreateSink(t.Context(), admin, newWebhookRequest(batchSize))
	require.NoError(t, err)
	f.sinkKey = sink.Key{AppCode: applicationtest.App, SinkID: created.SinkID}
	return f
}

// respondWith returns a receiver that answers err for failingSeqs, and accepts other events.
func respondWith(err error, failingSeqs ...int64) func(int64) error {
	return func(seq int64) error {
		if slices.Contains(failingSeqs, seq) {
			return err
		}
		return nil
	}
}

func (f *fixture) receiveEvents(_ context.Context, _ domain.AppCode, _ sink.Sink, events []event.Event) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	var seqs []int64
	for _, e := range events {
		if err := f.respond(e.Seq); err != nil {
			return err
		}
		seqs = append(seqs, e.Seq)
	}
	f.acceptedSeqs = append(f.acceptedSeqs, seqs...)
	return nil
}

func (f *fixture) addEvents(count int) {
	for range count {
		e := event.New(pipeline.NewID(), "alice", f.Now(), profile.UserRegistered{})
		e.Seq = int64(len(f.Tables.Events.GetRows()) + 1)
		f.Tables.Events.Put(e)
	}
}

// dispatchOnce does what the dispatcher does after one poll, and reports whether the sink was due.
func (f *fixture) dispatchOnce() bool {
	f.t.Helper()
	states, err := f.Delivery.PollSinks(f.t.Context())
	require.NoError(f.t, err)
	if len(states) == 0 || !states[0].IsDue(f.Now()) {
		return false
	}
	_, err = f.Delivery.DeliverSink(f.t.Context(), f.sinkKey)
	require.NoError(f.t, err)
	return true
}

func (f *fixture) getSink() sink.Sink { return f.sinks.Get(f.sinkKey.SinkID) }

func (f *fixture) listParkedSeqs() (seqs []int64) {
	for _, row := range f.parked.GetRows() {
		seqs = append(seqs, row.Seq)
	}
	slices.Sort(seqs)
	return seqs
}

// loadStates queues a read of every sink with its backlog.
func (f *fixture) loadStates(b ports.Batch, found func(sink.State)) {
	var state sink.State
	f.Outbox.LoadSeqRange(b, &state.SeqRange)
	f.parked.Read(b, func(rows []sink.ParkedEvent) {
		state.Parked = len(rows)
		for _, row := range rows {
			state.HasQueued = state.HasQueued || row.Queued
			if row.RetryAtMs != nil && (state.ParkedRetryAtMs == nil || *row.RetryAtMs < *state.ParkedRetryAtMs) {
				state.ParkedRetryAtMs = row.RetryAtMs
			}
		}
	})
	f.sinks.Read(b, func(rows []sink.Sink) {
		for _, state.Sink = range rows {
			found(state)
		}
	})
}

// updateSink queues a conditional update. update returns whether its condition holds.
func (f *fixture) updateSink(b ports.Batch, id uuid.UUID, isUpdated *bool, update func(*sink.Sink) bool) {
	f.sinks.Find(b, func(s sink.Sink) bool { return s.SinkID == id }, func(s sink.Sink) { *isUpdated = update(&s) })
	f.sinks.Update(b, func(rows []sink.Sink) []sink.Sink {
		for i, row := range rows {
			if row.SinkID == id && update(&row) {
				rows[i] = row
			}
		}
		return rows
	})
}

func (f *fixture) stubSinkStore() {
	store := f.Mocks.SinkStore.EXPECT()
	f.Stub(store.AddSink, f.sinks.SaveRow)
	f.Stub(store.RemoveSink, func(b ports.Batch, id uuid.UUID) {
		f.sinks.Delete(b, func(s sink.Sink) bool { return s.SinkID == id })
	})
	f.Stub(store.LoadSink, func(b ports.Batch, id uuid.UUID, into *sink.State) {
		f.loadStates(b, func(state sink.State) {
			if state.SinkID == id {
				*into = state
			}
		})
	})
	loadSinks := func(b ports.Batch, into *[]sink.State) {
		f.loadStates(b, func(state sink.State) { *into = append(*into, state) })
	}
	f.Stub(store.LoadSinks, loadSinks)
	f.Stub(store.ListSinks, func(b ports.Batch, _ paging.PageRequest, into *paging.Page[sink.State]) { loadSinks(b, &into.Items) })
	f.Stub(store.PollSinks, func(b ports.Batch, into *[]sink.PollState) {
		f.loadStates(b, func(s sink.State) {
			if !s.Paused {
				*into = append(*into, sink.PollState{
					Key: f.sinkKey, Backlog: s.Backlog, CursorSeq: s.CursorSeq, RetryAtMs: s.RetryAtMs, LastErrorAtMs: s.LastErrorAtMs, LeasedUntilMs: s.LeasedUntilMs,
				})
			}
		})
	})
	f.Stub(store.SetSinkPaused, func(b ports.Batch, id uuid.UUID, isPaused bool) {
		f.updateSink(b, id, new(bool), func(s *sink.Sink) bool { s.Paused = isPaused; return true })
	})
	f.Stub(store.ClearBackoff, func(b ports.Batch, id uuid.UUID) {
		f.updateSink(b, id, new(bool), func(s *sink.Sink) bool { s.RetryAtMs = 0; return true })
	})
	f.Stub(store.LeaseSink, func(b ports.Batch, id uuid.UUID, lease sink.Lease, now, dueBy domain.Millis, isAcquired *bool) {
		f.updateSink(b, id, isAcquired, func(s *sink.Sink) bool {
			isFree := !s.Paused && s.LeasedUntilMs <= now && s.RetryAtMs <= dueBy
			s.Lease = lease
			return isFree
		})
	})
	f.Stub(store.AdvanceSink, func(b ports.Batch, advanced sink.Sink, isHeld *bool) {
		f.updateSink(b, advanced.SinkID, isHeld, func(s *sink.Sink) bool {
			s.Progress, s.LeasedUntilMs = advanced.Progress, advanced.LeasedUntilMs
			return s.LeaseID == advanced.LeaseID
		})
	})
}

// stubParkedStore ignores sink ids, since only one sink parks events.
func (f *fixture) stubParkedStore() {
	store := f.Mocks.ParkedStore.EXPECT()
	countInRange := func(b ports.Batch, seqs sink.SeqRange, count *int) (isInRange func(sink.ParkedEvent) bool) {
		isInRange = func(p sink.ParkedEvent) bool { return seqs.First <= p.Seq && p.Seq <= seqs.Last }
		f.parked.Find(b, isInRange, func(sink.ParkedEvent) { *count++ })
		return isInRange
	}
	f.Stub(store.SaveParkedEvents, f.parked.Save)
	f.Stub(store.ListParkedEvents, func(b ports.Batch, _ uuid.UUID, page paging.PageRequest, into *paging.Page[sink.ParkedEvent]) {
		f.parked.List(b, page, into)
	})
	f.Stub(store.LoadQueued, func(b ports.Batch, _ uuid.UUID, _ int, into *[]sink.ParkedEvent) {
		f.parked.Find(b, func(p sink.ParkedEvent) bool { return p.Queued }, func(p sink.ParkedEvent) { *into = append(*into, p) })
	})
	f.Stub(store.LoadDueParkedEvents, func(b ports.Batch, _ uuid.UUID, now domain.Millis, _ int, into *[]sink.ParkedEvent) {
		f.parked.Find(b, func(p sink.ParkedEvent) bool { return p.RetryAtMs != nil && *p.RetryAtMs <= now }, func(p sink.ParkedEvent) { *into = append(*into, p) })
	})
	f.Stub(store.RemoveParkedEvents, func(b ports.Batch, _ uuid.UUID, seqs sink.SeqRange, count *int) {
		f.parked.Delete(b, countInRange(b, seqs, count))
	})
	f.Stub(store.QueueParkedEvents, func(b ports.Batch, _ uuid.UUID, seqs sink.SeqRange, count *int) {
		isInRange := countInRange(b, seqs, count)
		f.parked.Update(b, func(rows []sink.ParkedEvent) []sink.ParkedEvent {
			for i, row := range rows {
				rows[i].Queued = row.Queued || isInRange(row)
			}
			return rows
		})
	})
}
