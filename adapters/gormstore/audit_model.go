package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/audit"
)

type auditRecordModel struct {
	ID           uuid.UUID     `gorm:"column:id;primaryKey;type:uuid"`
	OperatorID   string        `gorm:"column:operator_id;type:text"`
	OperatorRole domain.Role   `gorm:"column:operator_role;type:text"`
	Action       string        `gorm:"column:action;type:text"`
	Target       string        `gorm:"column:target;type:text"`
	Before       domain.JSON   `gorm:"column:before_json;type:text"`
	After        domain.JSON   `gorm:"column:after_json;type:text"`
	RequestID    string        `gorm:"column:request_id;type:text"`
	CreatedAtMs  domain.Millis `gorm:"column:created_at_ms;type:bigint"`
}

func (auditRecordModel) TableName() string { return "audit_log" }

func newAuditRecordModel(row audit.Record) auditRecordModel { return auditRecordModel(row) }

func (m auditRecordModel) toDomain() audit.Record { return audit.Record(m) }
