package porttest

import (
	"errors"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/profile"
	"perkwallet/ports"
)

// CheckDatabase checks transactions and locks. It uses accounts as something to write.
func CheckDatabase(f Fixture, accounts ports.AccountStore, profiles ports.ProfileStore) {
	checkRollback(f, accounts)
	checkSnapshotIsolation(f, accounts)
	checkUserLockSerialization(f, accounts)
	checkUserStatuses(f, profiles)
	checkConcurrentRegistration(f, profiles)
	checkRevisionChange(f)
	if f.db.Capacity().Writers > 1 {
		checkSkipLocked(f)
		checkAppLockExclusion(f)
	}
}

func checkRollback(f Fixture, accounts ports.AccountStore) {
	tx := f.beginTx(time.Second)
	accounts.SaveAccounts(tx, []ledger.Account{ledger.NewAccount(alice, now)})
	require.NoError(f, tx.Flush(f.Context()))
	tx.Close()
	require.Empty(f, loadRows(f, accounts.LoadAccounts, alice), "closed without a commit")

	f.requireRejected(func(tx ports.Tx) {
		accounts.SaveAccounts(tx, []ledger.Account{ledger.NewAccount(alice, now)})
		accounts.SaveAccounts(tx, []ledger.Account{{UserID: bob, Balance: -1}})
	})
	require.Empty(f, loadRows(f, accounts.LoadAccounts, alice), "a later statement failed")
}

func checkSnapshotIsolation(f Fixture, accounts ports.AccountStore) {
	snapshot, err := f.db.Snapshot(f.Context(), f.app)
	require.NoError(f, err)
	defer snapshot.Close()
	rowCount := 0
	loadAccount := func() {
		accounts.LoadAccounts(snapshot, []domain.UserID{alice}, func(ledger.Account) { rowCount++ })
		require.NoError(f, snapshot.Flush(f.Context()))
	}
	loadAccount()
	f.requireCommit(func(tx ports.Tx) { accounts.SaveAccounts(tx, []ledger.Account{ledger.NewAccount(alice, now)}) })
	loadAccount()
	require.Zero(f, rowCount)
}

// checkUserLockSerialization has each goroutine read after locking, in the same send, as the pipeline does.
func checkUserLockSerialization(f Fixture, accounts ports.AccountStore) {
	const goroutineCount = 12
	runConcurrently(goroutineCount, func() {
		assert.NoError(f, f.commitTx(func(tx ports.Tx) {
			var account ledger.Account
			tx.LockUsers(ports.UserLocks{Users: []domain.UserID{alice}, Wait: true}, func(ports.UserLock) {})
			accounts.LoadAccounts(tx, []domain.UserID{alice}, func(found ledger.Account) { account = found })
			assert.NoError(f, tx.Flush(f.Context()))
			posting, err := account.Post(ledger.Coin, ledger.Credit, 1, now)
			assert.NoError(f, err)
			accounts.SaveAccounts(tx, []ledger.Account{posting.Account})
		}))
	})
	require.EqualValues(f, goroutineCount, loadRows(f, accounts.LoadAccounts, alice)[0].Balance)
}

func checkUserStatuses(f Fixture, profiles ports.ProfileStore) {
	deletedProfile := profile.New("deleted", now)
	deletedProfile.DeletedAt = new(now)
	f.requireCommit(func(tx ports.Tx) { profiles.SaveProfiles(tx, []profile.Profile{deletedProfile}) })
	require.Equal(f, new(now), loadRows(f, profiles.LoadProfiles, deletedProfile.UserID)[0].DeletedAt)

	users := []domain.UserID{alice, "deleted", "nobody"}
	locked, loaded := map[domain.UserID]domain.UserStatus{}, map[domain.UserID]domain.UserStatus{}
	f.requireCommit(func(tx ports.Tx) {
		tx.LockUsers(ports.UserLocks{Users: users}, func(u ports.UserLock) { locked[u.User] = u.Status })
		tx.LoadUsers(users, func(u ports.UserLock) { loaded[u.User] = u.Status })
	})
	for _, found := range []map[domain.UserID]domain.UserStatus{locked, loaded} {
		require.Equal(f, []domain.UserStatus{domain.UserRegistered, domain.UserDeleted, domain.UserUnknown}, []domain.UserStatus{found[alice], found["deleted"], found["nobody"]})
	}
}

func checkConcurrentRegistration(f Fixture, profiles ports.ProfileStore) {
	newUsers := []domain.UserID{"new-user"}
	successes := make(chan struct{}, 12)
	runConcurrently(cap(successes), func() {
		assert.NoError(f, f.commitTx(func(tx ports.Tx) {
			var status domain.UserStatus
			tx.LockUsers(ports.UserLocks{Users: newUsers, Registering: newUsers, Wait: true}, func(u ports.UserLock) { status = u.Status })
			if assert.NoError(f, tx.Flush(f.Context())) && status == domain.UserUnknown {
				profiles.SaveProfiles(tx, []profile.Profile{profile.New(newUsers[0], now)})
				successes <- struct{}{}
			}
		}))
	})
	require.Len(f, successes, 1)
}

func checkRevisionChange(f Fixture) {
	loadRevision := func(target Fixture) int64 {
		return readSnapshot(target, func(b ports.Batch, into *int64) { b.(ports.Tx).LoadRevision(into) })
	}
	before, others := loadRevision(f), loadRevision(f.switchApp())
	f.requireCommit(ports.Tx.IncrementRevision)
	require.NotEqual(f, before, loadRevision(f))
	require.Equal(f, others, loadRevision(f.switchApp()))
}

func checkSkipLocked(f Fixture) {
	holder := f.beginTx(time.Second)
	defer holder.Close()
	holder.LockUsers(ports.UserLocks{Users: []domain.UserID{alice, "unregistered"}, Registering: []domain.UserID{"unregistered"}}, func(ports.UserLock) {})
	require.NoError(f, holder.Flush(f.Context()))

	listBusyUsers := func(target Fixture) (users []domain.UserID) {
		target.requireCommit(func(tx ports.Tx) {
			request := ports.UserLocks{Users: []domain.UserID{alice, bob, "nobody", "unregistered"}, Registering: []domain.UserID{"unregistered"}}
			tx.LockUsers(request, func(u ports.UserLock) {
				if u.Busy {
					users = append(users, u.User)
				}
			})
		})
		return users
	}
	require.ElementsMatch(f, []domain.UserID{alice, "unregistered"}, listBusyUsers(f))
	require.Empty(f, listBusyUsers(f.switchApp()))
	require.True(f, hitsLockTimeout(f, func(tx ports.Tx) {
		tx.LockUsers(ports.UserLocks{Users: []domain.UserID{alice}, Wait: true}, func(ports.UserLock) {})
	}))
}

func checkAppLockExclusion(f Fixture) {
	holder := f.beginTx(time.Second)
	defer holder.Close()
	holder.LockApp(false)
	require.NoError(f, holder.Flush(f.Context()))
	require.False(f, hitsLockTimeout(f, func(tx ports.Tx) { tx.LockApp(false) }))
	require.True(f, hitsLockTimeout(f, func(tx ports.Tx) { tx.LockApp(true) }))
	require.False(f, hitsLockTimeout(f.switchApp(), func(tx ports.Tx) { tx.LockApp(true) }))
}

func hitsLockTimeout(f Fixture, lock func(ports.Tx)) bool {
	tx := f.beginTx(20 * time.Millisecond)
	defer tx.Close()
	lock(tx)
	err := tx.Flush(f.Context())
	if !errors.Is(err, ports.ErrLockTimeout) {
		require.NoError(f, err)
	}
	return err != nil
}

func runConcurrently(goroutineCount int, run func()) {
	var group sync.WaitGroup
	for range goroutineCount {
		group.Go(run)
	}
	group.Wait()
}
