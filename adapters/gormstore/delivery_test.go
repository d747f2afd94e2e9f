package gormstore_test

import (
	"testing"

	"perkwallet/adapters/gormstore"
	"perkwallet/ports/porttest"
)

func TestEventScans(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) { porttest.CheckEventScans(f, gormstore.Events{}) })
}

func TestSinks(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) {
		porttest.CheckSinkStore(f, gormstore.Sinks{}, gormstore.Events{})
	})
}

func TestParkedEvents(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) {
		porttest.CheckParkedStore(f, gormstore.Sinks{}, gormstore.Sinks{}, gormstore.Events{})
	})
}

func TestInboxesAndRooms(t *testing.T) {
	runConformanceCheck(t, func(f porttest.Fixture) {
		porttest.CheckInboxStore(f, gormstore.Inboxes{}, gormstore.Events{})
		porttest.CheckNoticeHistoryStore(f, gormstore.NoticeHistories{})
		porttest.CheckJoinRecordStore(f, gormstore.JoinRecords{}, gormstore.IdempotencyRecords{})
	})
}
