package delivery

import (
	"context"
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

// ParkedCount is the number of parked events that a request applied to.
type ParkedCount struct {
	Count int `json:"count"`
}

// ResendParkedEvents queues parked events for redelivery, ahead of the sink's other events, and ends any backoff.
// Each stays parked until the receiver accepts it.
func (s *Sinks) ResendParkedEvents(ctx context.Context, caller domain.RequestContext, id uuid.UUID, seqs sink.SeqRange) (ParkedCount, error) {
	return s.updateParkedEvents(ctx, caller, "sink.resend", id, seqs, func(b ports.Batch, id uuid.UUID, seqs sink.SeqRange, count *int) {
		s.store.ClearBackoff(b, id)
		s.parked.QueueParkedEvents(b, id, seqs, count)
	})
}

// DiscardParkedEvents deletes parked events.
func (s *Sinks) DiscardParkedEvents(ctx context.Context, caller domain.RequestContext, id uuid.UUID, seqs sink.SeqRange) (ParkedCount, error) {
	return s.updateParkedEvents(ctx, caller, "sink.discard", id, seqs, s.parked.RemoveParkedEvents)
}

func (s *Sinks) updateParkedEvents(ctx context.Context, caller domain.RequestContext, action string, id uuid.UUID, seqs sink.SeqRange,
	change func(ports.Batch, uuid.UUID, sink.SeqRange, *int),
) (changed ParkedCount, err error) {
	err = s.pipeline.RunTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx) error {
		change(tx, id, seqs, &changed.Count)
		if _, err := s.findSink(ctx, tx, id); err != nil {
			return err
		}
		if changed.Count == 0 && seqs != sink.AllSeqs {
			return sink.ErrParkedNotFound
		}
		s.audit.RecordInBatch(tx, caller, audit.Change{Action: action, Target: id.String(), After: struct {
			ParkedCount
			Seq int64 `json:"seq,omitzero"`
		}{changed, seqs.First}})
		return nil
	})
	return changed, err
}
