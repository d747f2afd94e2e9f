package gormstore

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestMigrationStatementIsCancelledAfterItsClientDisconnects(t *testing.T) {
	t.Parallel()
	store := testenv.NewPostgresStore(t)
	conn, err := pgx.Connect(t.Context(), store.URL)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), "BEGIN; "+cancelOnLostClientSQL)
	require.NoError(t, err)
	// pgx would send a cancel request on closing, which a lost host cannot.
	hijacked, err := conn.PgConn().Hijack()
	require.NoError(t, err)
	hijacked.Frontend.Send(&pgproto3.Query{String: "SELECT pg_sleep(60)"})
	require.NoError(t, hijacked.Frontend.Flush())
	observer := store.OpenSQL(t)
	waitForActiveCount := func(expected int) {
		require.Eventually(t, func() bool {
			var count int
			err := observer.QueryRowContext(t.Context(), "SELECT count(*) FROM pg_stat_activity WHERE pid = $1 AND wait_event = 'PgSleep'", int64(hijacked.PID)).Scan(&count)
			return err == nil && count == expected
		}, 15*time.Second, 50*time.Millisecond)
	}
	waitForActiveCount(1)
	require.NoError(t, hijacked.Conn.Close())
	waitForActiveCount(0)
}
