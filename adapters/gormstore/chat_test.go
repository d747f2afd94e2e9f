package gormstore_test

import (
	"testing"

	"perkwallet/adapters/gormstore"
	"perkwallet/ports/porttest"
)

func TestChatStores(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) {
		porttest.CheckSessionStore(f, gormstore.Sessions{})
		porttest.CheckMessageStore(f, gormstore.Messages{}, gormstore.Sessions{}, gormstore.Erasures{})
		porttest.CheckLargeMessagePages(f, gormstore.Messages{}, gormstore.Sessions{})
		porttest.CheckPriceStore(f, gormstore.Prices{})
		porttest.CheckCostStore(f, gormstore.Costs{}, gormstore.Stats{})
	})
}

func TestErasures(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) { porttest.CheckErasureStore(f, gormstore.Erasures{}, gormstore.Sessions{}) })
}

func TestPointStores(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) {
		porttest.CheckPointStore(f, gormstore.Points{}, gormstore.Sessions{}, gormstore.Messages{})
		porttest.CheckHoldStore(f, gormstore.Holds{})
	})
}
