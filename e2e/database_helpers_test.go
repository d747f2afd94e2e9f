package e2e

import (
	"errors"
	"net/url"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func executeOnStore(t *testing.T, store testenv.Store, statements ...string) {
	t.Helper()
	db := store.OpenSQL(t)
	db.SetMaxIdleConns(0)
	for _, statement := range statements {
		_, err := db.ExecContext(t.Context(), statement)
		require.NoError(t, err, statement)
	}
}

func parseStoreURL(t *testing.T, store testenv.Store) *url.URL {
	t.Helper()
	location, err := url.Parse(store.URL)
	require.NoError(t, err)
	return location
}

// replaceStoreHost returns the store as reached through host, with no parameter added to its URL.
func replaceStoreHost(t *testing.T, store testenv.Store, host string) testenv.Store {
	t.Helper()
	location := parseStoreURL(t, store)
	location.Host = host
	return testenv.Store{URL: location.String()}
}

// startPoolerFor returns the store as reached through a new PgBouncer in transaction mode.
func startPoolerFor(t *testing.T, store testenv.Store) testenv.Store {
	t.Helper()
	pooler, err := testenv.StartPgBouncer(store.URL)
	if errors.Is(err, testenv.ErrNotInstalled) {
		testenv.SkipUnlessCI(t, err.Error())
	}
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, pooler.Stop()) })
	return replaceStoreHost(t, store, pooler.Address)
}

// runDirectAndPooled runs test on a new PostgreSQL database twice. The service connects to route.
func runDirectAndPooled(t *testing.T, test func(t *testing.T, store, route testenv.Store)) {
	t.Parallel()
	for _, name := range []string{"direct", "pooled"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := testenv.Store{URL: testenv.NewPostgresStore(t).URL}
			route := store
			if name == "pooled" {
				route = startPoolerFor(t, store)
			}
			test(t, store, route)
		})
	}
}

func formatDatabaseURLEnv(route testenv.Store) string { return "PERKWALLET_DATABASE_URL=" + route.URL }

func runPostgresProgram(t *testing.T, name string, args ...string) {
	t.Helper()
	program, err := testenv.FindPostgresProgram(name)
	require.NoError(t, err)
	output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}
