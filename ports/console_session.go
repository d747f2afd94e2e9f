package ports

import (
	"perkwallet/domain"
	"perkwallet/domain/app"
)

// ConsoleSessionStore persists console sessions. They belong to no app, so the batch's app is ignored.
type ConsoleSessionStore interface {
	// LoadConsoleSession leaves into unchanged if no session has tokenHash. It also returns an expired session.
	LoadConsoleSession(b Batch, tokenHash app.KeyHash, into *app.ConsoleSession)
	// AddConsoleSession first deletes the oldest sessions of session.KeyHash, so that at most maxPerKey remain with the new one.
	AddConsoleSession(b Batch, session app.ConsoleSession, maxPerKey int)
	DeleteConsoleSession(b Batch, tokenHash app.KeyHash)
	// PruneConsoleSessions deletes the sessions with ExpiresAtMs <= now.
	PruneConsoleSessions(b Batch, now domain.Millis)
}
