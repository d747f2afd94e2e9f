package conversation

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
)

// EditSession renames a session, changes its status or stores its snapshot.
func (s *Sessions) EditSession(ctx context.Context, caller domain.RequestContext, id uuid.UUID, patch SessionPatch) (SessionDetail, error) {
	if patch.StateSnapshot != nil && caller.IsUser() {
		return SessionDetail{}, domain.NewInvalidError("state_snapshot", "is for backends only")
	}
	return s.pipeline.Run(ctx, editSession{getSessionQuery{sessionScope{s, caller, id}}, patch})
}

type editSession struct {
	getSessionQuery
	patch SessionPatch
}

func (c editSession) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: c.caller, Bytes: len(domain.ValueOrZero(c.patch.StateSnapshot))}
}

func (c editSession) Decide(tx *pipeline.Tx) (SessionDetail, error) {
	session, err := c.getVisibleSession(tx, c.id)
	if err != nil {
		return SessionDetail{}, err
	}
	c.sessionTable.Put(tx, c.patch.applyTo(session, tx.Now))
	if c.patch.StateSnapshot != nil {
		c.snapshots.Put(tx, chat.Snapshot{UserID: tx.User, ID: c.id, StateSnapshot: c.patch.StateSnapshot})
	}
	return c.Execute(tx)
}
