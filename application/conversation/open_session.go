package conversation

import (
	"cmp"
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
)

// OpenSession creates a session, or returns the user's existing session with request.SessionID.
func (s *Sessions) OpenSession(ctx context.Context, caller domain.RequestContext, request SessionRequest) (chat.Session, error) {
	if err := request.validate(); err != nil {
		return chat.Session{}, err
	}
	id := *cmp.Or(request.SessionID, new(pipeline.NewID()))
	return s.pipeline.Run(ctx, openSession{sessionScope{s, caller, id}, request.Title})
}

type openSession struct {
	sessionScope
	title string
}

func (c openSession) Decide(tx *pipeline.Tx) (chat.Session, error) {
	if _, found := c.sessionTable.Get(tx, tx.User, c.id); !found {
		c.sessionTable.Put(tx, chat.NewSession(tx.User, c.id, c.title, tx.Now))
	}
	return c.getVisibleSession(tx, c.id)
}
