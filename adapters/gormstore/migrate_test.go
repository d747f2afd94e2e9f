package gormstore_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/adapters/gormstore"
	"perkwallet/e2e/testenv"
	"perkwallet/migrations"
)

func TestFormat1VersionTableIsAdoptedAndMarkedAsNewer(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		directory, script := "postgres/", "CREATE TABLE goose_db_version (version_id bigint, is_applied boolean);"
		if !store.IsPostgres() {
			directory, script = "sqlite/", script+"CREATE UNIQUE INDEX ux_goose_db_version ON goose_db_version (version_id);"
		}
		script += "INSERT INTO goose_db_version VALUES (0, true), (1, true), (2, true), (3, true), (4, true), (5, true);"
		for _, name := range []string{"00001_core", "00002_vip", "00003_chat", "00004_delivery", "00005_console"} {
			file, err := migrations.Files.ReadFile(directory + name + ".sql")
			require.NoError(t, err)
			script += "\n" + string(file)
		}
		_, err := store.OpenSQL(t).ExecContext(t.Context(), script)
		require.NoError(t, err)

		db, err := gormstore.Open(t.Context(), gormstore.Options{URL: store.URL, PoolSize: 1})
		require.NoError(t, err)
		defer func() { require.NoError(t, db.Close()) }()
		require.ErrorContains(t, db.CheckSchema(t.Context()), "lacks schema version 6")
		require.NoError(t, db.Migrate(t.Context()))
		require.NoError(t, db.CheckSchema(t.Context()))
		require.Equal(t, []string{"6"}, queryStrings(t, store.OpenSQL(t), "SELECT max(version_id) FROM goose_db_version"), "format 1 refuses a version above 5")
	})
}
