package event

import "perkwallet/domain"

// maxScannedEvents bounds the events that one Scan examines, whether or not their types match.
const maxScannedEvents = 20_000

// Scan is a query for the next events of some types.
type Scan struct {
	After int64
	// Types is empty for all.
	Types []Type
	Limit int
}

// GetUpperBound returns the last seq that the scan may look at.
func (s Scan) GetUpperBound() int64 { return s.After + maxScannedEvents }

// ScanResult is a Scan's events, with the feed's retained range in the same snapshot.
type ScanResult struct {
	Events   []Event
	Retained SeqRange
}

// GetNextCursor returns the seq up to which the scan has missed nothing.
func (s Scan) GetNextCursor(result ScanResult) int64 {
	if len(result.Events) == s.Limit {
		return result.Events[s.Limit-1].Seq
	}
	return min(s.GetUpperBound(), result.Retained.LastSeq)
}

// How long events are kept.
const (
	DeliveredRetention = 30 * domain.OneDay
	// UndeliveredRetention stops an abandoned sink from blocking pruning indefinitely.
	UndeliveredRetention = 90 * domain.OneDay
)

// FilterExpired returns those of the feed's oldest events that may be pruned, given that every sink's cursor is at
// least deliveredSeq. The result is always a prefix, so the feed has no gaps.
func FilterExpired(oldest []Event, deliveredSeq int64, now domain.Millis) []Event {
	for i, e := range oldest {
		retention := DeliveredRetention
		if e.Seq > deliveredSeq {
			retention = UndeliveredRetention
		}
		if now-e.OccurredAtMs <= domain.Millis(retention) {
			return oldest[:i]
		}
	}
	return oldest
}
