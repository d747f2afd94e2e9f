package porttest

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
	"perkwallet/ports"
)

// CheckPointStore checks a ports.PointStore.
func CheckPointStore(f Fixture, store ports.PointStore, sessions ports.SessionStore, messages ports.MessageStore) {
	account := points.Account{Account: ledger.NewAccount(alice, now), OpenHolds: 2}
	account.Balance, account.FrozenBalance, account.LifetimeEarned, account.Version = 9, 4, 9, 3
	save := func(tx ports.Tx) { store.SaveAccounts(tx, []points.Account{account}) }
	f.requireCommit(save)
	f.requireRejected(save) // its BaseVersion is now stale
	account.BaseVersion = account.Version
	require.Equal(f, []points.Account{account}, loadRows(f, store.LoadAccounts, alice, bob))
	require.Empty(f, loadRows(f.switchApp(), store.LoadAccounts, alice))

	message := f.addMessages(sessions, messages, alice, chat.Draft{Role: chat.RoleAssistant, ModelCode: "m", Cost: 1})[0]
	var entries []points.Entry
	for i, movement := range []points.Movement{
		points.NewWelcome(9), points.NewConsumption(message), points.NewGrant(1).ForMessage(message), points.NewGrant(1), points.NewAdjustment(ledger.Debit, 1, "T-1"),
	} {
		line := ledger.Line{UserID: alice, Version: int64(i + 1), Direction: movement.Direction, Amount: movement.Amount}
		entries = append(entries, movement.ToEntry(newID(), line, points.Origin{EventSpace: "backend", EventID: domain.CommandID(fmt.Sprint(i))}, now))
	}
	entries[1].OperatorID, entries[3].EventSpace, entries[3].EventID = new("root"), "system", entries[2].EventID
	f.requireCommit(func(tx ports.Tx) { store.AddEntries(tx, entries) })
	require.Equal(f, copyReversed(entries), listUserRows(f, alice, store.ListEntries))
	require.Empty(f, listUserRows(f, bob, store.ListEntries))
	require.Empty(f, listUserRows(f.switchApp(), alice, store.ListEntries))

	for _, corrupt := range []func(*points.Entry){
		func(e *points.Entry) { e.EventID = entries[0].EventID },
		func(e *points.Entry) { e.Metadata.Charge.MessageSeq++ },
		func(e *points.Entry) { e.Metadata.Charge.MessageID = newID() },
		func(e *points.Entry) { e.BizID = new(newID()) },
	} {
		invalid := entries[1]
		invalid.ID, invalid.Version, invalid.EventID, invalid.Metadata.Charge = newID(), 99, "new", new(message.ToCharge())
		corrupt(&invalid)
		f.requireRejected(func(tx ports.Tx) { store.AddEntries(tx, []points.Entry{invalid}) })
	}
}

// CheckHoldStore checks a ports.HoldStore.
func CheckHoldStore(f Fixture, store ports.HoldStore) {
	newHold := func(user domain.UserID, expiry domain.Millis) points.Hold {
		return points.Hold{UserID: user, HoldID: newID(), Amount: 5, Status: points.Open, ExpiresAtMs: expiry, CreatedAtMs: now - 9}
	}
	due, later, closed, ownedByBob := newHold(alice, now), newHold(alice, now+1), newHold(alice, now), newHold(bob, now-1)
	f.requireCommit(func(tx ports.Tx) { store.SaveHolds(tx, []points.Hold{ownedByBob, due, later, closed}) })
	closed.Status, closed.Amount = points.Settled, 0
	f.requireCommit(func(tx ports.Tx) { store.SaveHolds(tx, []points.Hold{closed}) })
	require.Equal(f, []points.Hold{closed}, loadRows(f, store.LoadHolds, closed.RowKey(), newRowKey(bob, closed.HoldID)))
	require.Empty(f, loadRows(f.switchApp(), store.LoadHolds, closed.RowKey()))

	loadDue := func(b ports.Batch, users []domain.UserID, found func(points.Hold)) {
		store.LoadDueHolds(b, users, now, found)
	}
	require.Equal(f, []points.Hold{due}, loadRows(f, loadDue, alice))
	require.Empty(f, loadRows(f.switchApp(), loadDue, alice))

	scan := func(after domain.UserID, limit int) []points.Hold {
		return readSnapshot(f, func(b ports.Batch, into *[]points.Hold) { store.ScanDueHolds(b, after, now, limit, into) })
	}
	require.Equal(f, []points.Hold{due, ownedByBob}, scan("", 9))
	require.Equal(f, []points.Hold{due}, scan("", 1))
	require.Equal(f, []points.Hold{ownedByBob}, scan(alice, 9))
}
