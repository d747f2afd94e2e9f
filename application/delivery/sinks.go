package delivery

import (
	"context"
	"uuid"

	"perkwallet/application/auditlog"
	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/application/rooms"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

// Sinks manages each app's sinks. Service delivers to them.
type Sinks struct {
	pipeline *pipeline.Pipeline
	store    ports.SinkStore
	parked   ports.ParkedStore
	senders  ports.Senders
	outbox   *outbox.Outbox
	rooms    *rooms.Service
	audit    *auditlog.Log
}

// NewSinks returns the service.
func NewSinks(p *pipeline.Pipeline, store ports.SinkStore, parked ports.ParkedStore, senders ports.Senders, events *outbox.Outbox, roomService *rooms.Service, audit *auditlog.Log) *Sinks {
	return &Sinks{pipeline: p, store: store, parked: parked, senders: senders, outbox: events, rooms: roomService, audit: audit}
}

func (s *Sinks) findSink(ctx context.Context, tx ports.Tx, id uuid.UUID) (found sink.State, err error) {
	s.store.LoadSink(tx, id, &found)
	if err = tx.Flush(ctx); err == nil && found.SinkID == uuid.Nil() {
		err = sink.ErrNotFound
	}
	return found, err
}
