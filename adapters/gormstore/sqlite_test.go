package gormstore

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Killing a process cannot show this, since the system keeps what it wrote. Only a power cut would.
func TestSQLiteSyncsItsLogAtEveryCommit(t *testing.T) {
	t.Parallel()
	db, err := Open(t.Context(), Options{URL: "sqlite:" + filepath.Join(t.TempDir(), "perkwallet.db"), PoolSize: 1})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	const full = 2
	for _, c := range db.dialect.(*sqliteDialect).conns {
		var synchronous int
		require.NoError(t, c.conn.QueryRowContext(t.Context(), "PRAGMA synchronous").Scan(&synchronous))
		require.Equal(t, full, synchronous)
		for _, pragma := range []string{"fullfsync", "checkpoint_fullfsync"} {
			var enabled bool
			require.NoError(t, c.conn.QueryRowContext(t.Context(), "PRAGMA "+pragma).Scan(&enabled))
			require.True(t, enabled, pragma)
		}
	}
}
