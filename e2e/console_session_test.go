package e2e

import (
	"crypto/sha256"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func (o consoleClient) getSessionCookie() *http.Cookie {
	o.t.Helper()
	address, err := url.Parse(o.url)
	require.NoError(o.t, err)
	cookies := o.http.Jar.Cookies(address)
	require.Len(o.t, cookies, 1)
	return cookies[0]
}

// copySession returns a client of s that sends a copy of o's cookie, even after o has signed out.
func (o consoleClient) copySession(s *instance) consoleClient {
	copied := s.newConsoleClient("")
	copied.header.Set("Cookie", o.getSessionCookie().String())
	return copied
}

func (o consoleClient) waitUntilSignedOut() {
	o.t.Helper()
	waitUntil(o.t, "the session to end", func() bool { return o.get("").status == http.StatusUnauthorized })
}

func TestSessionCookieIsOpaqueToken(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s, other := startInstance(t, store), startInstance(t, store)
		app := s.newApp("shop", nil)
		first, second := s.newConsoleClient(app.admin.credential), s.newConsoleClient(app.admin.credential)
		token := first.getSessionCookie().Value
		require.NotEqual(t, token, second.getSessionCookie().Value)
		require.Equal(t, http.StatusUnauthorized, client{t: t, url: s.url, credential: token}.get("/v1/admin/keys").status)
		s.newConsoleClient("").post("/sign-in", "key", token).requirePage(http.StatusUnauthorized)
		withKey := s.newConsoleClient("")
		withKey.header.Set("Cookie", first.getSessionCookie().Name+"="+app.admin.credential)
		withKey.get("").requirePage(http.StatusUnauthorized)

		tokenHash, rowCount := sha256.Sum256([]byte(token)), 0
		require.NoError(t, store.OpenSQL(t).QueryRowContext(t.Context(), "SELECT count(*) FROM console_sessions WHERE token_hash = $1", tokenHash[:]).Scan(&rowCount))
		require.Equal(t, 1, rowCount)

		copied := first.copySession(other)
		copied.get("/apps/shop/keys").requirePage(http.StatusOK)
		first.post("/sign-out").requirePage(http.StatusSeeOther)
		copied.waitUntilSignedOut()
		second.get("/apps/shop/keys").requirePage(http.StatusOK)

		key := app.admin.post("/v1/admin/keys", body{"name": "Support", "role": "viewer"}).requireOK()
		viewer := s.newConsoleClient(key.getString("key")).copySession(other)
		viewer.get("/apps/shop/keys").requirePage(http.StatusOK)
		app.admin.delete("/v1/admin/keys/" + key.getString("key_id")).requireOK()
		viewer.waitUntilSignedOut()
	})
}

func TestRootKeyRotationInvalidatesSessions(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		withoutRootKey := []string{"PERKWALLET_ROOT_KEY="}
		root := startInstance(t, store).newConsoleClient(rootKey)
		root.get("/apps").requirePage(http.StatusOK)
		root.copySession(startInstance(t, store, "PERKWALLET_ROOT_KEY="+rootKey+"2")).get("/apps").requirePage(http.StatusUnauthorized)

		replaceRootKey := func() string {
			output, err := newCommand(store, withoutRootKey, "key", "--root").Output()
			require.NoError(t, err)
			return strings.TrimSpace(string(output))
		}
		storedKey := replaceRootKey()
		s := startInstance(t, store, withoutRootKey...)
		root.copySession(s).get("/apps").requirePage(http.StatusUnauthorized)
		root = s.newConsoleClient(storedKey)
		root.get("/apps").requirePage(http.StatusOK)
		replaceRootKey()
		root.waitUntilSignedOut()
	})
}

func TestSessionsAreLimitedExpireAndArePruned(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s, db := startInstance(t, store), store.OpenSQL(t)
		key := s.newApp("shop", nil).admin.credential
		countSessions := func() (count int) {
			require.NoError(t, db.QueryRowContext(t.Context(), "SELECT count(*) FROM console_sessions").Scan(&count))
			return count
		}
		root, oldest := s.newConsoleClient(rootKey), s.newConsoleClient(key)
		for range 100 {
			s.newConsoleClient(key)
		}
		oldest.waitUntilSignedOut()
		root.get("/apps").requirePage(http.StatusOK)
		require.LessOrEqual(t, countSessions(), 101)
		waitUntil(t, "sign-ins to be rate limited", func() bool {
			return s.newConsoleClient("").post("/sign-in", "key", key).status == http.StatusTooManyRequests
		})

		_, err := db.ExecContext(t.Context(), "UPDATE console_sessions SET expires_at_ms = expires_at_ms - $1", 12*hour)
		require.NoError(t, err)
		root.waitUntilSignedOut()
		s.newConsoleClient(rootKey)
		require.Equal(t, 1, countSessions())
	})
}
