package delivery

import (
	"context"
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

// PauseSink stops a sink's deliveries and keeps its cursor. It is idempotent.
func (s *Sinks) PauseSink(ctx context.Context, caller domain.RequestContext, id uuid.UUID) (sink.Report, error) {
	return s.setPaused(ctx, caller, id, "sink.pause", true)
}

// ResumeSink continues a sink's deliveries from its cursor, and ends any backoff. It is idempotent.
func (s *Sinks) ResumeSink(ctx context.Context, caller domain.RequestContext, id uuid.UUID) (sink.Report, error) {
	return s.setPaused(ctx, caller, id, "sink.resume", false)
}

func (s *Sinks) setPaused(ctx context.Context, caller domain.RequestContext, id uuid.UUID, action string, paused bool) (report sink.Report, err error) {
	err = s.pipeline.RunTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx) error {
		found, err := s.findSink(ctx, tx, id)
		if err != nil {
			return err
		}
		if found.Paused != paused {
			s.store.SetSinkPaused(tx, id, paused)
			s.audit.RecordInBatch(tx, caller, audit.Change{
				Action: action, Target: id.String(), Before: map[string]bool{"paused": found.Paused}, After: map[string]bool{"paused": paused},
			})
			found.Paused = paused
		}
		if !paused {
			s.store.ClearBackoff(tx, id)
			found.RetryAtMs = 0
		}
		report = found.ToReport(s.pipeline.Now(), caller.Role)
		return nil
	})
	return report, err
}
