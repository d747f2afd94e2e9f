package conversation

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports/paging"
)

// SessionDetail is a session with its state snapshot, which only backends can read.
type SessionDetail struct {
	chat.Session
	StateSnapshot *domain.Object `json:"state_snapshot,omitzero" doc:"Only for backends, once one has stored it."`
}

// GetSession returns one of the user's sessions.
func (s *Sessions) GetSession(ctx context.Context, caller domain.RequestContext, id uuid.UUID) (SessionDetail, error) {
	return s.pipeline.RunQuery(ctx, getSessionQuery{sessionScope{s, caller, id}})
}

type getSessionQuery struct{ sessionScope }

func (q getSessionQuery) DeclareReads(p *pipeline.ReadPlan) {
	q.sessionScope.DeclareReads(p)
	if !p.IsUser() {
		q.snapshots.Prefetch(p, p.User, q.id)
	}
}

func (q getSessionQuery) Execute(tx *pipeline.Tx) (SessionDetail, error) {
	session, err := q.getVisibleSession(tx, q.id)
	if tx.IsUser() {
		return SessionDetail{Session: session}, err
	}
	snapshot, _ := q.snapshots.Get(tx, tx.User, q.id)
	return SessionDetail{Session: session, StateSnapshot: snapshot.StateSnapshot}, err
}

// ListSessions returns a page of the user's sessions, by last activity.
func (s *Sessions) ListSessions(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[chat.Session], error) {
	return s.pipeline.ListForUser(ctx, caller, page, s.store.ListSessions)
}
