package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/inbox"
)

type systemMessageModel struct {
	UserID      domain.UserID `gorm:"column:user_id;primaryKey;type:text"`
	Seq         int64         `gorm:"column:seq;primaryKey;type:bigint"`
	MessageID   uuid.UUID     `gorm:"column:message_id;type:uuid"`
	Kind        string        `gorm:"column:kind;type:text"`
	RebateID    uuid.UUID     `gorm:"column:rebate_id;type:uuid"`
	CreatedAtMs domain.Millis `gorm:"column:created_at_ms;type:bigint"`
}

func (systemMessageModel) TableName() string { return "system_messages" }

func newSystemMessageModel(row inbox.Message) systemMessageModel {
	return systemMessageModel{
		UserID: row.UserID, Seq: row.Seq, MessageID: row.MessageID, Kind: row.Kind, RebateID: row.RebateID,
		CreatedAtMs: row.CreatedAtMs,
	}
}

func (m systemMessageModel) toDomain() inbox.Message {
	return inbox.Message{UserID: m.UserID, Seq: m.Seq, MessageID: m.MessageID, Kind: m.Kind, RebateID: m.RebateID, CreatedAtMs: m.CreatedAtMs}
}
