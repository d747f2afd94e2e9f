// Package porttest is the suite that every store passes. Each exported function checks one port's
// contract. It takes a Fixture on an empty, migrated database, and the store under test.
package porttest

import (
	"context"
	"slices"
	"testing"
	"time"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/profile"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// The apps and users that a Fixture has. Both apps have both users, so a store that omits the app
// or the user in a query fails.
const (
	firstApp  domain.AppCode = "one"
	secondApp domain.AppCode = "two"
	alice     domain.UserID  = "alice"
	bob       domain.UserID  = "bob"

	// now is an instant with every digit in use.
	now domain.Millis = 1_893_456_789_123
)

// Fixture is a database with two apps and their users.
type Fixture struct {
	*testing.T
	db  ports.Database
	app domain.AppCode
}

// NewFixture fills an empty database.
func NewFixture(t *testing.T, db ports.Database, apps ports.AppStore, profiles ports.ProfileStore) Fixture {
	t.Helper()
	f := Fixture{T: t, db: db, app: firstApp}
	for _, target := range []Fixture{f, f.switchApp()} {
		target.requireCommit(func(tx ports.Tx) {
			profiles.SaveProfiles(tx, []profile.Profile{profile.New(alice, now), profile.New(bob, now)})
			apps.SaveApp(tx, newApp(target.app))
		})
	}
	return f
}

func newApp(code domain.AppCode) app.App {
	return app.App{
		Code: code, Name: "App", Preset: "none", Secret: "secret of " + string(code),
		ProfileWrites: app.UserWrites, CreatedAtMs: now,
	}
}

// switchApp returns the fixture for the other app.
func (f Fixture) switchApp() Fixture {
	f.app = secondApp
	return f
}

// beginTx opens a writing transaction, which the caller closes.
func (f Fixture) beginTx(lockTimeout time.Duration) ports.Tx {
	tx, err := f.db.Begin(context.Background(), f.app, lockTimeout)
	require.NoError(f, err)
	return tx
}

// commitTx commits what queue queues.
func (f Fixture) commitTx(queue func(ports.Tx)) error {
	tx, err := f.db.Begin(f.Context(), f.app, time.Minute)
	if err != nil {
		return err
	}
	defer tx.Close()
	queue(tx)
	return tx.Commit(f.Context())
}

// requireCommit is commitTx for statements that must succeed.
func (f Fixture) requireCommit(queue func(ports.Tx)) {
	f.Helper()
	require.NoError(f, f.commitTx(queue))
}

// requireRejected is commitTx for statements that the database must reject.
func (f Fixture) requireRejected(queue func(ports.Tx)) {
	f.Helper()
	require.ErrorIs(f, f.commitTx(queue), ports.ErrRejected)
}

// readSnapshot returns what queue's statements put in their target, from one snapshot.
func readSnapshot[T any](f Fixture, queue func(b ports.Batch, into *T)) (target T) {
	f.Helper()
	tx, err := f.db.Snapshot(f.Context(), f.app)
	require.NoError(f, err)
	defer tx.Close()
	queue(tx, &target)
	require.NoError(f, tx.Commit(f.Context()))
	return target
}

// loadRows returns the rows that a lookup finds for keys.
func loadRows[K, T any](f Fixture, lookup func(ports.Batch, []K, func(T)), keys ...K) []T {
	f.Helper()
	return readSnapshot(f, func(b ports.Batch, into *[]T) { lookup(b, keys, func(row T) { *into = append(*into, row) }) })
}

// listAll follows a list to its end, two rows a page.
func listAll[T any](f Fixture, list func(ports.Batch, paging.PageRequest, *paging.Page[T])) (all []T) {
	f.Helper()
	for cursor := ""; ; {
		request, err := paging.NewPageRequest(2, cursor)
		require.NoError(f, err)
		page := readSnapshot(f, func(b ports.Batch, into *paging.Page[T]) { list(b, request, into) })
		require.True(f, len(page.Items) > 0 || cursor == "", "a cursor was given for an empty page")
		all = append(all, page.Items...)
		if cursor = page.NextCursor; cursor == "" {
			return all
		}
	}
}

// listUserRows is listAll for one user's list.
func listUserRows[T any](f Fixture, user domain.UserID, list func(ports.Batch, domain.UserID, paging.PageRequest, *paging.Page[T])) []T {
	f.Helper()
	return listAll(f, func(b ports.Batch, page paging.PageRequest, into *paging.Page[T]) { list(b, user, page, into) })
}

func newRowKey[K comparable](user domain.UserID, key K) domain.RowKey[K] {
	return domain.RowKey[K]{User: user, Key: key}
}

func newID() uuid.UUID { return uuid.NewV7() }

func copyReversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}
