package gormstore

import (
	"gorm.io/gorm"

	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/ports"
)

// consoleSessions has no app_code, so its queries are unscoped and GORM writes its model directly.
var consoleSessions = newView(consoleSessionModel.toDomain)

// ConsoleSessions implements ports.ConsoleSessionStore.
type ConsoleSessions struct{}

func (ConsoleSessions) LoadConsoleSession(b ports.Batch, tokenHash app.KeyHash, into *app.ConsoleSession) {
	query := consoleSessions.newUnscopedQuery(b).Where("token_hash = ?", tokenHash[:])
	consoleSessions.find(b, query, func(session app.ConsoleSession) { *into = session })
}

func (ConsoleSessions) AddConsoleSession(b ports.Batch, session app.ConsoleSession, maxPerKey int) {
	deleteConsoleSessions(b, `key_hash = ? AND expires_at_ms <= (
		SELECT expires_at_ms FROM console_sessions WHERE key_hash = ? ORDER BY expires_at_ms DESC LIMIT 1 OFFSET ?)`,
		session.KeyHash[:], session.KeyHash[:], int64(maxPerKey-1))
	unwrapTx(b).queueGORM(consoleSessions.rank, func(db *gorm.DB) error { return db.Create(new(newConsoleSessionModel(session))).Error })
}

func (ConsoleSessions) DeleteConsoleSession(b ports.Batch, tokenHash app.KeyHash) {
	deleteConsoleSessions(b, "token_hash = ?", tokenHash[:])
}

func (ConsoleSessions) PruneConsoleSessions(b ports.Batch, now domain.Millis) {
	deleteConsoleSessions(b, "expires_at_ms > 0 AND expires_at_ms <= ?", int64(now))
}

func deleteConsoleSessions(b ports.Batch, condition string, args ...any) {
	unwrapTx(b).queueGORM(consoleSessions.rank, func(db *gorm.DB) error {
		return db.Where(condition, args...).Delete(&consoleSessionModel{}).Error
	})
}
