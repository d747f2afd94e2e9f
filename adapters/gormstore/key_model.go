package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/app"
)

type apiKeyModel struct {
	KeyID       uuid.UUID      `gorm:"column:key_id;primaryKey;type:uuid"`
	Name        string         `gorm:"column:name;type:text"`
	Role        domain.Role    `gorm:"column:role;type:text"`
	KeyHash     []byte         `gorm:"column:key_hash;type:bytea"`
	CreatedAtMs domain.Millis  `gorm:"column:created_at_ms;type:bigint"`
	RevokedAtMs *domain.Millis `gorm:"column:revoked_at_ms;type:bigint"`
}

func (apiKeyModel) TableName() string { return "api_keys" }

func newAPIKeyModel(row app.Key) apiKeyModel {
	return apiKeyModel{
		KeyID: row.KeyID, Name: row.Name, Role: row.Role, KeyHash: row.KeyHash, CreatedAtMs: row.CreatedAtMs,
		RevokedAtMs: row.RevokedAtMs,
	}
}

func (m apiKeyModel) toDomain() app.Key {
	return app.Key{KeyID: m.KeyID, Name: m.Name, Role: m.Role, KeyHash: m.KeyHash, CreatedAtMs: m.CreatedAtMs, RevokedAtMs: m.RevokedAtMs}
}

// appKeyModel is an API key with its app, for a query that does not know the app yet.
type appKeyModel struct {
	AppCode domain.AppCode `gorm:"column:app_code;type:text"`
	Key     apiKeyModel    `gorm:"embedded"`
}

// rootKeyModel is the one row of root_keys.
type rootKeyModel struct {
	ID      int    `gorm:"column:id;primaryKey;autoIncrement:false;type:bigint"`
	KeyHash []byte `gorm:"column:key_hash;type:bytea"`
}

func (rootKeyModel) TableName() string { return "root_keys" }
