package notifications

import (
	"context"

	"perkwallet/application/outbox"
	"perkwallet/domain"
	"perkwallet/domain/inbox"
	"perkwallet/ports"
)

// projectionBatchSize bounds one transaction of the projection, which on SQLite blocks every other write.
const projectionBatchSize = 2048

// ListDueApps returns the apps that have events after the projection's cursor.
func (s *Service) ListDueApps(ctx context.Context) (apps []domain.AppCode, err error) {
	err = s.pipeline.RunReadOnlyTx(ctx, "", func(_ context.Context, tx ports.Tx) error {
		s.store.LoadAppsToProject(tx, &apps)
		return nil
	})
	return apps, err
}

// ProjectEvents creates the messages of all the events that exist when it is called.
func (s *Service) ProjectEvents(ctx context.Context, app domain.AppCode) error {
	return s.outbox.ConsumeEvents(ctx, app, outbox.Consumer{
		ReadCursor: s.ReadCursor, Types: inbox.SourceEventTypes, Limit: projectionBatchSize,
		Process: func(ctx context.Context, batch outbox.Batch) (bool, error) { return s.projectBatch(ctx, app, batch) },
	})
}

// ReadCursor returns the last seq that has been projected.
func (s *Service) ReadCursor(ctx context.Context, tx ports.Tx) (cursor int64, err error) {
	s.store.LoadInboxCursor(tx, &cursor)
	err = tx.Flush(ctx)
	return cursor, err
}

// projectBatch commits the messages with a compare-and-swap of the cursor. If a concurrent runner has
// advanced the cursor first, it stores nothing and reports a conflict.
func (s *Service) projectBatch(ctx context.Context, app domain.AppCode, batch outbox.Batch) (hasConflict bool, err error) {
	if batch.IsEmpty() {
		return false, nil
	}
	messages := make([]inbox.Message, len(batch.Events))
	for i, e := range batch.Events {
		if messages[i], err = inbox.ProjectEvent(e); err != nil {
			return false, err
		}
	}
	var isMoved bool
	err = s.pipeline.RunTx(ctx, app, func(ctx context.Context, tx ports.Tx) error {
		s.store.MoveInboxCursor(tx, batch.Cursor, batch.Through, &isMoved)
		err := tx.Flush(ctx)
		if isMoved {
			s.store.AddInboxMessages(tx, messages)
		}
		return err
	})
	return !isMoved, err
}
