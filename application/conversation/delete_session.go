package conversation

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
)

// DeleteSession soft-deletes a session and its messages. It is idempotent.
func (s *Sessions) DeleteSession(ctx context.Context, caller domain.RequestContext, id uuid.UUID) (chat.Session, error) {
	return s.pipeline.Run(ctx, deleteSession{sessionScope{s, caller, id}})
}

type deleteSession struct{ sessionScope }

func (c deleteSession) Decide(tx *pipeline.Tx) (chat.Session, error) {
	session, err := c.getSession(tx, c.id)
	if err == nil {
		c.sessionTable.Put(tx, session.Delete(tx.Now))
	}
	return session, err
}
