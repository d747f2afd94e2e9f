package e2e

import (
	"context"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// lockReleaseTimeout is twice the documented 15 seconds, for slow machines.
const lockReleaseTimeout = 30 * time.Second

func TestLostHostDuringCommitReleasesItsLocks(t *testing.T) {
	runDirectAndPooled(t, func(t *testing.T, store, route testenv.Store) {
		app := startInstance(t, store, formatDatabaseURLEnv(route)).newApp("app", nil)
		relay := testenv.StartStallingRelay(t, parseStoreURL(t, route).Host)
		lostURL := replaceStoreHost(t, store, relay.Address).URL + "&default_query_exec_mode=exec"
		lostInstance := startInstance(t, store, "PERKWALLET_DATABASE_URL="+lostURL)
		alice, bob := app.newFundedUser("alice", 100), app.newFundedUser("bob", 100)

		// The event's type is a parameter of the statement that follows the counter's update.
		relay.StallAt("WalletBalanceChanged")
		lostResponse := make(chan apiResponse, 1)
		go func() { lostResponse <- app.withInstance(lostInstance).newUser("alice").debitCoins(1) }()
		require.Eventually(t, relay.IsStalled, time.Minute, 10*time.Millisecond)
		defer relay.Resume()
		require.Eventually(t, func() bool { return bob.debitCoins(1).getCode() == "OK" }, lockReleaseTimeout, 100*time.Millisecond)
		require.Equal(t, "UNAVAILABLE", (<-lostResponse).getCode())
		alice.debitCoins(100).requireOK()
	})
}

func TestLostHostDuringMigrationIsReportedAndRecoveredFrom(t *testing.T) {
	t.Parallel()
	store := testenv.Store{URL: testenv.NewPostgresStore(t).URL}
	relay := testenv.StartStallingRelay(t, parseStoreURL(t, store).Host)
	relay.StallAt("CREATE TABLE user_points")
	lost := newCommand(replaceStoreHost(t, store, relay.Address), nil, "migrate")
	require.NoError(t, lost.Start())
	defer func() { _, _ = lost.Process.Kill(), lost.Wait() }()
	require.Eventually(t, relay.IsStalled, time.Minute, 10*time.Millisecond)

	next := newCommand(store, nil, "migrate")
	timer := time.AfterFunc(2*lockReleaseTimeout, func() { _ = next.Process.Kill() })
	defer timer.Stop()
	output, err := next.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "another instance holds the migration lock")
}

func TestUnresponsiveDatabaseTimesOutRequests(t *testing.T) {
	t.Parallel()
	store := testenv.Store{URL: testenv.NewPostgresStore(t).URL}
	relay := testenv.StartStallingRelay(t, parseStoreURL(t, store).Host)
	app := startInstance(t, store, formatDatabaseURLEnv(replaceStoreHost(t, store, relay.Address))).newApp("app", nil)
	alice := app.newFundedUser("alice", 100)
	relay.Stall()
	defer relay.Resume()
	// The limit is twice the documented 5 seconds, for slow machines.
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	require.Equal(t, map[string]int{"UNAVAILABLE": 3}, countByCode(runConcurrently(3, func(i int) apiResponse {
		if i == 0 {
			return app.backend.doWithContext(ctx, http.MethodPost, alice.path+"/coins/debits", body{"command_id": "c", "amount": 1, "reason": "gift"})
		}
		return app.admin.doWithContext(ctx, http.MethodGet, []string{"", alice.path + "/coins", "/v1/admin/costs"}[i], nil)
	})))
	relay.Resume()
	require.Eventually(t, func() bool { return alice.debitCoins(1).getCode() == "OK" }, time.Minute, 100*time.Millisecond)
}

func TestReadOnlyServerIsSkippedAndNeverReady(t *testing.T) {
	t.Parallel()
	readOnlyServer, readOnly := startDedicatedPostgres(t, "")
	_, primary := startDedicatedPostgres(t, "")
	onReadOnly := startInstance(t, readOnly)
	onReadOnly.root.get("/readyz").requireOK()
	executeOnStore(t, readOnly, "ALTER SYSTEM SET default_transaction_read_only = on")
	require.NoError(t, readOnlyServer.Crash())
	require.NoError(t, readOnlyServer.Start())
	require.Eventually(t, func() bool { return onReadOnly.root.get("/v1/admin/apps").getCode() == "OK" }, time.Minute, 50*time.Millisecond)
	require.Eventually(t, func() bool { return onReadOnly.root.get("/readyz").getCode() == "UNAVAILABLE" }, 5*time.Second, 50*time.Millisecond)

	bothHosts := replaceStoreHost(t, primary, parseStoreURL(t, readOnly).Host+","+parseStoreURL(t, primary).Host)
	s := startInstance(t, primary, formatDatabaseURLEnv(bothHosts))
	s.newApp("app", nil).newFundedUser("alice", 1)
	s.root.get("/readyz").requireOK()
}

func TestIdleConnectionsAreClosed(t *testing.T) {
	t.Parallel()
	store := testenv.Store{URL: testenv.NewPostgresStore(t).URL}
	startInstance(t, store, "PGAPPNAME=idle").newApp("app", nil).newFundedUser("alice", 1)
	db := store.OpenSQL(t)
	require.Eventually(t, func() bool {
		var count int
		return db.QueryRowContext(t.Context(), `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
			AND application_name = 'idle' AND query NOT LIKE '%pg_stat_activity%'`).Scan(&count) == nil && count == 0
	}, 40*time.Second, 500*time.Millisecond)
}

// The count of index entries read is a proxy for CPU time, which is too noisy to assert on.
func TestOpenSnapshotDoesNotSlowTheEventCounter(t *testing.T) {
	t.Parallel()
	const commitCount, retainedVersions = 20, 3000
	store := testenv.Store{URL: testenv.NewPostgresStore(t).URL}
	first := startInstance(t, store, "PGAPPNAME=service")
	app := first.newApp("app", nil)
	first.stop()
	snapshot, err := store.OpenSQL(t).BeginTx(t.Context(), nil)
	require.NoError(t, err)
	defer func() { _ = snapshot.Rollback() }()
	_, err = snapshot.ExecContext(t.Context(), "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM apps")
	require.NoError(t, err)
	executeOnStore(t, store, `DO $$ BEGIN FOR i IN 1..`+strconv.Itoa(retainedVersions)+` LOOP
		UPDATE event_counters SET last_seq = last_seq + 1, pruned_seq = pruned_seq + 1; END LOOP; END $$; SELECT pg_stat_force_next_flush()`)
	db := store.OpenSQL(t)
	readEntryCount := func() (count int) {
		// A backend reports its statistics when it exits.
		require.Eventually(t, func() bool {
			return db.QueryRowContext(t.Context(), `SELECT count(*) FROM pg_stat_activity
				WHERE datname = current_database() AND application_name = 'service'`).Scan(&count) == nil && count == 0
		}, time.Minute, 20*time.Millisecond)
		require.NoError(t, db.QueryRowContext(t.Context(), "SELECT idx_tup_read FROM pg_stat_user_indexes WHERE indexrelname = 'event_counters_pkey'").Scan(&count))
		return count
	}

	before := readEntryCount()
	second := startInstance(t, store, "PGAPPNAME=service")
	alice := app.withInstance(second).newFundedUser("alice", commitCount)
	for range commitCount {
		alice.debitCoins(1).requireOK()
	}
	second.stop()
	entryCount := readEntryCount() - before
	require.Positive(t, entryCount)
	require.Less(t, entryCount, 10*commitCount)
}
