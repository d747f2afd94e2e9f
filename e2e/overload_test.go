package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// sendRaw opens a connection and writes part of a request to it.
func (s *instance) sendRaw(format string, args ...any) net.Conn {
	s.t.Helper()
	conn, err := (&net.Dialer{}).DialContext(s.t.Context(), "tcp", strings.TrimPrefix(s.url, "http://"))
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, format, args...)
	require.NoError(s.t, err)
	return conn
}

func TestUnfinishedBodiesAreBounded(t *testing.T) {
	t.Parallel()
	s := startInstance(t, testenv.NewSQLiteStore(t))
	app := s.newApp("app", nil)
	alice, bob, carol := app.newFundedUser("alice", 10), app.newFundedUser("bob", 0), s.newApp("other", nil).newFundedUser("carol", 0)
	padding := strings.Repeat(" ", 500_000)
	createSession := func(u user) apiResponse { return u.post("/api/v1/sessions", padding+"{}") }
	var stalled []net.Conn
	stallUpload := func() {
		conn := s.sendRaw("POST /api/v1/sessions HTTP/1.1\r\nHost: test\r\nX-App-Code: app\r\nAuthorization: Bearer %s\r\nContent-Length: 1048576\r\n\r\n[", alice.credential)
		_, _ = conn.Write([]byte(strings.Repeat(",", 900_000))) // The server closes an upload that exceeds alice's share.
		stalled = append(stalled, conn)
	}
	for createSession(alice).status == http.StatusOK {
		require.Less(t, len(stalled), 100, "alice's uploads have no limit")
		stallUpload()
	}
	createSession(bob).requireOK()
	createSession(carol).requireOK()
	app.backend.post(alice.path+"/coins/debits", padding+`{"command_id":"c","amount":1,"reason":"r"}`).requireOK()
	alice.post("/api/v1/sessions", body{}).requireOK()
	for _, conn := range stalled {
		require.NoError(t, conn.Close())
	}
	waitUntil(t, "alice's share is released", func() bool { return createSession(alice).status == http.StatusOK })

	app.backend.post(alice.path+"/coins/debits", "["+strings.Repeat("0,", 500_000)+"0]").requireInvalidArgument("keys and values")
	for _, headers := range []string{strings.Repeat("x", 40<<10), strings.Repeat("x\r\nCookie: ", 501)} {
		status, err := bufio.NewReader(s.sendRaw("GET /healthz HTTP/1.1\r\nCookie: %s", headers)).ReadString('\n')
		require.NoError(t, err)
		require.Contains(t, status, "431")
	}
}

func TestLoadIsShedAboveCapacity(t *testing.T) {
	t.Parallel()
	store := testenv.NewSQLiteStore(t)
	app := startInstance(t, store).newApp("app", nil)
	alice := app.newFundedUser("alice", 10_000)
	externalSession, err := store.OpenSQL(t).Conn(t.Context())
	require.NoError(t, err)
	_, err = externalSession.ExecContext(t.Context(), "BEGIN IMMEDIATE")
	require.NoError(t, err)

	var release sync.Once
	counts := countByCode(runConcurrently(2200, func(int) apiResponse {
		r := alice.debitCoins(1)
		release.Do(func() { _, err = externalSession.ExecContext(t.Context(), "ROLLBACK") })
		return r
	}))
	require.NoError(t, errors.Join(err, externalSession.Close()))
	require.Positive(t, counts["UNAVAILABLE"])
	require.Equal(t, 2200, counts["OK"]+counts["UNAVAILABLE"])
	require.EqualValues(t, 10_000-counts["OK"], alice.getCoinBalance(), "shed requests are not executed")
}
