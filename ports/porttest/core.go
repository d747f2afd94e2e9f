package porttest

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/audit"
	"perkwallet/domain/event"
	"perkwallet/domain/ledger"
	"perkwallet/ports"
)

// CheckIdempotencyStore checks a ports.IdempotencyStore.
func CheckIdempotencyStore(f Fixture, store ports.IdempotencyStore) {
	newRecord := func(space ports.IdempotencyNamespace, user domain.UserID, id domain.CommandID) ports.IdempotencyRecord {
		return ports.IdempotencyRecord{IdempotencyKey: space.NewKey(user, id), Fingerprint: []byte{0, 255}, Reply: `{"n":9007199254740991}`}
	}
	shortLived := newRecord(ports.NamespaceUser, bob, "c")
	shortLived.ExpiresAtMs = new(now)
	permanent := []ports.IdempotencyRecord{newRecord(ports.NamespaceVip, alice, "c"), newRecord(ports.NamespaceCoins, alice, "c"), newRecord(ports.NamespaceUser, alice, "c")}
	keys := []ports.IdempotencyKey{permanent[0].IdempotencyKey, permanent[1].IdempotencyKey, permanent[2].IdempotencyKey, shortLived.IdempotencyKey, ports.NamespaceUser.NewKey(alice, "C")}
	f.requireCommit(func(tx ports.Tx) {
		store.AddIdempotencyRecords(tx, append([]ports.IdempotencyRecord{shortLived}, permanent...))
	})
	require.ElementsMatch(f, append([]ports.IdempotencyRecord{shortLived}, permanent...), loadRows(f, store.LoadIdempotencyRecords, keys...))
	require.Empty(f, loadRows(f.switchApp(), store.LoadIdempotencyRecords, keys...))

	for at, expected := range []int{0, 1} {
		pruned := 0
		f.requireCommit(func(tx ports.Tx) { store.PruneIdempotencyRecords(tx, now-1+domain.Millis(at), 10, &pruned) })
		require.Equal(f, expected, pruned)
	}
	require.ElementsMatch(f, permanent, loadRows(f, store.LoadIdempotencyRecords, keys...))

	successes := make(chan struct{}, 12)
	runConcurrently(cap(successes), func() {
		err := f.commitTx(func(tx ports.Tx) {
			store.AddIdempotencyRecords(tx, []ports.IdempotencyRecord{newRecord(ports.NamespaceVip, bob, "raced")})
		})
		if err == nil {
			successes <- struct{}{}
		} else {
			assert.ErrorIs(f, err, ports.ErrRejected)
		}
	})
	require.Len(f, successes, 1)
}

// CheckEventStore checks that a ports.EventStore numbers events with no gaps.
func CheckEventStore(f Fixture, store ports.EventStore) {
	newEvent := func(n int64) event.Event {
		return event.New(newID(), alice, now, ledger.WalletBalanceChanged{Version: n})
	}
	rolledBack := f.beginTx(time.Second)
	store.AddEvents(rolledBack, []event.Event{newEvent(0)})
	require.NoError(f, rolledBack.Flush(f.Context()))
	rolledBack.Close()

	const writers = 10
	runConcurrently(writers, func() {
		assert.NoError(f, f.commitTx(func(tx ports.Tx) { store.AddEvents(tx, []event.Event{newEvent(0), newEvent(1), newEvent(2)}) }))
	})
	loadAfter := func(target Fixture, seq int64, limit int) []event.Event {
		return readSnapshot(target, func(b ports.Batch, into *[]event.Event) { store.LoadEvents(b, seq, limit, into) })
	}
	all := loadAfter(f, 0, 1000)
	require.Len(f, all, 3*writers)
	for i, found := range all {
		require.EqualValues(f, i+1, found.Seq)
		require.Equal(f, newEvent(int64(i%3)).Data, found.Data, "a transaction's events stay together, in order")
	}
	require.Equal(f, all[4:6], loadAfter(f, 4, 2))
	require.Equal(f, event.SeqRange{LastSeq: 3 * writers}, readSnapshot(f, store.LoadSeqRange))
	require.Empty(f, loadAfter(f.switchApp(), 0, 10))
}

// CheckAppStore checks a ports.AppStore.
func CheckAppStore(f Fixture, store ports.AppStore) {
	updated := newApp(firstApp)
	updated.Auth, updated.CorsOrigins = app.Auth{JwksURL: "https://id.example/keys", Audience: "a", AllowAnonymous: true}, []string{"https://app.example"}
	f.requireCommit(func(tx ports.Tx) { store.SaveApp(tx, updated) })
	require.Equal(f, updated, readSnapshot(f, store.LoadApp))
	require.Equal(f, []app.App{updated, newApp(secondApp)}, readSnapshot(f, store.LoadApps))
	require.Equal(f, []app.App{newApp(secondApp), updated}, listAll(f, store.ListApps))

	f.switchApp().requireRejected(func(tx ports.Tx) { store.SaveApp(tx, updated) })
	f.requireRejected(func(tx ports.Tx) { store.SaveApp(tx, newApp(secondApp)) })
}

// CheckKeyStore checks a ports.KeyStore together with the ports.Credentials that finds its keys.
func CheckKeyStore(f Fixture, store ports.KeyStore, credentials ports.Credentials) {
	hash := app.HashKey("key")
	key := app.Key{KeyID: newID(), Name: "n", Role: domain.RoleViewer, KeyHash: hash[:], CreatedAtMs: now}
	f.requireCommit(func(tx ports.Tx) { store.SaveKey(tx, key) })
	found, err := credentials.FindKey(f.Context(), hash)
	require.NoError(f, err)
	require.Equal(f, []any{key.KeyID, firstApp, domain.RoleViewer}, []any{found.KeyID, found.App, found.Role})
	require.Equal(f, []app.Key{key}, listAll(f, store.ListKeys))
	require.Zero(f, readSnapshot(f.switchApp(), func(b ports.Batch, into *app.Key) { store.LoadKey(b, key.KeyID, into) }))

	key.RevokedAtMs = new(now)
	f.requireCommit(func(tx ports.Tx) { store.SaveKey(tx, key) })
	_, err = credentials.FindKey(f.Context(), hash)
	require.ErrorIs(f, err, app.ErrKeyNotFound)
	require.Empty(f, listAll(f, store.ListKeys))

	for _, step := range []struct {
		key           string
		replace, want bool
	}{{"first", false, true}, {"second", false, false}, {"third", true, true}} {
		saved, err := credentials.SaveRootKey(f.Context(), app.HashKey(step.key), step.replace)
		require.NoError(f, err)
		isRootKey, err := credentials.IsRootKey(f.Context(), app.HashKey(step.key))
		require.NoError(f, err)
		require.Equal(f, []bool{step.want, step.want}, []bool{saved, isRootKey}, step.key)
	}
}

// CheckAuditStore checks a ports.AuditStore.
func CheckAuditStore(f Fixture, store ports.AuditStore) {
	var records []audit.Record
	for n := range 5 {
		records = append(records, audit.NewRecord(newID(), domain.RequestContext{OperatorID: "root"}, now, audit.Change{Action: "test", After: n}))
	}
	f.requireCommit(func(tx ports.Tx) { store.AddRecords(tx, records) })
	require.Equal(f, copyReversed(records), listAll(f, store.ListRecords))
	require.Empty(f, listAll(f.switchApp(), store.ListRecords))
}
