package ports

import "perkwallet/domain/event"

// EventStore persists each app's feed.
type EventStore interface {
	// AddEvents numbers the events and stores them, as the transaction's last write. From then until
	// it commits no other transaction of the app can number any, so seq follows commit order.
	// Call it at most once for a send.
	AddEvents(b Batch, events []event.Event)
	// LoadEvents reads up to limit events with seq above after, in order.
	LoadEvents(b Batch, after int64, limit int, into *[]event.Event)
	// ScanEvents reads the events that scan asks for, in order, looking no further than its upper bound.
	ScanEvents(b Batch, scan event.Scan, into *[]event.Event)
	LoadSeqRange(b Batch, into *event.SeqRange)
	// PruneEvents removes the events up to and including through, and raises the range's PrunedSeq to it.
	PruneEvents(b Batch, through int64)
}
