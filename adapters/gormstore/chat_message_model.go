package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/chat"
)

type messageModel struct {
	UserID         domain.UserID       `gorm:"column:user_id;primaryKey;type:text"`
	SessionID      uuid.UUID           `gorm:"column:session_id;primaryKey;type:uuid"`
	ID             uuid.UUID           `gorm:"column:id;type:uuid"`
	Seq            int64               `gorm:"column:seq;primaryKey;type:bigint"`
	Role           chat.Role           `gorm:"column:role;type:text"`
	Content        string              `gorm:"column:content;type:text"`
	ContentParts   *chat.ContentParts  `gorm:"column:content_parts;type:text"`
	ModelCode      *string             `gorm:"column:model_code;type:text"`
	ToolName       *string             `gorm:"column:tool_name;type:text"`
	InputTokens    int64               `gorm:"column:input_tokens;type:bigint"`
	OutputTokens   int64               `gorm:"column:output_tokens;type:bigint"`
	Cost           chat.Cost           `gorm:"column:cost;type:numeric"`
	LatencyMs      *int64              `gorm:"column:latency_ms;type:bigint"`
	VisibilityMask chat.VisibilityMask `gorm:"column:visibility_mask;type:bigint"`
	Metadata       domain.Object       `gorm:"column:metadata;type:jsonb"`
	CreatedAt      domain.Millis       `gorm:"column:created_at;type:timestamptz"`
	SessionTitle   *string             `gorm:"column:session_title;type:text"`
	PointsCharged  domain.Amount       `gorm:"column:points_charged;type:bigint"`
	PointsRefunded domain.Amount       `gorm:"column:points_refunded;type:bigint"`
	UpdatedAt      domain.Millis       `gorm:"column:updated_at;type:timestamptz"`
	DeletedAt      *domain.Millis      `gorm:"column:deleted_at;type:timestamptz"`
}

func (messageModel) TableName() string { return "messages" }

func newMessageModel(row chat.Message) messageModel {
	return messageModel{
		UserID: row.UserID, SessionID: row.SessionID, ID: row.ID, Seq: row.Seq, Role: row.Role, Content: row.Content,
		ContentParts: row.ContentParts, ModelCode: row.ModelCode, ToolName: row.ToolName, InputTokens: row.InputTokens,
		OutputTokens: row.OutputTokens, Cost: row.Cost, LatencyMs: row.LatencyMs, VisibilityMask: row.VisibilityMask,
		Metadata: row.Metadata, CreatedAt: row.CreatedAt, SessionTitle: row.SessionTitle, PointsCharged: row.PointsCharged,
		PointsRefunded: row.PointsRefunded, UpdatedAt: row.UpdatedAt, DeletedAt: row.DeletedAt,
	}
}

func (m messageModel) toDomain() chat.Message {
	return chat.Message{
		UserID: m.UserID, SessionID: m.SessionID, ID: m.ID, Seq: m.Seq, Role: m.Role, Content: m.Content,
		ContentParts: m.ContentParts, ModelCode: m.ModelCode, ToolName: m.ToolName, InputTokens: m.InputTokens,
		OutputTokens: m.OutputTokens, Cost: m.Cost, LatencyMs: m.LatencyMs, VisibilityMask: m.VisibilityMask,
		Metadata: m.Metadata, CreatedAt: m.CreatedAt, SessionTitle: m.SessionTitle, PointsCharged: m.PointsCharged,
		PointsRefunded: m.PointsRefunded, UpdatedAt: m.UpdatedAt, DeletedAt: m.DeletedAt,
	}
}
