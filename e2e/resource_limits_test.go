package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/health/grpc_health_v1"

	"perkwallet/e2e/testenv"
)

// startInstanceWithProxy starts an instance whose PostgreSQL traffic is counted.
func startInstanceWithProxy(t *testing.T) (*instance, *testenv.CountingProxy) {
	t.Helper()
	store := testenv.NewPostgresStore(t)
	proxy := testenv.StartCountingProxy(t, store)
	return startInstance(t, store, "PERKWALLET_DATABASE_URL="+proxy.URL), proxy
}

// postLargeMessages stores count messages of 1 MiB in a new session, and returns the path that lists them.
func postLargeMessages(u user, count int) string {
	path := "/api/v1/sessions/" + u.post("/api/v1/sessions", body{}).requireOK().getString("id") + "/messages"
	for range count {
		u.post(path, body{"event_id": newID(), "content": strings.Repeat("x", 1<<20)}).requireOK()
	}
	return path + "?limit=100"
}

func TestListReadsOnlyTheRowsOfItsPage(t *testing.T) {
	t.Parallel()
	s, proxy := startInstanceWithProxy(t)
	alice := s.newApp("app", nil).newFundedUser("alice", 0)
	path := postLargeMessages(alice, 9)
	for order, expected := range map[string][]int{"asc": {1, 2, 3, 4}, "desc": {9, 8, 7, 6}} {
		proxy.ResponseBytes.Store(0)
		alice.get(path+"&order="+order).requireFields("items.#.seq", expected)
		require.Less(t, proxy.ResponseBytes.Load(), int64(6<<20), "the page and one lookahead row")
	}
}

func TestConcurrentLargeListsOfOneUserAreQueued(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		alice := startInstance(t, store).newApp("app", nil).newFundedUser("alice", 0)
		path := postLargeMessages(alice, 6)
		require.Equal(t, []string{"6", "5", "4", "3", "2", "1"}, pluckField(alice.listAllPages(path+"&order=desc"), "seq"))
		require.Equal(t, map[string]int{"OK": 8}, countByCode(runConcurrently(8, func(int) apiResponse { return alice.get(path) })))
	})
}

func TestUserReadsAreRateLimited(t *testing.T) {
	t.Parallel()
	app := startInstance(t, testenv.NewSQLiteStore(t), "PERKWALLET_USER_RATE_LIMIT=20").newApp("app", nil)
	alice, bob := app.newFundedUser("alice", 0), app.newFundedUser("bob", 0)
	okCount := 0
	waitUntil(t, "a read is rate limited", func() bool {
		counts := countByCode(runConcurrently(100, func(int) apiResponse { return alice.get("/api/v1/users/me") }))
		okCount += counts["OK"]
		return counts["RATE_LIMITED"] > 0
	})
	require.GreaterOrEqual(t, okCount, 1000)
	bob.get("/api/v1/users/me").requireOK()
	app.backend.get(alice.path).requireOK()
	alice.post("/api/v1/sessions", body{}).requireOK()
}

func TestUnknownCredentialsCauseBoundedQueries(t *testing.T) {
	t.Parallel()
	s, proxy := startInstanceWithProxy(t)
	app := s.newApp("app", nil)
	alice := app.newFundedUser("alice", 0)
	for name, sendUnknown := range map[string]func(i int) apiResponse{
		"key": func(i int) apiResponse {
			return client{t: t, url: s.url, credential: fmt.Sprint("pwk_unknown", i)}.get(alice.path)
		},
		"app code": func(i int) apiResponse { return alice.withApp(fmt.Sprint("unknown", i)).get("/api/v1/users/me") },
	} {
		proxy.RequestCount.Store(0)
		started := time.Now()
		for i := range 600 {
			sendUnknown(i).requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")
		}
		require.Less(t, float64(proxy.RequestCount.Load()), 80*(1+time.Since(started).Seconds()), name)

		app.backend.get(alice.path).requireOK()
		alice.get("/api/v1/users/me").requireOK()
		newKey := app.newKey("viewer")
		waitUntil(t, "a new key works during the flood", func() bool {
			runConcurrently(30, sendUnknown)
			return newKey.get(alice.path).status == http.StatusOK
		})
	}
}

func TestScrapeQueryCountIsIndependentOfAppCount(t *testing.T) {
	t.Parallel()
	s, proxy := startInstanceWithProxy(t)
	const appCount = 25
	for i := range appCount {
		s.newVipApp(fmt.Sprint("app", i), tieredPreset).admin.post(sinksPath, body{"kind": "webhook", "url": "http://127.0.0.1:1"}).requireOK()
	}
	proxy.RequestCount.Store(0)
	scraped := s.root.get("/metrics").text
	require.Less(t, proxy.RequestCount.Load(), int64(appCount))
	require.Equal(t, appCount, strings.Count(scraped, "perkwallet_sink_lag_events{app_code="))
	require.Equal(t, appCount, strings.Count(scraped, "perkwallet_rebate_run_age_seconds{app_code="))
}

func TestGRPCHealthFollowsReadiness(t *testing.T) {
	t.Parallel()
	store := testenv.NewPostgresStore(t)
	proxy := testenv.StartCountingProxy(t, store)
	s, conn := startGRPCInstance(t, store, "PERKWALLET_DATABASE_URL="+proxy.URL)
	for _, step := range []struct {
		isDown     bool
		httpStatus int
		expected   string
	}{{true, http.StatusServiceUnavailable, "NOT_SERVING"}, {false, http.StatusOK, "SERVING"}} {
		proxy.IsDown.Store(step.isDown)
		waitUntil(t, "/readyz follows the database", func() bool { return s.root.get("/readyz").status == step.httpStatus })
		for _, service := range []string{"", "perkwallet.v1.Vip"} {
			response, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: service})
			require.NoError(t, err)
			require.Equal(t, step.expected, response.GetStatus().String())
		}
	}
}

func TestLongHTTPMethodIsTruncatedInTheLog(t *testing.T) {
	t.Parallel()
	s := startInstance(t, testenv.NewSQLiteStore(t))
	s.root.sendRequest(strings.Repeat("M", 30_000), "/healthz", nil).requireStatus(http.StatusNotFound, "NOT_FOUND")
	s.stop()
	require.Contains(t, s.readLog(), `"method":"`+strings.Repeat("M", 16)+`"`)
}

func TestUnreadStandardErrorBlocksNothing(t *testing.T) {
	t.Parallel()
	logReader, logWriter, err := os.Pipe()
	require.NoError(t, err)
	process := newCommand(testenv.NewSQLiteStore(t), nil, "serve")
	process.Stderr = logWriter
	stdout, err := process.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())
	killTimer := time.AfterFunc(time.Minute, func() { _ = process.Process.Kill() })
	t.Cleanup(func() {
		killTimer.Stop()
		_, _, _ = process.Process.Kill(), logReader.Close(), logWriter.Close()
	})
	firstLine, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	root := client{t: t, url: listenURLPattern.FindStringSubmatch(firstLine)[1], credential: rootKey}.withHeader("X-Request-ID", strings.Repeat("r", 128))

	for strings.Contains(root.get("/metrics").text, "perkwallet_log_lines_dropped_total 0\n") {
		for range 1000 {
			root.get("/healthz").requireOK()
		}
	}
	require.Regexp(t, `perkwallet_log_lines_dropped_total [1-9]`, root.get("/metrics").text)
	require.NoError(t, process.Process.Signal(syscall.SIGTERM))
	require.NoError(t, process.Wait())
}
