package gormstore_test

import (
	"testing"

	"perkwallet/adapters/gormstore"
	"perkwallet/ports/porttest"
)

func TestConsoleStores(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) {
		porttest.CheckConsoleSessions(f, gormstore.ConsoleSessions{})
		porttest.CheckLateCosts(f, gormstore.Costs{}, gormstore.Stats{})
	})
}
