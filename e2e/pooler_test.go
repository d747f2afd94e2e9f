package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestPoolerRequiresNoURLParameter(t *testing.T) {
	t.Parallel()
	store := testenv.NewPostgresStore(t)
	pooled := startPoolerFor(t, store)
	alice := startInstance(t, store, formatDatabaseURLEnv(pooled)).newApp("app", nil).newFundedUser("alice", 50)
	require.Equal(t, map[string]int{"OK": 50}, countByCode(runConcurrently(50, func(int) apiResponse { return alice.debitCoins(1) })))

	// From 1.24, PgBouncer supports prepared statements by default.
	pooled.URL += "&default_query_exec_mode=cache_statement"
	if output, err := newCommand(pooled, nil, "migrate").CombinedOutput(); err != nil {
		require.Contains(t, string(output), "default_query_exec_mode=exec")
	}
}
