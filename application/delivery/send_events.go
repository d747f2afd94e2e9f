package delivery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"perkwallet/application/outbox"
	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

const (
	// checkpointInterval is how long a worker sends before it stores its cursor, and so how much a crash repeats.
	checkpointInterval = time.Second
	// lingerDuration is how long a worker waits at the end of the feed. Under load it turns many small
	// deliveries into a few large ones, and a first event never waits for it.
	lingerDuration = 25 * time.Millisecond
	sendTimeout    = 15 * time.Second
	// A worker reads the events of prefetchBatchCount deliveries at a time, and at most maxScanSize events.
	prefetchBatchCount = 100
	maxScanSize        = 1000
)

// errWorkerStopped ends a worker's run without an internal error.
var errWorkerStopped = errors.New("the delivery worker has stopped")

// errEventExpired is the outcome of an IM notice that is older than sink.NoticeTTL, and is not sent.
var errEventExpired = errors.New("the event has expired")

// deliveryWorker delivers to one sink under one lease. It keeps its progress in memory, for releaseLease to store.
type deliveryWorker struct {
	*Service
	app  domain.AppCode
	sink sink.State
	// No delivery starts after shutdownCtx has ended, or after deadline once hasProgressed is true.
	shutdownCtx   context.Context
	deadline      time.Time
	hasProgressed bool

	failure  error
	rejected []sink.ParkedEvent
	// retriedSeqs lists the parked events that were retried. Those rejected again are also in rejected.
	retriedSeqs []int64
}

// deliverPending retries the parked events that are due, and then follows the feed.
func (w *deliveryWorker) deliverPending(ctx context.Context) error {
	err := w.retryParkedEvents(ctx)
	if err == nil {
		err = w.outbox.ConsumeEvents(ctx, w.app, w.newConsumer())
	}
	if errors.Is(err, errWorkerStopped) {
		return nil
	}
	return err
}

// newConsumer returns a consumer that never finishes: it ends with errWorkerStopped or a store's error.
// Its cursor is in memory, so reading a batch and the sink's stored state is one round trip.
func (w *deliveryWorker) newConsumer() outbox.Consumer {
	target := w.sink.Target
	limit := min(prefetchBatchCount*target.GetBatchSize(), maxScanSize)
	if target.IsPartitioned() {
		limit = maxScanSize
	}
	var stored sink.State
	return outbox.Consumer{
		Types: target.GetEventTypes(), Limit: limit,
		ReadCursor: func(_ context.Context, tx ports.Tx) (int64, error) {
			stored = sink.State{}
			w.sinks.store.LoadSink(tx, w.sink.SinkID, &stored)
			return w.sink.CursorSeq, nil
		},
		Process: func(ctx context.Context, batch outbox.Batch) (bool, error) {
			if stored.LeaseID != w.sink.LeaseID || stored.Paused || stored.IsDisabledAt(batch.Cursor) || batch.IsEmpty() {
				return false, errWorkerStopped
			}
			return true, w.deliverFeedBatch(ctx, batch)
		},
	}
}

// deliverFeedBatch sends the events of batch that the sink accepts, and advances the cursor past the rest.
func (w *deliveryWorker) deliverFeedBatch(ctx context.Context, batch outbox.Batch) error {
	target, nextCursor := w.sink.Target, batch.Through
	accepted := slices.DeleteFunc(batch.Events, func(e event.Event) bool { return !target.Accepts(e) })
	if target.IsPartitioned() && len(accepted) > partitionWindowSize {
		accepted, nextCursor = accepted[:partitionWindowSize], accepted[partitionWindowSize-1].Seq
	}
	if err := w.deliverEvents(ctx, accepted); err != nil {
		return err
	}
	w.sink.CursorSeq, w.hasProgressed = nextCursor, true
	if w.shouldStop() {
		return errWorkerStopped
	}
	if nextCursor == batch.Retained.LastSeq {
		sleepWithContext(w.shutdownCtx, lingerDuration)
	}
	return nil
}

func (w *deliveryWorker) shouldStop() bool {
	return w.shutdownCtx.Err() != nil || w.hasProgressed && time.Now().After(w.deadline)
}

// deliverEvents sends events in order, in batches of the target's size, and moves the cursor past each batch.
func (w *deliveryWorker) deliverEvents(ctx context.Context, events []event.Event) error {
	rendered := slices.Clone(events)
	if err := w.rooms.RenderNotices(ctx, w.app, rendered); err != nil {
		return err
	}
	if w.sink.Target.IsPartitioned() {
		return w.deliverPartitions(ctx, events, rendered)
	}
	batchSize := w.sink.Target.GetBatchSize()
	for from := 0; from < len(events); from += batchSize {
		if w.shouldStop() {
			return errWorkerStopped
		}
		to := min(from+batchSize, len(events))
		if err := w.sendWithBisection(ctx, events[from:to], rendered[from:to]); err != nil {
			return err
		}
	}
	return nil
}

// sendWithBisection sends one batch, given both as stored and as rendered. A rejected batch is
// bisected until the rejected events are isolated, and only those are parked.
func (w *deliveryWorker) sendWithBisection(ctx context.Context, stored, rendered []event.Event) error {
	err := w.sendBatch(ctx, rendered)
	if midpoint := len(stored) / 2; sink.IsPermanent(err) && midpoint > 0 {
		if err := w.sendWithBisection(ctx, stored[:midpoint], rendered[:midpoint]); err != nil {
			return err
		}
		return w.sendWithBisection(ctx, stored[midpoint:], rendered[midpoint:])
	}
	return w.recordOutcome(ctx, stored, 1, err)
}

// sendBatch does not modify the worker, so partitions can call it concurrently.
func (w *deliveryWorker) sendBatch(ctx context.Context, batch []event.Event) error {
	if w.sink.Target.IsExpired(batch[len(batch)-1], w.pipeline.Now()) {
		return errEventExpired
	}
	sender := w.sinks.senders[w.sink.Target.Kind]
	if sender == nil {
		return errNoSender
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	return sender.Send(ctx, w.app, w.sink.Sink, batch)
}

// recordOutcome applies sendErr, the result of the attempt-th send of batch, to the sink's progress.
// It moves the cursor past the batch, or returns errWorkerStopped if the batch must be sent again.
func (w *deliveryWorker) recordOutcome(ctx context.Context, batch []event.Event, attempt int, sendErr error) error {
	isRejected, isAtLimit := sink.IsPermanent(sendErr), w.sink.Parked >= sink.MaxParked
	switch {
	case sendErr == nil:
	case errors.Is(sendErr, errEventExpired), isRejected && isAtLimit && w.sink.Target.HasExpiringEvents():
		w.sink.Dropped += int64(len(batch))
	case isRejected && isAtLimit:
		w.failure = fmt.Errorf("%d events are parked, which is the limit: %w", sink.MaxParked, sendErr)
		return errWorkerStopped
	case isRejected:
		w.parkEvent(batch[0], attempt, sendErr)
	default:
		if ctx.Err() == nil && w.shutdownCtx.Err() == nil { // A shutdown or a lost lease is not the receiver's failure.
			w.failure = sendErr
		}
		return errWorkerStopped
	}
	w.sink.CursorSeq, w.hasProgressed = max(w.sink.CursorSeq, batch[len(batch)-1].Seq), true
	w.sink.Progress = w.sink.RecordSuccess()
	w.sink.LastEventRejected = isRejected
	return nil
}

func (w *deliveryWorker) parkEvent(e event.Event, attempts int, cause error) {
	now := w.GetDatabaseTime()
	w.sink.Parked++
	w.sink.Progress = w.sink.WithLastError(cause, now)
	w.rejected = append(w.rejected, w.sink.Park(e, attempts, now))
}
