package gormstore_test

import (
	"testing"

	"perkwallet/adapters/gormstore"
	"perkwallet/ports/porttest"
)

func TestBatchStore(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) { porttest.CheckBatchStore(f, gormstore.Batches{}) })
}
