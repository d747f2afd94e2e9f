// Package pipelinetest runs commands and queries through the real pipeline, on the mock Database and
// in-memory tables.
//
// As with a real store, a read delivers its rows only when its transaction is flushed, and a write is
// visible to other transactions only after the commit. A panic in a command or query, which includes a
// read that DeclareReads omitted, fails the test. The tables hold one app's rows, and take no locks.
package pipelinetest

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang/mock/gomock"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/mocks"
	"perkwallet/ports"
)

// StartTime is the clock's initial value: 2027-01-15T12:00:00Z.
const StartTime domain.Millis = 1_800_014_400_000

// Harness is a pipeline and its mocked ports.
type Harness struct {
	Pipeline *pipeline.Pipeline
	// Controller creates further mocks.
	Controller       *gomock.Controller
	Database         *mocks.MockDatabase
	IdempotencyStore *mocks.MockIdempotencyStore

	UserStatuses       *Table[ports.UserLock]
	IdempotencyRecords *Table[ports.IdempotencyRecord]

	now, revision atomic.Int64
	// mutex guards the committed rows of every table.
	mutex               sync.Mutex
	flushErr, commitErr atomic.Pointer[error]
	stubs               map[uintptr]*gomock.Call
}

// New returns a harness with no users, whose clock is stopped at StartTime.
func New(t testing.TB) *Harness {
	h := &Harness{Controller: gomock.NewController(panicReporter{t}), stubs: map[uintptr]*gomock.Call{}}
	h.SetTime(StartTime)
	h.UserStatuses = NewTable(h, func(u ports.UserLock) any { return u.User })
	h.IdempotencyRecords = NewTable(h, func(r ports.IdempotencyRecord) any { return r.IdempotencyKey })

	h.Database = mocks.NewMockDatabase(h.Controller)
	begin := func(_ context.Context, app domain.AppCode) (ports.Tx, error) {
		return &transaction{harness: h, app: app}, nil
	}
	h.Stub(h.Database.EXPECT().Snapshot, begin)
	h.Stub(h.Database.EXPECT().Begin, func(ctx context.Context, app domain.AppCode, _ time.Duration) (ports.Tx, error) {
		return begin(ctx, app)
	})
	h.Stub(h.Database.EXPECT().Capacity, func() ports.Capacity { return ports.Capacity{Writers: 1, Readers: 4} })
	h.Stub(h.Database.EXPECT().Now, h.Now)

	h.IdempotencyStore = mocks.NewMockIdempotencyStore(h.Controller)
	h.Stub(h.IdempotencyStore.EXPECT().AddIdempotencyRecords, h.IdempotencyRecords.Add)
	h.Stub(h.IdempotencyStore.EXPECT().LoadIdempotencyRecords, func(b ports.Batch, keys []ports.IdempotencyKey, found func(ports.IdempotencyRecord)) {
		h.IdempotencyRecords.Find(b, func(r ports.IdempotencyRecord) bool { return slices.Contains(keys, r.IdempotencyKey) }, found)
	})

	clock := mocks.NewMockClock(h.Controller)
	h.Stub(clock.EXPECT().GetStoppedTime, func() (domain.Millis, bool) { return 0, false })
	h.Pipeline = pipeline.New(h.Database, h.IdempotencyStore, clock)
	h.Pipeline.OnPanic = func(err error) { t.Errorf("a command or query panicked: %v", err) }
	return h
}

// Now returns the database's time, which is also business time.
func (h *Harness) Now() domain.Millis { return domain.Millis(h.now.Load()) }

// SetTime sets the clock, forward or backward.
func (h *Harness) SetTime(now domain.Millis) { h.now.Store(int64(now)) }

// AdvanceTime moves the clock forward.
func (h *Harness) AdvanceTime(duration domain.Duration) { h.now.Add(int64(duration)) }

// SetUserStatus stores a user's status without running a command.
func (h *Harness) SetUserStatus(user domain.UserID, status domain.UserStatus) {
	h.UserStatuses.Put(ports.UserLock{User: user, Status: status})
}

// IncrementRevision invalidates every pipeline.ConfigCache. Call it after a Table.Put of configuration.
func (h *Harness) IncrementRevision() { h.revision.Add(1) }

// FailFlushes makes every Tx.Flush return err, until it is called with nil.
func (h *Harness) FailFlushes(err error) { h.flushErr.Store(&err) }

// FailCommits makes the Commit of every transaction that has writes return err, until it is called with
// nil. With ports.ErrOutcomeUnknown the writes are committed nevertheless.
func (h *Harness) FailCommits(err error) { h.commitErr.Store(&err) }
