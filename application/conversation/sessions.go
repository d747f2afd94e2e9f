package conversation

import (
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports"
)

// Sessions manages users' sessions. Messages appends to them.
type Sessions struct {
	pipeline     *pipeline.Pipeline
	store        ports.SessionStore
	messageStore ports.MessageStore
	sessionTable *pipeline.RowTable[uuid.UUID, chat.Session]
	snapshots    *pipeline.RowTable[uuid.UUID, chat.Snapshot]
	messages     *pipeline.RowTable[uuid.UUID, chat.Message]
}

// NewSessions returns the service.
func NewSessions(p *pipeline.Pipeline, store ports.SessionStore, messages ports.MessageStore) *Sessions {
	return &Sessions{
		pipeline: p, store: store, messageStore: messages,
		sessionTable: &pipeline.RowTable[uuid.UUID, chat.Session]{Load: store.LoadSessions, Save: store.SaveSessions},
		snapshots:    &pipeline.RowTable[uuid.UUID, chat.Snapshot]{Load: store.LoadSnapshots, Save: store.SaveSnapshots},
		messages:     &pipeline.RowTable[uuid.UUID, chat.Message]{Load: messages.LoadMessages, Save: messages.SaveMessages},
	}
}

// getSession returns one of the user's sessions, deleted or not.
func (s *Sessions) getSession(tx *pipeline.Tx, id uuid.UUID) (chat.Session, error) {
	session, found := s.sessionTable.Get(tx, tx.User, id)
	if !found {
		return session, chat.ErrSessionNotFound
	}
	return session, nil
}

// getVisibleSession is getSession, but fails for a deleted session.
func (s *Sessions) getVisibleSession(tx *pipeline.Tx, id uuid.UUID) (chat.Session, error) {
	session, err := s.getSession(tx, id)
	if err == nil {
		err = session.CheckNotDeleted()
	}
	return session, err
}

// getMessage returns one of the user's messages, deleted or not.
func (s *Sessions) getMessage(tx *pipeline.Tx, id uuid.UUID) (chat.Message, error) {
	message, found := s.messages.Get(tx, tx.User, id)
	if !found {
		return message, chat.ErrMessageNotFound
	}
	return message, nil
}

// sessionScope implements Scope and DeclareReads for a request that names a session.
type sessionScope struct {
	*Sessions
	caller domain.RequestContext
	id     uuid.UUID
}

func (a sessionScope) Scope() pipeline.Scope { return pipeline.Scope{RequestContext: a.caller} }

func (a sessionScope) DeclareReads(p *pipeline.ReadPlan) { a.sessionTable.Prefetch(p, p.User, a.id) }
