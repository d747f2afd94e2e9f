// Package inbox is the messages that the service itself sends to users.
//
// A message is the projection of one event, whose id and position it takes, so projecting an event
// twice makes one message. No text is stored: a message is titled in its reader's language.
package inbox

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/domain/rebate"
)

// SourceEventTypes are the types of event that become messages.
var SourceEventTypes = []event.Type{rebate.Available{}.EventType()}

// Message tells a user that a rebate is waiting.
type Message struct {
	UserID      domain.UserID `json:"-"`
	Seq         int64         `json:"-"`
	MessageID   uuid.UUID     `json:"message_id"`
	Kind        string        `json:"kind" enum:"vip_coin_rebate"`
	Title       string        `json:"title" doc:"In the user's interface language: Chinese, or else English."`
	RebateID    uuid.UUID     `json:"rebate_id"`
	CreatedAtMs domain.Millis `json:"created_at_ms"`
}

// ProjectEvent returns the message of an event of one of the Sources.
func ProjectEvent(e event.Event) (Message, error) {
	var available struct {
		RebateID uuid.UUID `json:"rebate_id"`
	}
	err := e.Data.Decode(&available)
	return Message{
		UserID: e.UserID, Seq: e.Seq, MessageID: e.EventID, Kind: "vip_coin_rebate", RebateID: available.RebateID, CreatedAtMs: e.OccurredAtMs,
	}, err
}
