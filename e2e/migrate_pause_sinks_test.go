package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestMigratePausesSinksOnlyWithTheFlag(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store, allowLoopback).newApp("fami", nil)
		alice, hook := app.newFundedUser("alice", 0), app.newReceiver(body{})
		runCommand(t, store, nil, "migrate")
		require.Equal(t, "active", app.getSink(hook.id).Get("status").Str)

		require.Contains(t, runCommand(t, store, nil, "migrate", "--pause-sinks"), "All sinks are paused.")
		alice.creditCoins(7).requireOK()
		app.runJob("deliver-events")
		require.Empty(t, hook.listAttemptIDs())
		require.JSONEq(t, `["paused",1]`, app.getSink(hook.id).Get("[status,lag]").Raw)
	})
}
