package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/chat"
)

type erasureModel struct {
	UserID    domain.UserID `gorm:"column:user_id;primaryKey;type:text"`
	SessionID uuid.UUID     `gorm:"column:session_id;type:uuid"`
	Seq       int64         `gorm:"column:seq;type:bigint"`
}

func (erasureModel) TableName() string { return "user_erasures" }

func newErasureModel(row chat.Erasure) erasureModel {
	return erasureModel{UserID: row.UserID, SessionID: row.SessionID, Seq: row.Seq}
}

func (m erasureModel) toDomain() chat.Erasure {
	return chat.Erasure{UserID: m.UserID, SessionID: m.SessionID, Seq: m.Seq}
}
