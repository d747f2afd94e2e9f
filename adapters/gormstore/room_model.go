package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/room"
)

type noticeHistoryModel struct {
	UserID   domain.UserID   `gorm:"column:user_id;primaryKey;type:text"`
	SentAtMs []domain.Millis `gorm:"column:sent_at_ms;type:jsonb;serializer:jsonv2"`
}

func (noticeHistoryModel) TableName() string { return "user_online_notices" }

func newNoticeHistoryModel(row room.NoticeHistory) noticeHistoryModel { return noticeHistoryModel(row) }

func (m noticeHistoryModel) toDomain() room.NoticeHistory { return room.NoticeHistory(m) }

type joinRecordModel struct {
	UserID    domain.UserID    `gorm:"column:user_id;primaryKey;type:text"`
	CommandID domain.CommandID `gorm:"column:command_id;primaryKey;type:text"`
	Username  string           `gorm:"column:username;type:text"`
	AvatarURL *string          `gorm:"column:avatar_url;type:text"`
}

func (joinRecordModel) TableName() string { return "room_entrants" }

func newJoinRecordModel(row room.JoinRecord) joinRecordModel { return joinRecordModel(row) }

func (m joinRecordModel) toDomain() room.JoinRecord { return room.JoinRecord(m) }
