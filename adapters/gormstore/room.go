package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/room"
	"perkwallet/ports"
)

var (
	noticeHistories     = newTable(newNoticeHistoryModel, noticeHistoryModel.toDomain, profiles)
	noticeHistoryByUser = newLookup[domain.UserID](noticeHistories, "WHERE app_code = $1 AND user_id = $2")

	joinRecords         = newTable(newJoinRecordModel, joinRecordModel.toDomain, idempotencyRecords.table)
	joinRecordByCommand = newLookup[domain.RowKey[domain.CommandID]](joinRecords, "WHERE app_code = $1 AND user_id = $2 AND command_id = $3")
)

// NoticeHistories implements ports.NoticeHistoryStore.
type NoticeHistories struct{}

func (NoticeHistories) LoadNoticeHistories(b ports.Batch, users []domain.UserID, found func(room.NoticeHistory)) {
	noticeHistoryByUser.load(b, users, found)
}

func (NoticeHistories) SaveNoticeHistories(b ports.Batch, saved []room.NoticeHistory) {
	noticeHistories.upsert(b, saved...)
}

// JoinRecords implements ports.JoinRecordStore.
type JoinRecords struct{}

func (JoinRecords) LoadJoinRecords(b ports.Batch, joins []domain.RowKey[domain.CommandID], found func(room.JoinRecord)) {
	joinRecordByCommand.load(b, joins, found)
}

func (JoinRecords) SaveJoinRecords(b ports.Batch, saved []room.JoinRecord) {
	joinRecords.upsert(b, saved...)
}

func (JoinRecords) RemoveJoinRecords(b ports.Batch, users []domain.UserID) {
	for _, user := range users {
		unwrapTx(b).queueExec(rankAfterRows, "DELETE FROM room_entrants WHERE app_code = $1 AND user_id = $2", string(user))
	}
}
