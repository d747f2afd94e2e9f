package outbox

import (
	"context"
	"slices"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/ports"
)

// RetentionCursors is the consumers' positions that keep events from being pruned.
type RetentionCursors struct {
	// Required is a hard limit: no event after it is pruned.
	Required CursorReader
	// Delivered is a soft limit: an event after it is kept for event.UndeliveredRetention.
	Delivered CursorReader
}

// PruneEvents deletes up to limit of the oldest events whose retention has ended, and returns their count.
// An event's age excludes the feed's longest interval without an event, so one clock jump expires nothing.
func (s *Outbox) PruneEvents(ctx context.Context, app domain.AppCode, cursors RetentionCursors, limit int) (int, error) {
	expired, err := s.listExpiredEvents(ctx, app, cursors, s.pipeline.Now(), limit)
	if err != nil || len(expired) == 0 {
		return 0, err
	}
	return len(expired), s.pipeline.RunTx(ctx, app, func(_ context.Context, tx ports.Tx) error {
		s.store.PruneEvents(tx, expired[len(expired)-1].Seq)
		return nil
	})
}

// HasExpiredEvents reports whether an event's retention had ended at dueBy.
func (s *Outbox) HasExpiredEvents(ctx context.Context, app domain.AppCode, cursors RetentionCursors, dueBy domain.Millis) (bool, error) {
	expired, err := s.listExpiredEvents(ctx, app, cursors, dueBy, 1)
	return len(expired) > 0, err
}

// listExpiredEvents needs no lock: cursors only increase, and a new sink starts at the end of the feed.
func (s *Outbox) listExpiredEvents(ctx context.Context, app domain.AppCode, cursors RetentionCursors, now domain.Millis, limit int) ([]event.Event, error) {
	var requiredSeq, deliveredSeq int64
	oldest, err := s.PeekBatch(ctx, app, Consumer{Limit: limit, ReadCursor: func(ctx context.Context, tx ports.Tx) (_ int64, err error) {
		if requiredSeq, err = cursors.Required(ctx, tx); err == nil {
			deliveredSeq, err = cursors.Delivered(ctx, tx)
		}
		return 0, err
	}})
	consumed := slices.DeleteFunc(oldest.Events, func(e event.Event) bool { return e.Seq > requiredSeq })
	candidates := event.FilterExpired(consumed, deliveredSeq, now)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	gap, err := s.readLongestGap(ctx, app, oldest.Retained, now)
	return event.FilterExpired(candidates, deliveredSeq, now-gap), err
}
