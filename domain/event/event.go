// Package event is the record of what happened in an app.
//
// An event is stored in the transaction of the change that it describes. Within an app, Seq has no gaps and rises
// in commit order. Events never change, so their data holds ids and numbers and no erasable text.
package event

import (
	"uuid"

	"perkwallet/domain"
)

// ErrCursorExpired means that events after the reader's position have been pruned.
var ErrCursorExpired = domain.NewConflictError("CURSOR_EXPIRED", "events after this position are no longer kept")

// Type names a kind of event.
type Type string

// Payload is the data of one type of event. Each subject declares its own.
type Payload interface {
	EventType() Type
}

// Event is one entry of an app's feed.
type Event struct {
	Seq          int64         `json:"seq" doc:"Position in the app's feed: rises by one, in commit order."`
	EventID      uuid.UUID     `json:"event_id" doc:"The same on every delivery."`
	Type         Type          `json:"type"`
	UserID       domain.UserID `json:"user_id" pattern:"^[!-.0-~]{0,255}$" doc:"Empty if the event is about the whole app."`
	OccurredAtMs domain.Millis `json:"occurred_at_ms"`
	Data         domain.JSON   `json:"data"`
}

// New makes an event. The store gives it its Seq at commit.
func New(id uuid.UUID, user domain.UserID, now domain.Millis, payload Payload) Event {
	return Event{EventID: id, Type: payload.EventType(), UserID: user, OccurredAtMs: now, Data: domain.EncodeJSON(payload)}
}

// SeqRange is the part of an app's feed that is kept: PrunedSeq < seq <= LastSeq.
type SeqRange struct {
	PrunedSeq int64
	LastSeq   int64
}

// CheckCursor returns ErrCursorExpired if events following after have been pruned.
func (s SeqRange) CheckCursor(after int64) error {
	if after < s.PrunedSeq {
		return ErrCursorExpired.WithMessagef("events up to seq %d have been pruned: continue with after=%d", s.PrunedSeq, s.PrunedSeq)
	}
	return nil
}
