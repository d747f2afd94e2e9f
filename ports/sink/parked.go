package sink

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/event"
)

// ErrParkedNotFound means that the sink has no such parked event.
var ErrParkedNotFound = domain.NewNotFoundError("parked event")

// MaxParked bounds a sink's parked events. At the limit, a webhook sink blocks at the next rejection,
// and an IM sink drops the rejected notice.
const MaxParked = 10_000

// retryDelays is the Standard Webhooks retry schedule: the delay after each failed attempt.
var retryDelays = []domain.Duration{
	5 * domain.Second, 5 * domain.Minute, 30 * domain.Minute, 2 * domain.Hour, 5 * domain.Hour,
	10 * domain.Hour, 14 * domain.Hour, 20 * domain.Hour, 24 * domain.Hour,
}

// ParkedEvent is a dead letter: an event that a receiver rejected. It is a copy, so it outlasts pruning.
type ParkedEvent struct {
	SinkID uuid.UUID `json:"-"`
	event.Event
	Error      string         `json:"error"`
	ParkedAtMs domain.Millis  `json:"parked_at_ms" doc:"When the latest attempt failed."`
	Queued     bool           `json:"queued" doc:"Whether an operator has queued it to be sent again."`
	Attempts   int            `json:"attempts" doc:"Failed delivery attempts."`
	RetryAtMs  *domain.Millis `json:"retry_at_ms" doc:"When the next automatic retry is due. Null if none is scheduled."`
}

// Park returns the dead letter of an event whose delivery has failed attempts times, with the sink's
// last error and the next retry of the schedule. IM notices expire too soon to have a schedule.
//
// The jitter, up to 10%, depends on the sink alone, so one sink's retries stay in order.
func (s Sink) Park(e event.Event, attempts int, now domain.Millis) ParkedEvent {
	parked := ParkedEvent{SinkID: s.SinkID, Event: e, Error: s.LastError, ParkedAtMs: now, Attempts: attempts}
	if !s.Target.HasExpiringEvents() && attempts <= len(retryDelays) {
		delay := domain.Millis(retryDelays[attempts-1])
		parked.RetryAtMs = new(now + delay + delay*domain.Millis(s.SinkID[15])/2560)
	}
	return parked
}

// SeqRange is a range of positions, both ends included.
type SeqRange struct {
	First, Last int64
}

// AllSeqs is every position.
var AllSeqs = SeqRange{Last: domain.MaxSafeInteger}

// NewSingleSeq is one position.
func NewSingleSeq(seq int64) SeqRange { return SeqRange{First: seq, Last: seq} }
