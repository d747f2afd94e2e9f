// Package pipeline executes commands and queries: it decides in memory and commits in groups.
//
// A command names its user, declares its reads, and then decides without I/O. Commands that arrive
// together share one transaction, which locks their users, loads each table once, lets each command
// decide in order, writes each table once and commits. Queries that arrive together share one snapshot.
//
// The invariants:
//
//   - A group gives the results that its commands would give one at a time, in order.
//   - A command that fails, or panics, is rolled back, and does not consume its idempotency key.
//   - A command is answered only after its transaction is durable.
//   - A query joins only a snapshot that is not yet taken, so it sees every earlier answer.
//   - Correctness rests on the database's locks alone, for any number of instances.
//
// The package knows no subject. Subjects reach their state through the handles UserRowTable, RowTable,
// AppendOnlyTable, WriteQueue and ConfigCache.
// Its three components are the batcher (batcher.go), which forms groups, the runner
// (commit.go, snapshot.go), which gives each a transaction, and the unit of work (unit_of_work.go), which holds
// a group's state in between.
package pipeline

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"perkwallet/domain"
	"perkwallet/ports"
)

const (
	// queueTimeout is how long a job may be queued, a locked user's included, before it is rejected.
	queueTimeout = 5 * time.Second
	// transactionTimeout bounds a transaction whose database has stopped answering.
	transactionTimeout = 20 * time.Second
	// maxAttempts bounds the attempts of a transaction that is known not to have committed.
	maxAttempts = 3
)

// Pipeline runs the commands and queries of every app.
type Pipeline struct {
	// OnPanic, if set before the first job, receives the error of each command or query that panicked.
	OnPanic func(error)

	db            ports.Database
	clock         ports.Clock
	idempotency   *idempotencyTable
	getReadLimits func() readLimits

	apps      sync.Map // domain.AppCode to *workers
	observers atomic.Pointer[[]func(domain.AppCode, int)]
}

// appQueues are one app's queues. Scans have their own, so that a slow list delays no benefit check.
type appQueues struct {
	commands, lookups, scans *batcher
	// snapshots and reports are the app's shares of the pool for RunReadOnlyTx and for RunReport.
	snapshots, reports semaphore
}

// New returns a pipeline. It holds goroutines only while it has work, so it needs no stopping.
func New(db ports.Database, store ports.IdempotencyStore, clock ports.Clock) *Pipeline {
	p := &Pipeline{db: db, clock: clock, idempotency: &idempotencyTable{store: store}}
	p.getReadLimits = sync.OnceValue(func() readLimits { return newReadLimits(db.Capacity().Readers) })
	p.observers.Store(new([]func(domain.AppCode, int)))
	return p
}

func (p *Pipeline) getQueues(app domain.AppCode) *appQueues {
	if found, ok := p.apps.Load(app); ok {
		return found.(*appQueues)
	}
	capacity := p.db.Capacity()
	commit := func(jobs []*job, wait bool) []*job { return p.commitGroup(app, jobs, wait) }
	execute := func(jobs []*job, _ bool) []*job {
		p.runQueryGroup(app, jobs)
		return nil
	}
	scan := func(jobs []*job, _ bool) []*job {
		p.runScans(app, jobs)
		return nil
	}
	// Few workers make large groups, and a group's fixed cost is most of what a small one costs. The
	// second worker lets one group decide while the other is at the database.
	found, _ := p.apps.LoadOrStore(app, &appQueues{
		commands:  newBatcher(batcherConfig{workerCount: min(2, capacity.Writers), lockWaitWorkerCount: max(1, capacity.Writers/4), minBatchSize: 24, maxBatchSize: 256, byUser: true}, commit),
		lookups:   newBatcher(batcherConfig{workerCount: min(2, capacity.Readers), minBatchSize: 24, maxBatchSize: 256}, execute),
		scans:     newBatcher(batcherConfig{workerCount: min(4, max(1, capacity.Readers/2)), minBatchSize: 8, maxBatchSize: 16, byUser: true, oneJobPerUser: true}, scan),
		snapshots: newSemaphore(capacity.Readers / 2),
		reports:   newSemaphore(min(maxReportsPerApp, cap(p.getReadLimits().reports)-1)),
	})
	return found.(*appQueues)
}

// Now returns business time: the database's, unless the test clock is stopped.
func (p *Pipeline) Now() domain.Millis {
	if now, stopped := p.clock.GetStoppedTime(); stopped {
		return now
	}
	return p.db.Now()
}

// GetDatabaseTime is for leases and retries, which must advance while the test clock is stopped.
func (p *Pipeline) GetDatabaseTime() domain.Millis { return p.db.Now() }

// OnCommit calls observer after each commit of this instance, with its number of commands (0 for a
// configuration change). It is called on the write path, so it must not block.
func (p *Pipeline) OnCommit(observer func(app domain.AppCode, commands int)) {
	for {
		old := p.observers.Load()
		if p.observers.CompareAndSwap(old, new(append(slices.Clone(*old), observer))) {
			return
		}
	}
}

func (p *Pipeline) notifyCommit(app domain.AppCode, commands int) {
	for _, observer := range *p.observers.Load() {
		observer(app, commands)
	}
}

// GetQueueDepth counts the commands and queries that are waiting for a worker.
func (p *Pipeline) GetQueueDepth() (commands, queries int) {
	for _, value := range p.apps.Range {
		app := value.(*appQueues)
		commands += app.commands.countQueued()
		queries += app.lookups.countQueued() + app.scans.countQueued()
	}
	return commands, queries
}

// finishJob returns a decided job to its caller.
func (p *Pipeline) finishJob(j *job) {
	if p.OnPanic != nil && errors.Is(j.err, errPanicked) {
		p.OnPanic(j.err)
	}
	j.finish(j.err)
}
