package conversation

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports"
)

// UserMessage is a message that a user posts. It is not charged.
type UserMessage struct {
	EventID domain.CommandID `json:"event_id"`
	Content string           `json:"content" minLength:"1" doc:"Up to 1 MiB of UTF-8."`
}

// MessagePosted is a stored message and its session.
type MessagePosted struct {
	pipeline.Idempotent
	Message chat.Message `json:"message"`
	Session chat.Session `json:"session"`
}

// PostMessage adds the user's own message to an active session.
func (s *Messages) PostMessage(ctx context.Context, caller domain.RequestContext, session uuid.UUID, r UserMessage) (MessagePosted, error) {
	draft := chat.Draft{Role: chat.RoleUser, Content: r.Content}
	if err := draft.Validate(); err != nil {
		return MessagePosted{}, err
	}
	return s.pipeline.Run(ctx, postMessage{s.newMessageAppender(caller, ports.NamespaceUser, r.EventID, session, draft, r)})
}

type postMessage struct{ messageAppender }

func (c postMessage) Decide(tx *pipeline.Tx) (MessagePosted, error) {
	session, message, err := c.buildNextMessage(tx, c.draft, false)
	if err != nil {
		return MessagePosted{}, err
	}
	return c.saveMessage(tx, session, message), nil
}
