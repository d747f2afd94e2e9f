package delivery

import (
	"context"
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/ports"
	"perkwallet/ports/paging"
	"perkwallet/ports/sink"
)

// ListParkedEvents returns a page of the events that a sink's receiver has rejected.
func (s *Sinks) ListParkedEvents(ctx context.Context, caller domain.RequestContext, id uuid.UUID, page paging.PageRequest) (found paging.Page[sink.ParkedEvent], err error) {
	err = s.pipeline.RunReadOnlyTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx) error {
		s.parked.ListParkedEvents(tx, id, page, &found)
		_, err := s.findSink(ctx, tx, id)
		return err
	})
	if err != nil {
		return found, err
	}
	events := found.Map(func(parked sink.ParkedEvent) event.Event { return parked.Event }).Items
	err = s.rooms.RenderNotices(ctx, caller.App, events)
	for i, rendered := range events {
		found.Items[i].Event = rendered
	}
	return found, err
}
