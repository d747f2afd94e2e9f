package sink

import (
	"errors"
	"strings"
	"time"
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/event"
)

const (
	initialBackoff = 250 * time.Millisecond
	maxBackoff     = time.Minute
	// MaxRetryAfter caps DeliveryError.RetryAfter.
	MaxRetryAfter = time.Hour
	maxErrorRunes = 300
)

// DeliveryError is a failed delivery, with the receiver's constraints on retrying it.
type DeliveryError struct {
	Reason string
	// Permanent means that the receiver rejects these events themselves, and may accept others.
	Permanent bool
	// RetryAfter is the minimum delay before the next retry.
	RetryAfter time.Duration
}

func (r *DeliveryError) Error() string { return r.Reason }

// IsPermanent reports whether err is a DeliveryError that must not be retried.
func IsPermanent(err error) bool {
	deliveryErr, ok := errors.AsType[*DeliveryError](err)
	return ok && deliveryErr.Permanent
}

// Progress is a sink's cursor and failure state.
type Progress struct {
	CursorSeq     int64          `json:"cursor_seq" doc:"The seq up to which every event has been dealt with."`
	Failures      int            `json:"failures" doc:"Failed attempts in a row."`
	RetryAtMs     domain.Millis  `json:"retry_at_ms" doc:"When the next attempt is due, or 0 if the last did not fail."`
	LastError     string         `json:"last_error" doc:"It stays after the sink recovers."`
	LastErrorAtMs *domain.Millis `json:"last_error_at_ms"`
	Dropped       int64          `json:"dropped" doc:"IM notices that were too old to send, or were rejected while the sink was at its limit of parked events."`
	// LastEventRejected is true if the receiver rejected the most recently sent event.
	LastEventRejected bool `json:"-"`
}

// RecordSuccess returns the progress with its failure count and backoff reset.
func (p Progress) RecordSuccess() Progress {
	p.Failures, p.RetryAtMs = 0, 0
	return p
}

// RecordFailure returns the progress with one more failure, and an exponential backoff.
func (p Progress) RecordFailure(err error, now domain.Millis) Progress {
	backoff := min(initialBackoff<<min(p.Failures, 16), maxBackoff)
	if deliveryErr, ok := errors.AsType[*DeliveryError](err); ok {
		backoff = max(backoff, min(deliveryErr.RetryAfter, MaxRetryAfter))
	}
	p.Failures, p.RetryAtMs = p.Failures+1, now+domain.Millis(backoff.Milliseconds())
	return p.WithLastError(err, now)
}

// WithLastError returns the progress with err as its last error, truncated and sanitized to text that every store accepts.
func (p Progress) WithLastError(err error, now domain.Millis) Progress {
	text := []rune(strings.ReplaceAll(err.Error(), "\x00", ""))
	p.LastError, p.LastErrorAtMs = string(text[:min(len(text), maxErrorRunes)]), &now
	return p
}

// Key names a sink among those of all apps.
type Key struct {
	AppCode domain.AppCode
	SinkID  uuid.UUID
}

// Backlog is a sink's undelivered events.
type Backlog struct {
	event.SeqRange
	// HasQueued says whether any parked event is to be sent again.
	HasQueued bool
	// ParkedRetryAtMs is the earliest scheduled retry of a parked event, or nil if there is none.
	ParkedRetryAtMs *domain.Millis
}

// IsDisabledAt reports whether events after cursor have been pruned. Continuing would hide their loss.
func (b Backlog) IsDisabledAt(cursor int64) bool { return cursor < b.PrunedSeq }

// HasDueParkedEvents reports whether a parked event is queued, or has a retry that is due at now.
func (b Backlog) HasDueParkedEvents(now domain.Millis) bool {
	return b.HasQueued || b.ParkedRetryAtMs != nil && *b.ParkedRetryAtMs <= now
}

// HasPending reports whether a sink at cursor has anything to send at now.
func (b Backlog) HasPending(cursor int64, now domain.Millis) bool {
	return !b.IsDisabledAt(cursor) && (cursor < b.LastSeq || b.HasDueParkedEvents(now))
}

// PollState is the subset of State that determines whether a sink needs a worker.
type PollState struct {
	Key
	Backlog
	CursorSeq     int64
	RetryAtMs     domain.Millis
	LastErrorAtMs *domain.Millis
	LeasedUntilMs domain.Millis
}

// IsBackingOff reports whether the sink is in backoff after a failure.
func (p PollState) IsBackingOff(now domain.Millis) bool { return now < p.RetryAtMs }

// IsDue reports whether a worker should take the sink now.
func (p PollState) IsDue(now domain.Millis) bool {
	return p.HasPending(p.CursorSeq, now) && !p.IsBackingOff(now) && now >= p.LeasedUntilMs
}

// State is a sink with its backlog.
type State struct {
	Sink
	Backlog
	Parked int
	// NextOccurredAtMs is the time of the event after the cursor, if there is one.
	NextOccurredAtMs *domain.Millis
}

// AppSinkState is the state of a sink together with its app, for reads across all apps.
type AppSinkState struct {
	AppCode domain.AppCode
	State
}
