package conversation

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
)

// MessageDeleted identifies a deleted message.
type MessageDeleted struct {
	ID  uuid.UUID `json:"id"`
	Seq int64     `json:"seq"`
}

// DeleteMessage soft-deletes a message that the caller can see. It is idempotent.
func (s *Sessions) DeleteMessage(ctx context.Context, caller domain.RequestContext, session, message uuid.UUID) (MessageDeleted, error) {
	return s.pipeline.Run(ctx, deleteMessage{sessionScope{s, caller, session}, message})
}

type deleteMessage struct {
	sessionScope
	messageID uuid.UUID
}

func (c deleteMessage) DeclareReads(p *pipeline.ReadPlan) {
	c.sessionScope.DeclareReads(p)
	c.messages.Prefetch(p, p.User, c.messageID)
}

func (c deleteMessage) Decide(tx *pipeline.Tx) (MessageDeleted, error) {
	if _, err := c.getVisibleSession(tx, c.id); err != nil {
		return MessageDeleted{}, err
	}
	message, err := c.getMessage(tx, c.messageID)
	if err != nil || message.SessionID != c.id || !message.IsVisibleIn(chat.GetView(tx.RequestContext, 0)) {
		return MessageDeleted{}, chat.ErrMessageNotFound
	}
	c.messages.Put(tx, message.Delete(tx.Now))
	return MessageDeleted{ID: message.ID, Seq: message.Seq}, nil
}
