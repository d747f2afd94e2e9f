package gormstore_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/adapters/gormstore"
	"perkwallet/e2e/testenv"
	"perkwallet/ports/porttest"
)

func openMigrated(t *testing.T, store testenv.Store) *gormstore.DB {
	t.Helper()
	db, err := gormstore.Open(t.Context(), gormstore.Options{URL: store.URL, PoolSize: 8})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	require.NoError(t, db.Migrate(t.Context()))
	return db
}

// runConformanceCheck runs one of porttest's checks on a new database of each kind, and checks the plans of what it sent.
func runConformanceCheck(t *testing.T, check func(porttest.Fixture)) {
	t.Helper()
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		db := openMigrated(t, store)
		if store.IsPostgres() {
			sent := new(sync.Map)
			require.NoError(t, db.RecordStatements(sent))
			defer requireStablePlans(t, store, sent)
		}
		check(porttest.NewFixture(t, db, gormstore.Apps{}, gormstore.Profiles{}))
	})
}

func TestDatabase(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) { porttest.CheckDatabase(f, gormstore.Coins{}, gormstore.Profiles{}) })
}

func TestCoreStores(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) {
		porttest.CheckIdempotencyStore(f, gormstore.IdempotencyRecords{})
		porttest.CheckEventStore(f, gormstore.Events{})
		porttest.CheckAuditStore(f, gormstore.Audit{})
		porttest.CheckAppStore(f, gormstore.Apps{})
	})
}

func TestKeys(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		db := openMigrated(t, store)
		f := porttest.NewFixture(t, db, gormstore.Apps{}, gormstore.Profiles{})
		porttest.CheckKeyStore(f, gormstore.Keys{}, db)
		porttest.CheckSessionHashes(f, gormstore.ConsoleSessions{}, db)
	})
}

func TestCoins(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) {
		porttest.CheckAccountStore(f, gormstore.Coins{})
		porttest.CheckCoinStore(f, gormstore.Coins{})
	})
}

func TestVipStores(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) {
		porttest.CheckProgramStore(f, gormstore.Programs{})
		porttest.CheckMembershipStore(f, gormstore.Memberships{}, gormstore.Programs{})
		porttest.CheckOrderStore(f, gormstore.Orders{})
		porttest.CheckSettingsStore(f, gormstore.Settings{})
		porttest.CheckManagerStore(f, gormstore.Managers{})
		porttest.CheckRebateStore(f, gormstore.Rebates{})
	})
}

func TestBackpackStores(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) {
		porttest.CheckLibraryStore(f, gormstore.Library{})
		porttest.CheckBackpackStore(f, gormstore.Backpacks{}, gormstore.Cards{}, gormstore.Library{})
	})
}

func TestReconciliationAndProfileSearch(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) {
		porttest.CheckReconciliationStore(f, gormstore.Reconciliation{Providers: []gormstore.CheckProvider{
			gormstore.Profiles{}, gormstore.Coins{}, gormstore.Points{}, gormstore.Messages{},
			gormstore.Memberships{}, gormstore.Orders{}, gormstore.Cards{}, gormstore.Rebates{},
		}})
		porttest.CheckProfileSearch(f, gormstore.Profiles{})
	})
}
