package delivery

import (
	"context"
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

// DeleteSink removes a sink and its parked events, and returns its final state.
func (s *Sinks) DeleteSink(ctx context.Context, caller domain.RequestContext, id uuid.UUID) (report sink.Report, err error) {
	err = s.pipeline.RunTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx) error {
		found, err := s.findSink(ctx, tx, id)
		report = found.ToReport(s.pipeline.Now(), caller.Role)
		s.store.RemoveSink(tx, id)
		s.audit.RecordInBatch(tx, caller, audit.Change{Action: "sink.delete", Target: id.String(), Before: found.ToReport(s.pipeline.Now(), domain.RoleViewer)})
		return err
	})
	return report, err
}
