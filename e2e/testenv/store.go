package testenv

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	_ "github.com/libtnb/sqlite"       // the driver "sqlite"
	"github.com/stretchr/testify/require"
)

// The environment variables in which `make test` passes its servers' addresses.
const (
	PostgresVariable = "PERKWALLET_TEST_POSTGRES_URL"
	RedisVariable    = "PERKWALLET_TEST_REDIS_URL"
	// PoolerVariable is the address of a PgBouncer in front of that PostgreSQL, if there is one.
	PoolerVariable = "PERKWALLET_TEST_POOLER"
)

// Store is an empty database, exclusive to one test.
type Store struct {
	// URL is a value for PERKWALLET_DATABASE_URL.
	URL string
	// ProxyAddress is the address of a pooler or a relay between the service and the database, if any.
	ProxyAddress string
}

// ServiceURL returns URL with ProxyAddress as its host. Tests' own SQL bypasses the proxy.
func (s Store) ServiceURL() string {
	location, err := url.Parse(s.URL)
	if err != nil || s.ProxyAddress == "" {
		return s.URL
	}
	if location.Host = s.ProxyAddress; s.ProxyAddress == os.Getenv(PoolerVariable) {
		location.RawQuery += "&default_query_exec_mode=exec"
	}
	return location.String()
}

// IsPostgres reports whether the store is PostgreSQL rather than SQLite.
func (s Store) IsPostgres() bool { return !strings.HasPrefix(s.URL, "sqlite:") }

// RunOnEachStore runs test on SQLite and on PostgreSQL, in parallel with other tests. SQLite is skipped
// when PoolerVariable is set.
func RunOnEachStore(t *testing.T, test func(*testing.T, Store)) {
	t.Helper()
	t.Parallel()
	for name, open := range map[string]func(testing.TB) Store{"sqlite": NewSQLiteStore, "postgres": NewPostgresStore} {
		if name == "sqlite" && os.Getenv(PoolerVariable) != "" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t))
		})
	}
}

// NewSQLiteStore returns a file that does not exist yet.
func NewSQLiteStore(tb testing.TB) Store {
	tb.Helper()
	return Store{URL: "sqlite:" + filepath.Join(tb.TempDir(), "perkwallet.db")}
}

// NewPostgresStore returns a new database on the tests' shared server.
func NewPostgresStore(tb testing.TB) Store {
	tb.Helper()
	server := Store{URL: getServerURL(tb, PostgresVariable)}
	name := "test_" + strings.ToLower(rand.Text())
	admin := server.OpenSQL(tb)
	admin.SetMaxIdleConns(0)
	_, err := admin.ExecContext(tb.Context(), "CREATE DATABASE "+name+" STRATEGY wal_log")
	require.NoError(tb, err)
	tb.Cleanup(func() {
		_, err := admin.ExecContext(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)")
		require.NoError(tb, err)
	})
	location, err := url.Parse(server.URL)
	require.NoError(tb, err)
	location.Path = name
	return Store{URL: location.String(), ProxyAddress: os.Getenv(PoolerVariable)}
}

// GetRedisURL returns the tests' shared Redis. A test that stops Redis starts its own.
func GetRedisURL(tb testing.TB) string {
	tb.Helper()
	return getServerURL(tb, RedisVariable)
}

func getServerURL(tb testing.TB, variable string) string {
	tb.Helper()
	value := os.Getenv(variable)
	if value == "" {
		SkipUnlessCI(tb, variable+" is not set: `make test` starts the server, if it is installed")
	}
	return value
}

// SkipUnlessCI skips a test whose dependency is missing. In CI, where every test must run, it fails the test.
func SkipUnlessCI(tb testing.TB, reason string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatal(reason)
	}
	tb.Skip(reason)
}

// Open connects directly to the database. Both drivers take $1-style parameters.
func (s Store) Open() (*sql.DB, error) {
	if path, ok := strings.CutPrefix(s.URL, "sqlite:"); ok {
		return sql.Open("sqlite", "file:"+path+"?_busy_timeout=10000&_foreign_keys=on")
	}
	return sql.Open("pgx", s.URL)
}

// OpenSQL calls Open, and closes the database when the test ends.
func (s Store) OpenSQL(tb testing.TB) *sql.DB {
	tb.Helper()
	db, err := s.Open()
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, db.Close()) })
	return db
}
