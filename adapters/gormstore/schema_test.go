package gormstore_test

import (
	"database/sql"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/adapters/gormstore"
	"perkwallet/e2e/testenv"
	"perkwallet/ports/porttest"
)

func queryStrings(t *testing.T, db *sql.DB, query string) (found []string) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query)
	require.NoError(t, err)
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var text string
		require.NoError(t, rows.Scan(&text))
		found = append(found, text)
	}
	require.NoError(t, rows.Err())
	return found
}

func TestBothSchemasHaveTheSameColumns(t *testing.T) {
	t.Parallel()
	sqliteStore, postgres := testenv.NewSQLiteStore(t), testenv.NewPostgresStore(t)
	openMigrated(t, sqliteStore)
	openMigrated(t, postgres)
	require.ElementsMatch(t,
		queryStrings(t, postgres.OpenSQL(t), `SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = 'public'`),
		queryStrings(t, sqliteStore.OpenSQL(t), `SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_xinfo(t.name) c
			WHERE t.type IN ('table', 'view') AND t.name NOT LIKE 'sqlite_%'`))
}

func TestLedgersAreAppendOnly(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		f := porttest.NewFixture(t, openMigrated(t, store), gormstore.Apps{}, gormstore.Profiles{})
		porttest.CheckCoinStore(f, gormstore.Coins{})
		porttest.CheckAuditStore(f, gormstore.Audit{})
		porttest.CheckMembershipStore(f, gormstore.Memberships{}, gormstore.Programs{})
		db := store.OpenSQL(t)
		for _, table := range []string{"coin_entries", "audit_log", "user_vip_history"} {
			statements := []string{"UPDATE " + table + " SET created_at_ms = 1", "DELETE FROM " + table}
			if store.IsPostgres() {
				statements = append(statements, "TRUNCATE "+table)
			}
			for _, statement := range statements {
				_, err := db.ExecContext(t.Context(), statement)
				require.ErrorContains(t, err, "append-only", statement)
			}
		}
		require.Equal(t, []string{"8 0"}, queryStrings(t, db, "SELECT count(*) || ' ' || sum(amount) FROM coin_postings"))
	})
}

// A Supabase project grants every new table in public to its API's roles.
func TestDefaultPrivilegesAreRevoked(t *testing.T) {
	t.Parallel()
	store := testenv.NewPostgresStore(t)
	db := store.OpenSQL(t)
	_, err := db.ExecContext(t.Context(), "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO PUBLIC, pg_monitor")
	require.NoError(t, err)
	openMigrated(t, store)
	require.Empty(t, queryStrings(t, db, `SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v')
		AND (relkind = 'r' AND NOT relrowsecurity OR has_table_privilege('pg_monitor', oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE'))`))
}

func TestConcurrentMigrationsSucceed(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				db, err := gormstore.Open(t.Context(), gormstore.Options{URL: store.URL, PoolSize: 1})
				if assert.NoError(t, err) {
					assert.NoError(t, db.Migrate(t.Context()))
					assert.NoError(t, db.Ping(t.Context()))
					assert.NoError(t, db.Close())
				}
			})
		}
		group.Wait()
		require.NoError(t, openMigrated(t, store).CheckSchema(t.Context()))
	})
}

func TestNewerSchemaVersionIsRejected(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		db := openMigrated(t, store)
		_, err := store.OpenSQL(t).ExecContext(t.Context(), "INSERT INTO perkwallet_migrations (version) VALUES (9999)")
		require.NoError(t, err)
		require.ErrorContains(t, db.Migrate(t.Context()), "schema version 9999, newer than this binary's")
	})
}
