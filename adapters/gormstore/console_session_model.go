package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/app"
)

type consoleSessionModel struct {
	TokenHash   []byte `gorm:"column:token_hash;primaryKey;type:bytea"`
	KeyHash     []byte `gorm:"column:key_hash;type:bytea"`
	IsRoot      bool   `gorm:"column:is_root;type:boolean"`
	ExpiresAtMs int64  `gorm:"column:expires_at_ms;type:bigint"`
}

func (consoleSessionModel) TableName() string { return "console_sessions" }

func newConsoleSessionModel(row app.ConsoleSession) consoleSessionModel {
	return consoleSessionModel{TokenHash: row.TokenHash[:], KeyHash: row.KeyHash[:], IsRoot: row.IsRoot, ExpiresAtMs: int64(row.ExpiresAtMs)}
}

func (m consoleSessionModel) toDomain() app.ConsoleSession {
	session := app.ConsoleSession{IsRoot: m.IsRoot, ExpiresAtMs: domain.Millis(m.ExpiresAtMs)}
	copy(session.TokenHash[:], m.TokenHash)
	copy(session.KeyHash[:], m.KeyHash)
	return session
}
