// Package outbox is each app's transactional log of events, and the loop that consumes it.
//
// An event commits in the transaction of the change that it describes. Within an app, seq has no gaps
// and increases in commit order, so a consumer needs only a cursor. Pruning deletes only a prefix of the
// log. The package knows no subject.
package outbox

import (
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain/event"
	"perkwallet/ports"
)

// Outbox is each app's log of events.
type Outbox struct {
	pipeline *pipeline.Pipeline
	store    ports.EventStore
	log      *pipeline.AppendOnlyTable[event.Event]
}

// New returns the service.
func New(p *pipeline.Pipeline, store ports.EventStore) *Outbox {
	return &Outbox{pipeline: p, store: store, log: &pipeline.AppendOnlyTable[event.Event]{Add: store.AddEvents}}
}

// EmitEvent adds an event about the command's user.
func (s *Outbox) EmitEvent(tx *pipeline.Tx, payload event.Payload) uuid.UUID {
	id := pipeline.NewID()
	s.log.Append(tx, event.New(id, tx.User, tx.Now, payload))
	return id
}

// EmitAppEvent adds an event to a plain transaction, which must commit next.
func (s *Outbox) EmitAppEvent(b ports.Batch, payload event.Payload) {
	s.store.AddEvents(b, []event.Event{event.New(pipeline.NewID(), "", s.pipeline.Now(), payload)})
}

// LoadSeqRange queues a read of the range of events that is retained.
func (s *Outbox) LoadSeqRange(b ports.Batch, into *event.SeqRange) { s.store.LoadSeqRange(b, into) }

// LoadEvents queues a read of up to limit events whose seq is above after.
func (s *Outbox) LoadEvents(b ports.Batch, after int64, limit int, into *[]event.Event) {
	s.store.LoadEvents(b, after, limit, into)
}
