package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/chat"
)

type sessionModel struct {
	UserID         domain.UserID  `gorm:"column:user_id;primaryKey;type:text"`
	ID             uuid.UUID      `gorm:"column:id;primaryKey;type:uuid"`
	SessionType    string         `gorm:"column:session_type;type:text"`
	Title          *string        `gorm:"column:title;type:text"`
	Status         chat.Status    `gorm:"column:status;type:text"`
	MessageCount   int64          `gorm:"column:message_count;type:bigint"`
	TotalTokens    int64          `gorm:"column:total_tokens;type:bigint"`
	TotalCost      chat.Cost      `gorm:"column:total_cost;type:numeric"`
	LastActivityAt domain.Millis  `gorm:"column:last_activity_at;type:timestamptz"`
	CreatedAt      domain.Millis  `gorm:"column:created_at;type:timestamptz"`
	UpdatedAt      domain.Millis  `gorm:"column:updated_at;type:timestamptz"`
	DeletedAt      *domain.Millis `gorm:"column:deleted_at;type:timestamptz"`
}

func (sessionModel) TableName() string { return "sessions" }

func newSessionModel(row chat.Session) sessionModel { return sessionModel(row) }

func (m sessionModel) toDomain() chat.Session { return chat.Session(m) }

// sessionSnapshotModel is the part of a session that sessionModel omits, because it can be large.
type sessionSnapshotModel struct {
	UserID        domain.UserID  `gorm:"column:user_id;type:text"`
	ID            uuid.UUID      `gorm:"column:id;type:uuid"`
	StateSnapshot *domain.Object `gorm:"column:state_snapshot;type:jsonb"`
}

func (sessionSnapshotModel) TableName() string { return "sessions" }

func (m sessionSnapshotModel) toDomain() chat.Snapshot { return chat.Snapshot(m) }
