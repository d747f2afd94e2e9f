package porttest

import (
	"strings"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/stats"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// CheckSessionStore checks a ports.SessionStore.
func CheckSessionStore(f Fixture, store ports.SessionStore) {
	var saved []chat.Session
	for _, activity := range []domain.Millis{now, now + 1, now + 1, now + 2} {
		saved = append(saved, chat.NewSession(alice, newID(), "标题 😀", activity))
	}
	saved[0].TotalTokens, saved[0].TotalCost, saved[0].Title = domain.MaxSafeInteger, domain.MaxSafeInteger, nil
	deleted := chat.NewSession(alice, newID(), "", now).Delete(now + 3)
	f.requireCommit(func(tx ports.Tx) { store.SaveSessions(tx, append(saved, deleted)) })
	require.Equal(f, copyReversed(saved), listUserRows(f, alice, store.ListSessions))
	require.Equal(f, []chat.Session{deleted}, loadRows(f, store.LoadSessions, deleted.RowKey(), newRowKey(bob, deleted.ID)))
	require.Empty(f, listUserRows(f, bob, store.ListSessions))
	require.Empty(f, loadRows(f.switchApp(), store.LoadSessions, deleted.RowKey()))

	snapshot := chat.Snapshot{UserID: alice, ID: saved[0].ID, StateSnapshot: new(domain.Object(`{"a":1}`))}
	f.requireCommit(func(tx ports.Tx) { store.SaveSnapshots(tx, []chat.Snapshot{snapshot}) })
	f.requireCommit(func(tx ports.Tx) { store.SaveSessions(tx, saved) })
	found := loadRows(f, store.LoadSnapshots, saved[0].RowKey(), saved[1].RowKey())
	require.JSONEq(f, `{"a":1}`, found[0].StateSnapshot.String(), "saving a session leaves its snapshot")
	require.Nil(f, found[1].StateSnapshot)
}

// addMessages stores a new session of the user's with a message for each draft, and returns them as read back.
func (f Fixture) addMessages(sessions ports.SessionStore, store ports.MessageStore, user domain.UserID, drafts ...chat.Draft) []chat.Message {
	session, messages := chat.NewSession(user, newID(), "title", now), make([]chat.Message, len(drafts))
	keys := make([]domain.RowKey[uuid.UUID], len(drafts))
	for i, draft := range drafts {
		var err error
		session, messages[i], err = session.Append(newID(), draft, now)
		require.NoError(f, err)
		messages[i].PointsCharged, keys[i] = 5, messages[i].RowKey()
	}
	f.requireCommit(func(tx ports.Tx) {
		store.SaveMessages(tx, messages)
		sessions.SaveSessions(tx, []chat.Session{session})
	})
	found := loadRows(f, store.LoadMessages, keys...)
	for i := range messages {
		messages[i].Stored, messages[i].Metadata = true, "{}"
	}
	require.Equal(f, messages, found)
	return found
}

// CheckMessageStore checks a ports.MessageStore, and the erasure of text.
func CheckMessageStore(f Fixture, store ports.MessageStore, sessions ports.SessionStore, erasures ports.ErasureStore) {
	userDraft := chat.Draft{Role: chat.RoleUser, Content: `你好 "quoted", {braced} \ NULL`}
	toolDraft := chat.Draft{Role: chat.RoleTool, Content: "x", ModelCode: "m", ToolName: "t", InputTokens: 1, OutputTokens: 2, Cost: 999_999_999_999, LatencyMs: new(int64(0))}
	saved, ownedByBob := f.addMessages(sessions, store, alice, userDraft, toolDraft, userDraft, userDraft), f.addMessages(sessions, store, bob, userDraft)
	otherAppMessages := f.switchApp().addMessages(sessions, store, alice, userDraft)
	require.Empty(f, loadRows(f, store.LoadMessages, newRowKey(bob, saved[0].ID), otherAppMessages[0].RowKey()))

	session := newRowKey(alice, saved[0].SessionID)
	listSeqs := func(filter ports.MessageFilter) (found []int64) {
		for _, m := range listAll(f, func(b ports.Batch, page paging.PageRequest, into *paging.Page[chat.Message]) {
			store.ListMessages(b, filter, page, into)
		}) {
			found = append(found, m.Seq)
		}
		return found
	}
	require.Equal(f, []int64{4, 3, 1}, listSeqs(ports.MessageFilter{Session: session, View: chat.UserHistory, NewestFirst: true}))
	updated := saved[2].Delete(now + 1)
	updated.PointsRefunded = 5
	f.requireCommit(func(tx ports.Tx) { store.SaveMessages(tx, []chat.Message{updated}) })
	require.Equal(f, []chat.Message{updated}, loadRows(f, store.LoadMessages, updated.RowKey()))
	require.Equal(f, []int64{1, 2, 4}, listSeqs(ports.MessageFilter{Session: session}))

	for _, corrupt := range []func(*chat.Message){
		func(m *chat.Message) { m.ID = newID() },
		func(m *chat.Message) { m.Seq = 99 },
		func(m *chat.Message) { m.ID, m.UserID = newID(), bob },
	} {
		invalid := saved[0]
		invalid.Stored = false
		corrupt(&invalid)
		f.requireRejected(func(tx ports.Tx) { store.SaveMessages(tx, []chat.Message{invalid}) })
	}

	f.requireCommit(func(tx ports.Tx) {
		erasures.EraseText(tx, []chat.MessageRange{{Session: session, After: 2, Through: 3}})
	})
	erased := updated.WithoutText()
	erased.Metadata = "{}"
	require.Equal(f, []chat.Message{saved[1], erased, saved[3], ownedByBob[0]}, loadRows(f, store.LoadMessages, saved[1].RowKey(), updated.RowKey(), saved[3].RowKey(), ownedByBob[0].RowKey()))
	require.Equal(f, otherAppMessages, loadRows(f.switchApp(), store.LoadMessages, otherAppMessages[0].RowKey()))
	require.Nil(f, loadRows(f, sessions.LoadSessions, session)[0].Title)
}

// CheckErasureStore checks how a ports.ErasureStore stores its cursor.
func CheckErasureStore(f Fixture, store ports.ErasureStore, sessions ports.SessionStore) {
	saved := make([]chat.Session, chat.ErasureBatchSize+2)
	for i := range saved {
		saved[i] = chat.NewSession(alice, newID(), "", now).Delete(now)
	}
	f.requireCommit(func(tx ports.Tx) { sessions.SaveSessions(tx, copyReversed(saved)) })
	require.Equal(f, saved[:chat.ErasureBatchSize+1], loadRows(f, store.LoadPendingSessions, alice, bob))

	erasure := chat.Erasure{UserID: alice, SessionID: saved[chat.ErasureBatchSize].ID, Seq: 7}
	f.requireCommit(func(tx ports.Tx) { store.SaveErasures(tx, []chat.Erasure{erasure}) })
	require.Equal(f, saved[chat.ErasureBatchSize:], loadRows(f, store.LoadPendingSessions, alice))
	require.Equal(f, []chat.Erasure{erasure}, loadRows(f, store.LoadErasures, alice, bob))
	require.Equal(f, []chat.Erasure{erasure}, readSnapshot(f, store.LoadAllErasures))
	require.Empty(f, readSnapshot(f.switchApp(), store.LoadAllErasures))

	erasure.Finished = true
	f.requireCommit(func(tx ports.Tx) { store.SaveErasures(tx, []chat.Erasure{erasure}) })
	require.Empty(f, readSnapshot(f, store.LoadAllErasures))
}

// CheckLargeMessagePages checks that a page of them ends early, and that the next one continues from there.
func CheckLargeMessagePages(f Fixture, store ports.MessageStore, sessions ports.SessionStore) {
	drafts := make([]chat.Draft, 5)
	for i := range drafts {
		drafts[i] = chat.Draft{Role: chat.RoleUser, Content: strings.Repeat("x", chat.MaxContentBytes)}
	}
	filter := ports.MessageFilter{Session: newRowKey(alice, f.addMessages(sessions, store, alice, drafts...)[0].SessionID)}
	var sizes []int
	for cursor := ""; cursor != "" || sizes == nil; {
		request, err := paging.NewPageRequest(paging.MaxPageSize, cursor)
		require.NoError(f, err)
		page := readSnapshot(f, func(b ports.Batch, into *paging.Page[chat.Message]) { store.ListMessages(b, filter, request, into) })
		sizes, cursor = append(sizes, len(page.Items)), page.NextCursor
	}
	require.Equal(f, []int{4, 1}, sizes)
}

// CheckPriceStore checks a ports.PriceStore.
func CheckPriceStore(f Fixture, store ports.PriceStore) {
	for _, table := range []chat.PriceTable{
		{Models: []chat.ModelPrice{{ModelCode: "z", PointsPerMessage: 1}, {ModelCode: "a", InputPointsPerMtok: domain.MaxSafeInteger, OutputPointsPerMtok: 2}}},
		{Models: []chat.ModelPrice{{ModelCode: "z"}}},
		{},
	} {
		f.requireCommit(func(tx ports.Tx) { store.ReplacePrices(tx, table) })
		require.Equal(f, table, readSnapshot(f, store.LoadPrices))
		require.Empty(f, readSnapshot(f.switchApp(), store.LoadPrices).Models)
	}
}

// CheckCostStore checks a ports.CostStore, and what a ports.StatsStore aggregates from its rows.
func CheckCostStore(f Fixture, store ports.CostStore, totals ports.StatsStore) {
	day, usage := now.Day(), chat.Usage{Provider: "p", ModelCode: "m", InputTokens: 1, OutputTokens: 2, RawCost: 999_999_999_999, BillableCost: 1, Points: 3}
	var entries []chat.CostEntry
	for _, at := range []domain.Millis{day.Start() - 1, day.Start(), day.End() - 1, day.End()} {
		entries = append(entries, chat.CostEntry{UserID: alice, MessageID: newID(), EventID: "e", Usage: usage, OccurredAtMs: at, CreatedAtMs: now})
	}
	f.requireCommit(func(tx ports.Tx) { store.AddCosts(tx, entries) })
	sum := func(f Fixture, limit int) []chat.CostLine {
		return readSnapshot(f, func(b ports.Batch, into *[]chat.CostLine) { store.SumCosts(b, day.Start()-1, day.End(), limit, into) })
	}
	doubled := chat.Usage{Provider: "p", ModelCode: "m", InputTokens: 2, OutputTokens: 4, RawCost: 1_999_999_999_998, BillableCost: 2, Points: 6}
	require.Equal(f, []chat.CostLine{{Day: day, Messages: 2, Usage: doubled}, {Day: day - 1, Messages: 1, Usage: usage}}, sum(f, 9))
	require.Len(f, sum(f, 1), 1)
	require.Empty(f, sum(f.switchApp(), 9))
	require.Equal(f, stats.DailyTotals{day: {stats.ModelCost: 1_999_999_999_998}}, collectTotals(f, func(b ports.Batch, add func(stats.Total)) {
		totals.SumCosts(b, day.Start(), day.End(), 9, add, new(int64))
	}))

	overbilled := entries[0]
	overbilled.MessageID, overbilled.RawCost = newID(), 0
	f.requireRejected(func(tx ports.Tx) { store.AddCosts(tx, []chat.CostEntry{overbilled}) })
}
