package e2e

import (
	"errors"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestOutageKilledService(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		traffic := startTraffic(t, s)
		traffic.runWithFault(20, func() {
			s.kill()
			traffic.waitForRetry()
			s = startInstance(t, store)
			traffic.url.Store(&s.url)
		})
	})
}

// startDedicatedPostgres starts a server that the test may crash. It has synchronous_commit=off, so
// commits are durable only because the service overrides that setting.
func startDedicatedPostgres(t *testing.T, parent string) (*testenv.Postgres, testenv.Store) {
	server, err := testenv.StartPostgresIn(parent, "fsync=on", "synchronous_commit=off", "wal_writer_delay=10s", "wal_writer_flush_after=1GB", "shared_buffers=16MB")
	if errors.Is(err, testenv.ErrNotInstalled) {
		testenv.SkipUnlessCI(t, err.Error())
	}
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })
	return server, testenv.Store{URL: server.URL}
}

func TestOutagePostgresCrash(t *testing.T) {
	t.Parallel()
	server, store := startDedicatedPostgres(t, "")
	traffic := startTraffic(t, startInstance(t, store))
	traffic.runWithFault(8, func() {
		require.NoError(t, server.Crash())
		traffic.waitForRetry()
		require.NoError(t, server.Start())
	})
}

func TestOutageDisconnectDuringCommit(t *testing.T) {
	t.Parallel()
	store := testenv.NewPostgresStore(t)
	location, err := url.Parse(store.URL)
	require.NoError(t, err)
	relay := testenv.StartDisconnectingRelay(t, location.Host)
	store.ProxyAddress = relay.Address
	traffic := startTraffic(t, startInstance(t, store))
	traffic.runWithFault(20, func() {
		before, after := relay.BeforeCommitCount.Load(), relay.AfterCommitCount.Load()
		relay.IsEnabled.Store(true)
		traffic.waitUntil("commits are disconnected", func() bool {
			return relay.BeforeCommitCount.Load() > before+2 && relay.AfterCommitCount.Load() > after+2
		})
		relay.IsEnabled.Store(false)
	})
	require.Positive(t, traffic.replayCount.Load(), "a retry replays a commit whose response was lost")
	t.Logf("%d disconnects before the commit, %d after", relay.BeforeCommitCount.Load(), relay.AfterCommitCount.Load())
}

func TestOutageRedisLost(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		redis, err := testenv.StartRedis()
		if errors.Is(err, testenv.ErrNotInstalled) {
			testenv.SkipUnlessCI(t, err.Error())
		}
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, redis.Stop()) })
		traffic := startTraffic(t, startInstance(t, store, "PERKWALLET_REDIS_URL="+redis.URL, "PERKWALLET_JOBS=true", "PERKWALLET_USER_RATE_LIMIT=1000000"))
		traffic.runWithFault(5, func() {
			require.NoError(t, redis.Stop())
			traffic.waitForProgress()
			require.NoError(t, redis.Start())
		})
		require.Zero(t, traffic.retryCount.Load(), "no write needs Redis")
	})
}

// On SQLite, any write transaction locks the whole database.
func TestOutageExternalUserLock(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		traffic, db := startTraffic(t, startInstance(t, store)), store.OpenSQL(t)
		traffic.runWithFault(2, func() {
			externalSession, err := db.BeginTx(t.Context(), nil)
			require.NoError(t, err)
			traffic.waitUntil("the lock is acquired", func() bool {
				_, err := externalSession.ExecContext(t.Context(), "UPDATE profiles SET bio = bio WHERE id = 'writer0'")
				return err == nil
			})
			traffic.waitForRetry()
			require.NoError(t, externalSession.Rollback())
		})
	})
}

func TestOutageFullDiskOnSQLite(t *testing.T) {
	t.Parallel()
	disk := testenv.NewDisk(t, 128)
	s := startInstance(t, testenv.Store{URL: "sqlite:" + filepath.Join(disk.Dir, "perkwallet.db")})
	traffic := startTraffic(t, s)
	traffic.runWithFault(5, func() {
		releaseSpace := disk.Fill(s.process.Process.Pid)
		traffic.waitForRetry()
		releaseSpace()
	})
	t.Log("on a tmpfs:", disk.IsMounted)
}

// PostgreSQL exits if it cannot write its WAL, so the test restarts it as a supervisor would.
func TestOutageFullDiskOnPostgres(t *testing.T) {
	t.Parallel()
	disk := testenv.NewDisk(t, 192)
	server, store := startDedicatedPostgres(t, disk.Dir)
	traffic := startTraffic(t, startInstance(t, store))
	traffic.runWithFault(3, func() {
		releaseSpace := disk.Fill(listBackendPIDs(t, store)...)
		traffic.waitForRetry()
		releaseSpace()
		_ = server.Crash() // It may have stopped already.
		require.NoError(t, server.Start())
	})
	t.Log("on a tmpfs:", disk.IsMounted)
}

// listBackendPIDs returns the process ids of a server's sessions.
func listBackendPIDs(t *testing.T, store testenv.Store) (pids []int) {
	rows, err := store.OpenSQL(t).QueryContext(t.Context(), "SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend'")
	require.NoError(t, err)
	defer func() { _ = rows.Close() }()
	for pid := 0; rows.Next(); pids = append(pids, pid) {
		require.NoError(t, rows.Scan(&pid))
	}
	require.NoError(t, rows.Err())
	return pids
}
