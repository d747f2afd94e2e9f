package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// runCommand runs the binary, requires exit status 0, and returns its standard output.
func runCommand(t *testing.T, store testenv.Store, env []string, args ...string) string {
	t.Helper()
	process := newCommand(store, env, args...)
	var stderr strings.Builder
	process.Stderr = &stderr
	output, err := process.Output()
	require.NoError(t, err, stderr.String())
	return strings.TrimSpace(string(output))
}

func TestInvalidSettingFailsStartupWithItsName(t *testing.T) {
	t.Parallel()
	store := testenv.NewSQLiteStore(t)
	for _, setting := range []string{
		"PERKWALLET_LISTEN=8080", "PERKWALLET_LISTEN=127.0.0.1:99999", "PERKWALLET_ROOT_KEY=hunter2", "PERKWALLET_JOBS=sometimes",
		"PERKWALLET_USER_RATE_LIMIT=-1", "PERKWALLET_USER_RATE_LIMIT=many", "PERKWALLET_DATABASE_POOL_SIZE=0", "PERKWALLET_LOG_LEVEL=loud",
		"PERKWALLET_DATABASE_URL=mysql://u:hunter2@127.0.0.1/db", "PERKWALLET_DATABASE_URL=postgres://u:hunter2@127.0.0.1:1/db",
		"PERKWALLET_DATABASE_URL=postgres://u:hunter2%@127.0.0.1/db", "PERKWALLET_DATABASE_URL=sqlite:/no/such/folder/db",
	} {
		output, err := newCommand(store, []string{setting}, "serve").CombinedOutput()
		require.Error(t, err, setting)
		require.Contains(t, string(output), strings.Split(setting, "=")[0])
		require.NotContains(t, string(output), "hunter2")
	}
}

func TestCLICreatesKeysAndTokens(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		noRootKey := []string{"PERKWALLET_ROOT_KEY=", "PERKWALLET_TEST_CLOCK=false"}
		require.Contains(t, runCommand(t, store, nil, "version"), "perkwallet ")
		require.Contains(t, runCommand(t, store, nil, "migrate"), "up to date")
		s := startInstance(t, store, noRootKey...)
		s.root.get("/v1/admin/apps").requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")
		require.Eventually(t, func() bool { return strings.Contains(s.getStdout(), "perkwallet key --root") }, time.Minute, time.Millisecond)
		require.NotContains(t, s.getStdout(), "pwr_", "standard output is not a terminal")
		s.root.credential = runCommand(t, store, noRootKey, "key", "--root")
		s.root.put("/v1/admin/test-clock", body{"now_ms": 1}).requireStatus(http.StatusNotFound, "NOT_FOUND")
		app := s.newApp("app", body{"auth": body{"hs256_secret": secretPrefix, "issuer": "i", "audience": "a"}})

		app.authenticateToken(runCommand(t, store, nil, "token", "--app", "app", "--user", "alice")).requireOK()
		viewer := client{t: t, url: s.url, credential: runCommand(t, store, nil, "key", "--app", "app", "--role", "viewer")}
		viewer.get("/internal/v1/users/alice/coins").requireOK()
		viewer.put("/internal/v1/users/bob", body{}).requireStatus(http.StatusForbidden, "FORBIDDEN")
		output, err := newCommand(store, nil, "token", "--app", "nope", "--user", "alice").CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(output), "no such app")

		replacement := runCommand(t, store, noRootKey, "key", "--root")
		restarted := startInstance(t, store, noRootKey...)
		restarted.root.credential = s.root.credential
		restarted.root.get("/v1/admin/apps").requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")
		restarted.root.credential = replacement
		restarted.root.get("/v1/admin/apps").requireOK()
		require.NotContains(t, restarted.getStdout(), "pwr_")
	})
}

func TestDemoCurlCommandPurchasesVip(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		for range 2 { // The second start finds the demo already seeded.
			s := startDemo(t, store)
			require.Contains(t, s.runShellScript(regexp.MustCompile(`curl .*`).FindString(s.getStdout())), `"coin_balance":99900`)
			s.stop()
		}
	})
}

func TestDemoModeRejectsDatabaseWithExistingApp(t *testing.T) {
	t.Parallel()
	store := testenv.NewSQLiteStore(t)
	app := startInstance(t, store).newApp("lalu", nil)
	output, err := newCommand(store, []string{"PERKWALLET_DEMO=true"}, "serve").CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(output), "PERKWALLET_DEMO")
	require.Empty(t, app.listEvents(""))
}
