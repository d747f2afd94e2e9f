package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestConflictingTablesRequireSchemaSetting(t *testing.T) {
	runDirectAndPooled(t, func(t *testing.T, store, route testenv.Store) {
		const countPublicObjects = `SELECT (SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace)
			+ (SELECT count(*) FROM pg_proc WHERE pronamespace = 'public'::regnamespace)`
		executeOnStore(t, store, "CREATE TABLE messages (id int)")
		for _, expectedCount := range []string{"1", "2"} {
			output, err := newCommand(route, nil, "migrate").CombinedOutput()
			require.Error(t, err)
			require.Contains(t, string(output), "PERKWALLET_DATABASE_SCHEMA")
			require.Equal(t, expectedCount, queryText(t, store, countPublicObjects))
			executeOnStore(t, store, "CREATE TABLE IF NOT EXISTS profiles (id int)")
		}

		env := []string{"PERKWALLET_DATABASE_SCHEMA=wallet", formatDatabaseURLEnv(route)}
		inSchema := testenv.Store{URL: store.URL + "&search_path=wallet"}
		history := createUserHistory(startInstance(t, inSchema, env...))
		require.Contains(t, runCommand(t, store, env, "reconcile"), "0 problems")
		require.Contains(t, runCommand(t, store, append(env, "PERKWALLET_ROOT_KEY="), "key", "--root"), "pwr_")
		reader := newRole(t, store, "CALL wallet.perkwallet_grant_reads('{role}')")
		require.Equal(t, "true", queryText(t, store, "SELECT has_column_privilege('"+reader+"', 'wallet.profiles', 'username', 'SELECT')"))

		file := testenv.NewSQLiteStore(t)
		runCommand(t, store, env, "copy", "--from", route.URL, "--to", file.URL)
		require.Contains(t, runCommand(t, store, nil, "copy", "--from", file.URL, "--to", route.URL, "--to-schema", "second"), "2 accounts checked, 0 problems")
		history.requireEquivalentCopy(file)
		require.Equal(t, "2", queryText(t, store, countPublicObjects))
	})
}

func TestUnrelatedGooseTableIsIgnored(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		executeOnStore(t, store, "CREATE TABLE goose_db_version (id integer, version_id bigint, is_applied boolean)",
			"INSERT INTO goose_db_version VALUES (1, 0, true), (2, 5, true)")
		startInstance(t, store).newApp("app", nil).newFundedUser("alice", 1)
		require.Equal(t, "2", queryText(t, store, "SELECT count(*) FROM goose_db_version"))
	})
}

func TestLibpqParametersAreAppliedOrRejected(t *testing.T) {
	t.Parallel()
	store := testenv.NewPostgresStore(t)
	runCommand(t, testenv.Store{URL: store.URL + "&keepalives=1&keepalives_idle=30&gssencmode=disable&load_balance_hosts=random"}, nil, "migrate")
	for parameter, expected := range map[string]string{
		"gssencmode=require": "gssencmode=require is not supported", "keepalives_idle=x": "keepalives_idle must be", "pgbouncer=true": "URL parameter.*pgbouncer",
	} {
		output, err := newCommand(testenv.Store{URL: store.URL + "&" + parameter}, nil, "migrate").CombinedOutput()
		require.Error(t, err)
		require.Regexp(t, expected, string(output))
	}
}

func TestDumpThroughAPoolerAndRestoreUnderDefaultGrants(t *testing.T) {
	t.Parallel()
	source, target := testenv.NewPostgresStore(t), testenv.NewPostgresStore(t)
	pooled := startPoolerFor(t, source)
	history := createUserHistory(startInstance(t, source, formatDatabaseURLEnv(pooled)))
	reader := newRole(t, source, "CALL perkwallet_grant_reads('{role}')")
	t.Cleanup(func() {
		_, err := target.OpenSQL(t).Exec("DROP OWNED BY " + reader) //nolint:noctx // The test's context has ended.
		require.NoError(t, err)
	})
	dump := filepath.Join(t.TempDir(), "perkwallet.dump")
	runPostgresProgram(t, "pg_dump", "--format=custom", "--file", dump, pooled.URL)
	executeOnStore(t, target, "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO PUBLIC, "+reader)
	runPostgresProgram(t, "pg_restore", "--single-transaction", "--no-owner", "--dbname", target.URL, dump)

	// This also reads from the source, on the server connection whose search path pg_dump has cleared.
	history.requireEquivalentCopy(target)
	require.Equal(t, "0", queryText(t, target, `SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace
		AND relkind IN ('r', 'v') AND has_table_privilege('`+reader+`', oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE')`))
	require.Equal(t, "true", queryText(t, target, "SELECT has_column_privilege('"+reader+"', 'profiles', 'username', 'SELECT')"))
}

func TestRestoreUnderARunningInstanceServesNoCachedConfiguration(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		p := startInstancePair(t, store, tieredPreset)
		alice := p[0].newFundedUser("alice", 1000)
		backedUpRevision := queryText(t, store, "SELECT revision FROM apps")
		p[1].editLevel(1, body{"price_coin": 111}).requireOK()
		alice.purchaseVip(1).requireFields("order.price_coin", 111)
		// Simulate a restore: only the revision determines whether the cache is valid.
		executeOnStore(t, store, "UPDATE apps SET revision = "+backedUpRevision)
		p[0].withInstance(startInstance(t, store)).editLevel(1, body{"price_coin": 222}).requireOK()
		alice.purchaseVip(1).requireFields("order.price_coin", 222)
	})
}
