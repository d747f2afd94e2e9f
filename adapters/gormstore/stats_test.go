package gormstore_test

import (
	"testing"

	"perkwallet/adapters/gormstore"
	"perkwallet/ports/porttest"
)

func TestStatsStores(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) {
		porttest.CheckCheckpoints(f, gormstore.Stats{})
		porttest.CheckAggregates(f, gormstore.Stats{}, gormstore.Events{}, gormstore.Memberships{})
		porttest.CheckPaymentStore(f, gormstore.Payments{}, gormstore.Coins{})
	})
}
