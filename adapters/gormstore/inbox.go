package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/inbox"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var (
	systemMessages     = newTable(newSystemMessageModel, systemMessageModel.toDomain)
	systemMessageOrder = newDescendingOrder(func(m inbox.Message) paging.Position { return paging.Position{Number: m.Seq} }, "seq")
)

// Inboxes implements ports.InboxStore.
type Inboxes struct{}

func (Inboxes) LoadInboxCursor(b ports.Batch, into *int64) {
	unwrapTx(b).queueQuery(0, "SELECT cursor_seq FROM system_message_cursors WHERE app_code = $1", scanInto(into))
}

func (Inboxes) MoveInboxCursor(b ports.Batch, from, to int64, moved *bool) {
	unwrapTx(b).queueQuery(systemMessages.rank, `INSERT INTO system_message_cursors (app_code, cursor_seq) VALUES ($1, $3)
		ON CONFLICT (app_code) DO UPDATE SET cursor_seq = $3 WHERE system_message_cursors.cursor_seq = $2
		RETURNING true`, scanInto(moved), from, to)
}

func (Inboxes) LoadAppsToProject(b ports.Batch, into *[]domain.AppCode) {
	lagging := eventCounters.newUnscopedQuery(b).
		Where("last_seq > coalesce((SELECT cursor_seq FROM system_message_cursors c WHERE c.app_code = event_counters.app_code), 0)")
	eventCounters.loadAll(b, lagging, into)
}

func (Inboxes) AddInboxMessages(b ports.Batch, added []inbox.Message) {
	systemMessages.insert(b, added...)
}

func (Inboxes) ListInboxMessages(b ports.Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[inbox.Message]) {
	systemMessages.loadPage(b, systemMessages.newQueryWhere(b, "user_id = ?", string(user)), systemMessageOrder, page, into)
}
