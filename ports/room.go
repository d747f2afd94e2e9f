package ports

import (
	"perkwallet/domain"
	"perkwallet/domain/room"
)

// NoticeHistoryStore persists the times of users' latest online notices.
type NoticeHistoryStore interface {
	LoadNoticeHistories(b Batch, users []domain.UserID, found func(room.NoticeHistory))
	SaveNoticeHistories(b Batch, histories []room.NoticeHistory)
}

// JoinRecordStore persists the profile fields that each join's reply contained. Each record is saved with its join's idempotency record, in
// NamespaceBackend, and is deleted when that is pruned.
type JoinRecordStore interface {
	LoadJoinRecords(b Batch, joins []domain.RowKey[domain.CommandID], found func(room.JoinRecord))
	SaveJoinRecords(b Batch, records []room.JoinRecord)
	RemoveJoinRecords(b Batch, users []domain.UserID)
}
