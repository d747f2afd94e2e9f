package porttest

import (
	"sync/atomic"
	"uuid"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/domain/inbox"
	"perkwallet/domain/room"
	"perkwallet/ports"
	"perkwallet/ports/paging"
	"perkwallet/ports/sink"
)

// addEvents adds one event of each type to the feed, and returns the whole feed.
func (f Fixture) addEvents(store ports.EventStore, types ...event.Type) []event.Event {
	var added []event.Event
	for _, t := range types {
		added = append(added, event.Event{EventID: newID(), Type: t, UserID: alice, OccurredAtMs: now, Data: "{}"})
	}
	f.requireCommit(func(tx ports.Tx) { store.AddEvents(tx, added) })
	return readSnapshot(f, func(b ports.Batch, into *[]event.Event) { store.LoadEvents(b, 0, 1000, into) })
}

// commitAndGetResult returns what a write reports.
func commitAndGetResult[T any](f Fixture, queue func(b ports.Batch, into *T)) (result T) {
	f.Helper()
	assert.NoError(f, f.commitTx(func(tx ports.Tx) { queue(tx, &result) }))
	return result
}

// countConcurrentSuccesses runs a conditional write concurrently, and counts those that succeed.
func countConcurrentSuccesses(f Fixture, queue func(b ports.Batch, succeeded *bool)) int {
	var count atomic.Int32
	runConcurrently(6, func() {
		if commitAndGetResult(f, queue) {
			count.Add(1)
		}
	})
	return int(count.Load())
}

// CheckEventScans checks how a ports.EventStore filters and prunes.
func CheckEventScans(f Fixture, store ports.EventStore) {
	all, others := f.addEvents(store, "A", "B", "C", "A", "B"), f.switchApp().addEvents(store, "A")
	scan := func(target Fixture, after int64, limit int, types ...event.Type) []event.Event {
		return readSnapshot(target, func(b ports.Batch, into *[]event.Event) {
			store.ScanEvents(b, event.Scan{After: after, Types: types, Limit: limit}, into)
		})
	}
	require.Equal(f, all[1:3], scan(f, 1, 2))
	require.Equal(f, all[2:4], scan(f, 1, 10, "A", "C"))

	for _, through := range []int64{3, 1} {
		f.requireCommit(func(tx ports.Tx) { store.PruneEvents(tx, through) })
		require.Equal(f, event.SeqRange{PrunedSeq: 3, LastSeq: 5}, readSnapshot(f, store.LoadSeqRange))
	}
	require.Equal(f, all[3:], scan(f, 0, 10))
	require.Equal(f, others, scan(f.switchApp(), 0, 10))
}

func (f Fixture) addSink(store ports.SinkStore) sink.Sink {
	added := sink.Sink{SinkID: newID(), Target: sink.Target{Kind: sink.Webhook, EventTypes: []event.Type{"A"}}, Secret: "s", CreatedAtMs: now}
	f.requireCommit(func(tx ports.Tx) { store.AddSink(tx, added) })
	return added
}

func (f Fixture) loadSinkState(store ports.SinkStore, id uuid.UUID) sink.State {
	return readSnapshot(f, func(b ports.Batch, into *sink.State) { store.LoadSink(b, id, into) })
}

// CheckSinkStore checks a ports.SinkStore, and that a lease has one holder.
func CheckSinkStore(f Fixture, store ports.SinkStore, events ports.EventStore) {
	added, otherAppSink := f.addSink(store), f.switchApp().addSink(store)
	f.addEvents(events, "A", "B")
	backlog := sink.Backlog{LastSeq: 2}
	expected := []sink.State{{Sink: added, Backlog: backlog, NextOccurredAtMs: new(now)}}
	require.Equal(f, expected, readSnapshot(f, store.LoadSinks))
	require.Equal(f, expected, listAll(f, store.ListSinks))
	require.Zero(f, f.switchApp().loadSinkState(store, added.SinkID))
	require.ElementsMatch(f, []sink.PollState{
		{AppCode: firstApp, SinkID: added.SinkID, Backlog: backlog}, {AppCode: secondApp, SinkID: otherAppSink.SinkID},
	}, readSnapshot(f, store.PollSinks))

	countAcquiredLeases := func(at, dueBy domain.Millis) int {
		return countConcurrentSuccesses(f, func(b ports.Batch, acquired *bool) {
			store.LeaseSink(b, added.SinkID, sink.Lease{LeaseID: newID(), LeasedUntilMs: at + 10}, at, dueBy, acquired)
		})
	}
	require.Equal(f, 1, countAcquiredLeases(now, now))
	leased := f.loadSinkState(store, added.SinkID).Sink
	leased.Progress = sink.Progress{CursorSeq: 2, Failures: 1, RetryAtMs: now + 20, LastError: "down", LastErrorAtMs: new(now), Dropped: 3}
	advance := func(b ports.Batch, moved *bool) { store.AdvanceSink(b, leased, moved) }
	require.True(f, commitAndGetResult(f, advance))
	require.Equal(f, sink.State{Sink: leased, Backlog: backlog}, f.loadSinkState(store, added.SinkID))
	require.Contains(f, readSnapshot(f, store.PollSinks), sink.PollState{
		AppCode: firstApp, SinkID: added.SinkID, Backlog: backlog, CursorSeq: 2, RetryAtMs: now + 20, LastErrorAtMs: new(now), LeasedUntilMs: now + 10,
	})
	require.Zero(f, countAcquiredLeases(now+9, domain.MaxSafeInteger), "the lease has not ended")
	require.Zero(f, countAcquiredLeases(now+10, now+19), "the retry is not due")
	require.Equal(f, 1, countAcquiredLeases(now+10, now+20))
	require.False(f, commitAndGetResult(f, advance), "the lease has passed to another")

	f.requireCommit(func(tx ports.Tx) { store.SetSinkPaused(tx, added.SinkID, true) })
	require.Zero(f, countAcquiredLeases(now+100, domain.MaxSafeInteger), "the sink is paused")
	require.Len(f, readSnapshot(f, store.PollSinks), 1)
	require.ElementsMatch(f, []sink.AppSinkState{
		{AppCode: firstApp, State: f.loadSinkState(store, added.SinkID)}, {AppCode: secondApp, Sink: otherAppSink},
	}, readSnapshot(f, store.LoadAllSinks))
	f.requireCommit(func(tx ports.Tx) {
		store.SetSinkPaused(tx, added.SinkID, false)
		store.ClearBackoff(tx, added.SinkID)
	})
	require.Equal(f, 1, countAcquiredLeases(now+100, 0))
}

// CheckParkedStore checks a ports.ParkedStore.
func CheckParkedStore(f Fixture, store ports.ParkedStore, sinks ports.SinkStore, events ports.EventStore) {
	id, otherSinkID := f.addSink(sinks).SinkID, f.addSink(sinks).SinkID
	var parked []sink.ParkedEvent
	for _, e := range f.addEvents(events, "A", "A", "A") {
		parked = append(parked, sink.ParkedEvent{SinkID: id, Event: e, Error: "HTTP 400", ParkedAtMs: now, Attempts: 2})
	}
	parked[0].RetryAtMs, parked[1].RetryAtMs = new(now+2), new(now+1)
	f.requireCommit(func(tx ports.Tx) { store.SaveParkedEvents(tx, parked) })
	list := func() []sink.ParkedEvent {
		return listAll(f, func(b ports.Batch, page paging.PageRequest, into *paging.Page[sink.ParkedEvent]) {
			store.ListParkedEvents(b, id, page, into)
		})
	}
	require.Equal(f, copyReversed(parked), list())
	require.Equal(f, parked[1:2], readSnapshot(f, func(b ports.Batch, into *[]sink.ParkedEvent) { store.LoadDueParkedEvents(b, id, now+1, 9, into) }))
	require.Equal(f, new(now+1), f.loadSinkState(sinks, id).ParkedRetryAtMs)
	require.Zero(f, commitAndGetResult(f, func(b ports.Batch, count *int) { store.RemoveParkedEvents(b, otherSinkID, sink.AllSeqs, count) }))
	require.Zero(f, commitAndGetResult(f.switchApp(), func(b ports.Batch, count *int) { store.RemoveParkedEvents(b, id, sink.AllSeqs, count) }))

	require.Equal(f, 2, commitAndGetResult(f, func(b ports.Batch, count *int) {
		store.QueueParkedEvents(b, id, sink.SeqRange{First: 2, Last: 9}, count)
	}))
	parked[1].Queued = true
	require.Equal(f, parked[1:2], readSnapshot(f, func(b ports.Batch, into *[]sink.ParkedEvent) { store.LoadQueued(b, id, 1, into) }))
	require.Equal(f, 1, commitAndGetResult(f, func(b ports.Batch, count *int) { store.RemoveParkedEvents(b, id, sink.NewSingleSeq(3), count) }))
	state := f.loadSinkState(sinks, id)
	require.Equal(f, []any{2, true, false}, []any{state.Parked, state.HasQueued, f.loadSinkState(sinks, otherSinkID).HasQueued})

	f.requireCommit(func(tx ports.Tx) { sinks.RemoveSink(tx, id) })
	require.Empty(f, list())
}

// CheckInboxStore checks a ports.InboxStore, and that its cursor moves once from each position.
func CheckInboxStore(f Fixture, store ports.InboxStore, events ports.EventStore) {
	f.addEvents(events, "A", "B")
	for from := range int64(2) {
		require.Equal(f, []domain.AppCode{firstApp}, readSnapshot(f, store.LoadAppsToProject))
		require.Equal(f, 1, countConcurrentSuccesses(f, func(b ports.Batch, moved *bool) { store.MoveInboxCursor(b, from, from+1, moved) }))
		require.Equal(f, from+1, readSnapshot(f, store.LoadInboxCursor))
	}
	require.Empty(f, readSnapshot(f, store.LoadAppsToProject))
	require.Zero(f, readSnapshot(f.switchApp(), store.LoadInboxCursor))

	var messages []inbox.Message
	for seq := range int64(3) {
		messages = append(messages, inbox.Message{UserID: alice, Seq: seq, MessageID: newID(), Kind: "kind", RebateID: newID(), CreatedAtMs: now})
	}
	f.requireCommit(func(tx ports.Tx) { store.AddInboxMessages(tx, messages) })
	f.requireRejected(func(tx ports.Tx) { store.AddInboxMessages(tx, messages[:1]) })
	require.Equal(f, copyReversed(messages), listUserRows(f, alice, store.ListInboxMessages))
	require.Empty(f, listUserRows(f, bob, store.ListInboxMessages))
	require.Empty(f, listUserRows(f.switchApp(), alice, store.ListInboxMessages))
}

// CheckNoticeHistoryStore checks a ports.NoticeHistoryStore.
func CheckNoticeHistoryStore(f Fixture, store ports.NoticeHistoryStore) {
	for _, times := range [][]domain.Millis{{now}, {now, now + 1}} {
		saved := []room.NoticeHistory{{UserID: alice, SentAtMs: times}}
		f.requireCommit(func(tx ports.Tx) { store.SaveNoticeHistories(tx, saved) })
		require.Equal(f, saved, loadRows(f, store.LoadNoticeHistories, alice, bob))
	}
	require.Empty(f, loadRows(f.switchApp(), store.LoadNoticeHistories, alice))
}

// CheckJoinRecordStore checks a ports.JoinRecordStore.
func CheckJoinRecordStore(f Fixture, store ports.JoinRecordStore, records ports.IdempotencyStore) {
	const join domain.CommandID = "join"
	saved := []room.JoinRecord{{UserID: alice, CommandID: join, Username: "A", AvatarURL: new("https://example.com/a")}, {UserID: bob, CommandID: join, Username: "B"}}
	f.requireCommit(func(tx ports.Tx) {
		store.SaveJoinRecords(tx, saved)
		for _, user := range []domain.UserID{alice, bob} {
			records.AddIdempotencyRecords(tx, []ports.IdempotencyRecord{{IdempotencyKey: ports.NamespaceBackend.NewKey(user, join), Fingerprint: []byte{0}, Reply: "{}", ExpiresAtMs: new(now)}})
		}
	})
	loadRecords := func(target Fixture) []room.JoinRecord {
		return loadRows(target, store.LoadJoinRecords, newRowKey(alice, join), newRowKey(bob, join))
	}
	require.Equal(f, saved, loadRecords(f))
	require.Empty(f, loadRecords(f.switchApp()))
	f.requireCommit(func(tx ports.Tx) { store.RemoveJoinRecords(tx, []domain.UserID{alice}) })
	require.Equal(f, saved[1:], loadRecords(f))
	f.requireCommit(func(tx ports.Tx) { records.PruneIdempotencyRecords(tx, now, 9, new(int)) })
	require.Empty(f, loadRecords(f))
}
