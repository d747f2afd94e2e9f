package tenant_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/application/tenant"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/ports"
)

const rootKey = "configured-root-key"

var errConnectionLost = errors.New("connection lost")

type fixture struct {
	*applicationtest.Fixture
	t        *testing.T
	keys     *pipelinetest.Table[app.Key]
	sessions *pipelinetest.Table[app.ConsoleSession]
	// lookupCount counts the queries for one key or one session.
	lookupCount atomic.Int64
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, Fixture: applicationtest.New(t, func(s *applicationtest.Settings) {
		s.AccessPolicy = tenant.AccessPolicy{RootKey: rootKey, UserWritesPerSecond: 5}
	})}
	f.setRetryAfter(0)
	f.stubKeyStores()
	f.stubSessionStore()
	return f
}

// setRetryAfter sets the rate limiter's result. 0 allows every request.
func (f *fixture) setRetryAfter(retryAfter time.Duration) {
	f.Stub(f.Mocks.RateLimiter.EXPECT().Take, func(context.Context, string, ports.Rate) time.Duration { return retryAfter })
}

func (f *fixture) stubKeyStores() {
	f.keys = pipelinetest.NewTable(f.Harness, func(key app.Key) any { return key.KeyID })
	f.Stub(f.Mocks.KeyStore.EXPECT().SaveKey, f.keys.SaveRow)
	f.Stub(f.Mocks.KeyStore.EXPECT().LoadKey, func(b ports.Batch, id uuid.UUID, into *app.Key) {
		f.keys.Read(b, func([]app.Key) { *into = f.keys.Get(id) })
	})
	f.Stub(f.Mocks.Credentials.EXPECT().FindKey, func(_ context.Context, hash app.KeyHash) (app.Key, error) {
		f.lookupCount.Add(1)
		for _, key := range f.keys.GetRows() {
			if app.KeyHash(key.KeyHash) == hash && key.RevokedAtMs == nil {
				key.App = applicationtest.App
				return key, nil
			}
		}
		return app.Key{}, app.ErrKeyNotFound
	})
	f.Stub(f.Mocks.Credentials.EXPECT().ListKeyHashes, func(context.Context) (hashes []app.KeyHash, _ error) {
		for _, key := range f.keys.GetRows() {
			hashes = append(hashes, app.KeyHash(key.KeyHash))
		}
		for _, session := range f.sessions.GetRows() {
			hashes = append(hashes, session.TokenHash)
		}
		return hashes, nil
	})
}

func (f *fixture) stubSessionStore() {
	f.sessions = pipelinetest.NewTable(f.Harness, func(s app.ConsoleSession) any { return s.TokenHash })
	store := f.Mocks.ConsoleSessionStore.EXPECT()
	f.Stub(store.AddConsoleSession, func(b ports.Batch, session app.ConsoleSession, _ int) { f.sessions.SaveRow(b, session) })
	f.Stub(store.LoadConsoleSession, func(b ports.Batch, tokenHash app.KeyHash, into *app.ConsoleSession) {
		f.lookupCount.Add(1)
		f.sessions.Read(b, func([]app.ConsoleSession) { *into = f.sessions.Get(tokenHash) })
	})
	f.Stub(store.DeleteConsoleSession, func(b ports.Batch, tokenHash app.KeyHash) {
		f.sessions.Delete(b, func(s app.ConsoleSession) bool { return s.TokenHash == tokenHash })
	})
	f.Stub(store.PruneConsoleSessions, func(b ports.Batch, now domain.Millis) {
		f.sessions.Delete(b, func(s app.ConsoleSession) bool { return s.ExpiresAtMs <= now })
	})
}

func (f *fixture) issueKey(role domain.Role) tenant.IssuedKey {
	f.t.Helper()
	key, err := f.Keys.IssueKey(f.t.Context(), applicationtest.Admin, tenant.KeyRequest{Name: "key", Role: role})
	require.NoError(f.t, err)
	return key
}

func (f *fixture) revokeKey(key tenant.IssuedKey) {
	f.t.Helper()
	_, err := f.Keys.RevokeKey(f.t.Context(), applicationtest.Admin, key.KeyID)
	require.NoError(f.t, err)
}

func (f *fixture) createSession(key string) (token string) {
	f.t.Helper()
	token, err := f.ConsoleSessions.SignIn(f.t.Context(), key)
	require.NoError(f.t, err)
	return token
}
