package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

const bySessionID = "WHERE app_code = $1 AND user_id = $2 AND id = $3"

var (
	sessions     = newTable(newSessionModel, sessionModel.toDomain, profiles)
	sessionByID  = newLookup[domain.RowKey[uuid.UUID]](sessions, bySessionID)
	sessionOrder = newDescendingOrder(func(s chat.Session) paging.Position {
		return paging.Position{Number: int64(s.LastActivityAt), ID: s.ID}
	}, "last_activity_at", "id")

	snapshotByID = newLookup[domain.RowKey[uuid.UUID]](newView(sessionSnapshotModel.toDomain), bySessionID)
)

// Sessions implements ports.SessionStore.
type Sessions struct{}

func (Sessions) LoadSessions(b ports.Batch, keys []domain.RowKey[uuid.UUID], found func(chat.Session)) {
	sessionByID.load(b, keys, found)
}

func (Sessions) SaveSessions(b ports.Batch, saved []chat.Session) { sessions.upsert(b, saved...) }

func (Sessions) ListSessions(b ports.Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[chat.Session]) {
	sessions.loadPage(b, sessions.newQueryWhere(b, "user_id = ? AND deleted_at IS NULL", string(user)), sessionOrder, page, into)
}

func (Sessions) LoadSnapshots(b ports.Batch, keys []domain.RowKey[uuid.UUID], found func(chat.Snapshot)) {
	snapshotByID.load(b, keys, found)
}

func (Sessions) SaveSnapshots(b ports.Batch, snapshots []chat.Snapshot) {
	for _, s := range snapshots {
		unwrapTx(b).queueExec(rankAfterRows, "UPDATE sessions SET state_snapshot = $4 "+bySessionID, string(s.UserID), s.ID.String(), (*string)(s.StateSnapshot))
	}
}
