package delivery

import (
	"cmp"
	"context"
	"time"

	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/application/scheduler"
	"perkwallet/domain"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

const (
	// pruneBatchSize bounds the rows that one transaction deletes.
	pruneBatchSize = 2000
	pruneInterval  = 10 * time.Minute
)

// Pruner is the job that has the outbox delete expired events, and the pipeline expired idempotency
// records. It supplies the cursors of the consumers.
type Pruner struct {
	pipeline  *pipeline.Pipeline
	outbox    *outbox.Outbox
	sinks     ports.SinkStore
	projector Projector
}

// NewPruner returns the service.
func NewPruner(p *pipeline.Pipeline, events *outbox.Outbox, sinks ports.SinkStore, projector Projector) *Pruner {
	return &Pruner{pipeline: p, outbox: events, sinks: sinks, projector: projector}
}

// NewJob returns the prune job.
func (s *Pruner) NewJob() scheduler.Job {
	return scheduler.Job{Name: "prune", Interval: pruneInterval, Run: s.pruneExpired, IsBehind: s.isBehind}
}

// pruneExpired projects first, because no event after the projector's cursor is deleted.
func (s *Pruner) pruneExpired(ctx context.Context, app domain.AppCode) error {
	if err := s.projector.ProjectEvents(ctx, app); err != nil {
		return err
	}
	for _, pruneBatch := range []func() (int, error){
		func() (int, error) { return s.outbox.PruneEvents(ctx, app, s.getCursors(), pruneBatchSize) },
		func() (int, error) { return s.pipeline.PruneIdempotencyRecords(ctx, app, pruneBatchSize) },
	} {
		for rowCount := pruneBatchSize; rowCount >= pruneBatchSize; {
			var err error
			if rowCount, err = pruneBatch(); err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
		}
	}
	return nil
}

func (s *Pruner) isBehind(ctx context.Context, app domain.AppCode, dueBy domain.Millis) (bool, error) {
	return s.outbox.HasExpiredEvents(ctx, app, s.getCursors(), dueBy-2*domain.Millis(pruneInterval.Milliseconds()))
}

func (s *Pruner) getCursors() outbox.RetentionCursors {
	return outbox.RetentionCursors{Required: s.projector.ReadCursor, Delivered: s.readMinSinkCursor}
}

// readMinSinkCursor returns the lowest cursor of the sinks that are not disabled.
func (s *Pruner) readMinSinkCursor(ctx context.Context, tx ports.Tx) (int64, error) {
	var states []sink.State
	s.sinks.LoadSinks(tx, &states)
	err := tx.Flush(ctx)
	cursor := int64(domain.MaxSafeInteger)
	for _, state := range states {
		if !state.IsDisabledAt(state.CursorSeq) {
			cursor = min(cursor, state.CursorSeq)
		}
	}
	return cursor, err
}
