package gormstore

import (
	"perkwallet/domain"
	"perkwallet/ports"
)

type idempotencyRecordModel struct {
	Namespace   ports.IdempotencyNamespace `gorm:"column:space;primaryKey;type:text"`
	OwnerID     domain.UserID              `gorm:"column:owner_id;primaryKey;type:text"`
	CommandID   domain.CommandID           `gorm:"column:command_id;primaryKey;type:text"`
	Fingerprint []byte                     `gorm:"column:fingerprint;type:bytea"`
	Reply       domain.JSON                `gorm:"column:reply;type:text"`
	ExpiresAtMs *domain.Millis             `gorm:"column:expires_at_ms;type:bigint"`
}

func (idempotencyRecordModel) TableName() string { return "command_receipts" }

func newIdempotencyRecordModel(row ports.IdempotencyRecord) idempotencyRecordModel {
	return idempotencyRecordModel{
		Namespace: row.Space, OwnerID: row.OwnerID, CommandID: row.CommandID, Fingerprint: row.Fingerprint, Reply: row.Reply,
		ExpiresAtMs: row.ExpiresAtMs,
	}
}

func (m idempotencyRecordModel) toDomain() ports.IdempotencyRecord {
	return ports.IdempotencyRecord{
		Space: m.Namespace, OwnerID: m.OwnerID, CommandID: m.CommandID, Fingerprint: m.Fingerprint, Reply: m.Reply,
		ExpiresAtMs: m.ExpiresAtMs,
	}
}
