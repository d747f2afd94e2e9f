package outbox

import (
	"context"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/ports"
)

// CursorReader returns the last seq that a consumer has processed. If the cursor is stored, it reads it
// from tx, and flushes.
type CursorReader func(ctx context.Context, tx ports.Tx) (int64, error)

// Batch is a range of the feed, read from one snapshot.
type Batch struct {
	// Cursor is the consumer's position.
	Cursor int64
	// The batch covers After < seq <= Through. After exceeds Cursor only if events have been pruned.
	After, Through int64
	// IsLast is true if Through has reached the seq at which the feed ended when ConsumeEvents was called.
	IsLast bool
	event.ScanResult
}

// IsEmpty reports whether the batch leaves the cursor where it is.
func (b Batch) IsEmpty() bool { return b.Through <= b.After }

// Consumer reads an app's feed in order, and owns its cursor.
type Consumer struct {
	ReadCursor CursorReader
	// Types selects the events of a batch. Empty selects all.
	Types []event.Type
	// Limit is the maximum number of events in a batch.
	Limit int
	// Aggregate, if set, replaces the read of Batch.Events with the consumer's own reads of the batch's
	// range, in the same snapshot. It requires a ReadCursor that flushes.
	Aggregate func(ctx context.Context, tx ports.Tx, batch Batch) error
	// Process handles a batch, which may be empty, and advances the cursor to batch.Through. No transaction
	// is open when it is called. It returns true to get another batch even if this one is the last.
	Process func(ctx context.Context, batch Batch) (hasMore bool, err error)
}

// ConsumeEvents passes batches to consumer.Process until it has processed every event that existed when
// the call began, or fails. The cursor is read again for each batch, so concurrent runners can share it.
func (s *Outbox) ConsumeEvents(ctx context.Context, app domain.AppCode, consumer Consumer) error {
	for endSeq := int64(domain.MaxSafeInteger); ; {
		batch, err := s.readBatch(ctx, app, consumer, endSeq)
		if err != nil {
			return err
		}
		endSeq = min(endSeq, batch.Retained.LastSeq)
		if hasMore, err := consumer.Process(ctx, batch); err != nil || batch.IsLast && !hasMore {
			return err
		}
	}
}

// PeekBatch reads the consumer's next batch without processing it.
func (s *Outbox) PeekBatch(ctx context.Context, app domain.AppCode, consumer Consumer) (Batch, error) {
	return s.readBatch(ctx, app, consumer, domain.MaxSafeInteger)
}

// IsBehind reports whether the event after the cursor occurred before dueBy.
func (s *Outbox) IsBehind(ctx context.Context, app domain.AppCode, dueBy domain.Millis, readCursor CursorReader) (bool, error) {
	next, err := s.PeekBatch(ctx, app, Consumer{ReadCursor: readCursor, Limit: 1})
	return len(next.Events) > 0 && next.Events[0].OccurredAtMs < dueBy, err
}

func (s *Outbox) readBatch(ctx context.Context, app domain.AppCode, consumer Consumer, endSeq int64) (batch Batch, err error) {
	setUpperBound := func(through int64) {
		batch.Through, batch.IsLast = through, through >= min(endSeq, batch.Retained.LastSeq)
	}
	scan := event.Scan{Types: consumer.Types, Limit: consumer.Limit}
	err = s.pipeline.RunReadOnlyTx(ctx, app, func(ctx context.Context, tx ports.Tx) (err error) {
		s.store.LoadSeqRange(tx, &batch.Retained)
		if batch.Cursor, err = consumer.ReadCursor(ctx, tx); err != nil {
			return err
		}
		batch.After = max(batch.Cursor, batch.Retained.PrunedSeq)
		if consumer.Aggregate != nil {
			setUpperBound(min(batch.After+int64(consumer.Limit), batch.Retained.LastSeq))
			return consumer.Aggregate(ctx, tx, batch)
		}
		scan.After = batch.After
		s.store.ScanEvents(tx, scan, &batch.Events)
		return nil
	})
	if err == nil && consumer.Aggregate == nil {
		setUpperBound(scan.GetNextCursor(batch.ScanResult))
	}
	return batch, err
}
