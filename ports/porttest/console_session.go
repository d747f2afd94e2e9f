package porttest

import (
	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/ports"
)

// CheckConsoleSessions checks a ports.ConsoleSessionStore.
func CheckConsoleSessions(f Fixture, store ports.ConsoleSessionStore) {
	var sessions []app.ConsoleSession
	for i, key := range []string{"root", "admin", "admin", "admin"} {
		session := app.ConsoleSession{TokenHash: app.KeyHash{byte(i + 1)}, KeyHash: app.HashKey(key), IsRoot: key == "root", ExpiresAtMs: now + domain.Millis(i)}
		f.requireCommit(func(tx ports.Tx) { store.AddConsoleSession(tx, session, 2) })
		sessions = append(sessions, session)
	}
	loadAll := func() (found []app.ConsoleSession) {
		for _, session := range sessions {
			stored := readSnapshot(f.switchApp(), func(b ports.Batch, into *app.ConsoleSession) { store.LoadConsoleSession(b, session.TokenHash, into) })
			if stored != (app.ConsoleSession{}) {
				found = append(found, stored)
			}
		}
		return found
	}
	require.Equal(f, []app.ConsoleSession{sessions[0], sessions[2], sessions[3]}, loadAll())
	f.requireCommit(func(tx ports.Tx) { store.PruneConsoleSessions(tx, now) })
	require.Equal(f, sessions[2:], loadAll())
	f.requireCommit(func(tx ports.Tx) { store.DeleteConsoleSession(tx, sessions[2].TokenHash) })
	require.Equal(f, sessions[3:], loadAll())
}

// CheckSessionHashes checks that ports.Credentials lists the hashes of console sessions' tokens.
func CheckSessionHashes(f Fixture, store ports.ConsoleSessionStore, credentials ports.Credentials) {
	session := app.ConsoleSession{TokenHash: app.HashKey("token"), KeyHash: app.HashKey("key"), ExpiresAtMs: now}
	f.requireCommit(func(tx ports.Tx) { store.AddConsoleSession(tx, session, 1) })
	hashes, err := credentials.ListKeyHashes(f.Context())
	require.NoError(f, err)
	require.Contains(f, hashes, session.TokenHash)
}
