package conversation

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// MessageQuery selects a session's messages.
type MessageQuery struct {
	SessionID uuid.UUID           `path:"id"`
	View      chat.VisibilityMask `query:"view" minimum:"1" maximum:"9007199254740991" doc:"For backends: only messages whose visibility_mask shares a bit with this. Users always get view 1."`
	Order     string              `query:"order" enum:"asc,desc" default:"asc"`
}

// ListMessages returns a page of a session's messages.
func (s *Sessions) ListMessages(ctx context.Context, caller domain.RequestContext, q MessageQuery, page paging.PageRequest) (paging.Page[chat.Message], error) {
	type scanResult struct {
		isVisible bool
		page      paging.Page[chat.Message]
	}
	key := domain.RowKey[uuid.UUID]{User: caller.User, Key: q.SessionID}
	filter := ports.MessageFilter{Session: key, View: chat.GetView(caller, q.View), NewestFirst: q.Order == "desc"}
	found, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: caller}, func(b ports.Batch, into *scanResult) {
		s.store.LoadSessions(b, []domain.RowKey[uuid.UUID]{key}, func(session chat.Session) { into.isVisible = session.CheckNotDeleted() == nil })
		s.messageStore.ListMessages(b, filter, page, &into.page)
	})
	if err == nil && !found.isVisible {
		return paging.Page[chat.Message]{}, chat.ErrSessionNotFound
	}
	return found.page, err
}
