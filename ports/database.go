package ports

import (
	"context"
	"errors"
	"time"

	"perkwallet/domain"
)

// The failures of a transaction that callers handle differently. After any other error the
// transaction has not committed, and trying again may help.
var (
	// ErrRejected means that the database rejected the data itself: a constraint, or a bad value.
	ErrRejected = errors.New("the database rejected the data")
	// ErrLockTimeout means that another transaction held a lock for too long.
	ErrLockTimeout = errors.New("timed out waiting for a lock")
	// ErrOutcomeUnknown means that a commit was sent and may or may not have happened.
	ErrOutcomeUnknown = errors.New("the outcome of the commit is unknown")
)

// Database opens transactions. Each is confined to one app and holds one connection.
type Database interface {
	// Begin opens a writing transaction in which each statement sees all that committed before it.
	// No statement waits longer than lockTimeout for a lock.
	Begin(ctx context.Context, app domain.AppCode, lockTimeout time.Duration) (Tx, error)
	// Snapshot opens a read-only transaction that sees one instant, no earlier than its first send.
	Snapshot(ctx context.Context, app domain.AppCode) (Tx, error)
	// Capacity says how many transactions can usefully run at once.
	Capacity() Capacity
	// Now returns the database's time, without a round trip. After a transaction's send it is not earlier
	// than the time at which that transaction took its snapshot or the app's lock.
	Now() domain.Millis
	// Ping commits a write, and so fails on a database that is read-only or does not answer.
	Ping(ctx context.Context) error
}

// Capacity is a number of transactions.
type Capacity struct {
	Writers int
	Readers int
}

// Batch is where stores queue statements. It is only ever a Tx from the stores' own Database, or a
// wrapper that returns that Tx from a method Unwrap() Batch.
type Batch interface {
	App() domain.AppCode
}

// Tx is a transaction. Reads and locks are sent in the order queued. Writes follow the reads of the
// same send, in an order that the store picks to satisfy its foreign keys.
type Tx interface {
	Batch
	// LockApp queues the app's lock: shared for commands, exclusive for configuration. It comes first.
	LockApp(exclusive bool)
	// LockUsers queues the users' locks. One lock guards all that its user owns.
	LockUsers(request UserLocks, locked func(UserLock))
	// LoadUsers queues a read of the users' statuses, with no lock. Unknown users are omitted.
	LoadUsers(users []domain.UserID, found func(UserLock))
	// LoadRevision queues a read of the number that identifies the app's configuration.
	LoadRevision(into *int64)
	// IncrementRevision queues its replacement by one never used before, even if the database has been restored.
	IncrementRevision()
	// Flush sends what is queued.
	Flush(ctx context.Context) error
	// Commit sends what is queued together with the commit, and returns once that is durable.
	Commit(ctx context.Context) error
	// Close rolls back unless Commit succeeded, and frees the connection. Call it exactly once.
	Close()
}

// UserLocks asks for the locks of some users.
type UserLocks struct {
	Users []domain.UserID // sorted
	// Registering lists those of Users who may not exist yet. Their ids are locked too, so that
	// two transactions cannot both register one.
	Registering []domain.UserID
	// Wait waits for locks that others hold, instead of reporting those users as Busy.
	Wait bool
}

// UserLock is the outcome for one user. Unknown users may be omitted, and a busy one may be
// reported a second time as not busy: the user is busy all the same.
type UserLock struct {
	User   domain.UserID
	Status domain.UserStatus
	Busy   bool
}
