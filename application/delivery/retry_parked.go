package delivery

import (
	"context"
	"errors"
	"slices"
	"time"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

// retryParkedEvents sends the parked events that an operator has queued, or else those whose scheduled retry
// is due. Each is sent in its own delivery, since each has been rejected before.
//
// Queued events precede the feed. Scheduled retries never block it: a failure reschedules only that
// event, and the feed gets a full checkpointInterval after them.
func (w *deliveryWorker) retryParkedEvents(ctx context.Context) error {
	due, err := w.loadDueParkedEvents(ctx)
	if err != nil || len(due) == 0 {
		return err
	}
	stored := make([]event.Event, len(due))
	for i, parked := range due {
		stored[i] = parked.Event
	}
	rendered := slices.Clone(stored)
	if err := w.rooms.RenderNotices(ctx, w.app, rendered); err != nil {
		return err
	}
	for i, parked := range due {
		if w.shouldStop() {
			break
		}
		if err := w.retryEvent(ctx, parked, rendered[i]); err != nil {
			return err
		}
	}
	if !w.sink.HasQueued {
		w.deadline, w.hasProgressed = time.Now().Add(checkpointInterval), false
	}
	if w.shouldStop() {
		return errWorkerStopped
	}
	return nil
}

func (w *deliveryWorker) retryEvent(ctx context.Context, parked sink.ParkedEvent, rendered event.Event) error {
	w.sink.Parked--
	err := w.recordOutcome(ctx, []event.Event{parked.Event}, parked.Attempts+1, w.sendBatch(ctx, []event.Event{rendered}))
	if errors.Is(err, errWorkerStopped) && w.failure != nil && !parked.Queued {
		w.parkEvent(parked.Event, parked.Attempts+1, w.failure)
		err, w.failure, w.hasProgressed = nil, nil, true
	}
	if err == nil {
		w.retriedSeqs = append(w.retriedSeqs, parked.Seq)
	}
	return err
}

func (w *deliveryWorker) loadDueParkedEvents(ctx context.Context) (due []sink.ParkedEvent, err error) {
	dueBy := w.GetDatabaseTime()
	if isParkedRetryInvalid(w.sink.Backlog, dueBy) {
		dueBy = domain.MaxSafeInteger // The earliest retry time is invalid, so all are.
	}
	if !w.sink.HasDueParkedEvents(dueBy) {
		return nil, nil
	}
	err = w.pipeline.RunReadOnlyTx(ctx, w.app, func(_ context.Context, tx ports.Tx) error {
		if w.sink.HasQueued {
			w.sinks.parked.LoadQueued(tx, w.sink.SinkID, prefetchBatchCount, &due)
		} else {
			w.sinks.parked.LoadDueParkedEvents(tx, w.sink.SinkID, dueBy, prefetchBatchCount, &due)
		}
		return nil
	})
	return due, err
}
