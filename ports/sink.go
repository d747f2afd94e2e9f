package ports

import (
	"context"
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/ports/paging"
	"perkwallet/ports/sink"
)

// Sender delivers events to one kind of sink.
type Sender interface {
	// Send returns nil only if the receiver has taken all of events, of which there are 1 to the
	// target's Batch. After any error but a permanent rejection, they will be sent again.
	// It is called concurrently for the partitions of a partitioned sink.
	// The error's text is stored and shown to operators, so it must hold no secret.
	Send(ctx context.Context, app domain.AppCode, to sink.Sink, events []event.Event) error
}

// Senders has a Sender for each kind of sink that this instance can serve.
type Senders map[sink.Kind]Sender

// SinkStore persists sinks.
type SinkStore interface {
	AddSink(b Batch, added sink.Sink)
	// RemoveSink removes its parked events too.
	RemoveSink(b Batch, id uuid.UUID)
	// LoadSink leaves into unchanged if there is no such sink.
	LoadSink(b Batch, id uuid.UUID, into *sink.State)
	LoadSinks(b Batch, into *[]sink.State)
	ListSinks(b Batch, page paging.PageRequest, into *paging.Page[sink.State])
	// LoadAllSinks reads the sinks of every app, in one statement.
	LoadAllSinks(b Batch, into *[]sink.AppSinkState)
	// SetSinkPaused pauses or resumes a sink.
	SetSinkPaused(b Batch, id uuid.UUID, paused bool)
	// ClearBackoff makes a sink that is backing off after a failure due at once.
	ClearBackoff(b Batch, id uuid.UUID)
	// PollSinks reads the sinks of every app that are not paused, in one statement.
	PollSinks(b Batch, into *[]sink.PollState)

	// LeaseSink stores lease if the sink is not paused, its last lease ended by now, and its retry is due by dueBy.
	LeaseSink(b Batch, id uuid.UUID, lease sink.Lease, now, dueBy domain.Millis, acquired *bool)
	// AdvanceSink stores the sink's Progress and LeasedUntilMs, if its LeaseID is still the one stored.
	AdvanceSink(b Batch, advanced sink.Sink, isLeaseHeld *bool)
}

// ParkedStore persists the events that sinks' receivers have rejected.
type ParkedStore interface {
	// SaveParkedEvents creates or replaces rows.
	SaveParkedEvents(b Batch, parked []sink.ParkedEvent)
	ListParkedEvents(b Batch, id uuid.UUID, page paging.PageRequest, into *paging.Page[sink.ParkedEvent])
	// LoadQueued reads up to limit of the events that are to be sent again, in order.
	LoadQueued(b Batch, id uuid.UUID, limit int, into *[]sink.ParkedEvent)
	// LoadDueParkedEvents reads up to limit of the events whose scheduled retry is due at now, earliest first.
	LoadDueParkedEvents(b Batch, id uuid.UUID, now domain.Millis, limit int, into *[]sink.ParkedEvent)
	// QueueParkedEvents and RemoveParkedEvents add the number of events in seqs to count.
	QueueParkedEvents(b Batch, id uuid.UUID, seqs sink.SeqRange, count *int)
	RemoveParkedEvents(b Batch, id uuid.UUID, seqs sink.SeqRange, count *int)
}
