package gormstore

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestModelsMatchTheMigrations(t *testing.T) {
	t.Parallel()
	store := testenv.NewPostgresStore(t)
	db, err := Open(t.Context(), Options{URL: store.URL, PoolSize: 4})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	require.NoError(t, db.Migrate(t.Context()))
	snapshot, err := db.Snapshot(t.Context(), "")
	require.NoError(t, err)
	defer snapshot.Close()
	catalog, err := readCatalog(t.Context(), unwrapTx(snapshot))
	require.NoError(t, err)

	for _, model := range writableSchemas {
		index := slices.IndexFunc(catalog, func(stored tableSchema) bool { return stored.name == model.name })
		require.NotEqual(t, -1, index, "no migration creates %s", model.name)
		for _, declared := range model.columns {
			stored, exists := catalog[index].findColumn(declared.name)
			assert.True(t, exists, "no migration creates %s.%s", model.name, declared.name)
			assert.Equal(t, stored.dataType, declared.dataType, "the type of %s.%s", model.name, declared.name)
		}
		var keyColumns []string
		require.NoError(t, db.gorm.Raw(`SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
			WHERE indisprimary AND indrelid = to_regclass(?)`, model.name).Scan(&keyColumns).Error)
		assert.ElementsMatch(t, keyColumns, model.listKeyColumns(), "the primary key of %s", model.name)
	}
}

type untaggedModel struct {
	Balance int64 `gorm:"type:bigint"`
}

func (untaggedModel) TableName() string { return "untagged" }

func TestModelFieldWithoutColumnTagIsRejected(t *testing.T) {
	t.Parallel()
	require.PanicsWithValue(t, "untaggedModel.Balance needs a column tag, and a type tag from columnTypesByTag", func() { parseModel[untaggedModel]() })
}
