package pipeline

import (
	"sync"
	"time"

	"perkwallet/domain"
)

// The bounds of one queue. One user may fill only part of it, so that a blocked user starves no other.
const (
	maxQueued        = 8192
	maxQueuedForUser = 2048
	maxQueuedBytes   = 64 << 20
	maxGroupBytes    = 4 << 20
)

// slowGroupThreshold is several times what a group normally takes.
const slowGroupThreshold = 20 * time.Millisecond

var (
	errQueueFull    = domain.ErrUnavailable.WithMessagef("the request queue is full; retry with the same command_id")
	errQueueTimeout = domain.ErrUnavailable.WithMessagef("queue wait exceeded %s; retry with the same command_id", queueTimeout)
)

// batcherConfig is how a batcher forms its groups.
type batcherConfig struct {
	workerCount  int
	maxBatchSize int
	// minBatchSize is how many jobs must be waiting before a further worker starts.
	minBatchSize int
	// byUser keeps each user's jobs in order, and in one group at a time.
	byUser bool
	// oneJobPerUser, with byUser, limits a user to one job in a group. Jobs about no user are not limited.
	oneJobPerUser bool
	// lockWaitWorkerCount is how many workers serve users whose lock is held elsewhere, one user a group.
	lockWaitWorkerCount int
}

// runFunc finishes a group's jobs, except those it returns, whose users are locked elsewhere.
// With wait, the group has one user, and it may wait a little for their lock.
type runFunc func(jobs []*job, wait bool) (contended []*job)

// batcher turns a stream of jobs into groups. A free worker takes whatever is waiting, with no timer:
// a lone job starts at once, and groups grow by themselves exactly when the workers are busy.
type batcher struct {
	batcherConfig
	run runFunc

	mu                 sync.Mutex
	queue              []*job
	bytes              int
	users              map[domain.UserID]*userQueueState
	running            map[bool]int // running workers, by whether they wait
	lastDequeued       time.Time
	isRecheckScheduled bool
}

// userQueueState is the state of a user with unfinished jobs.
type userQueueState struct {
	jobCount  int
	group     *[]*job // the group that has the user now, if any
	contended bool    // their lock was last found taken, so they need a lock-wait worker
}

func newBatcher(config batcherConfig, run runFunc) *batcher {
	return &batcher{batcherConfig: config, run: run, users: map[domain.UserID]*userQueueState{}, running: map[bool]int{}}
}

func (b *batcher) countQueued() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.queue)
}

// submit queues a job, or finishes it at once if the queue is full.
func (b *batcher) submit(j *job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	user := b.users[j.scope.User]
	if len(b.queue) >= maxQueued || b.bytes+j.scope.Bytes > maxQueuedBytes || (user != nil && user.jobCount >= maxQueuedForUser) {
		j.finish(errQueueFull)
		return
	}
	if user == nil && b.byUser && (j.scope.User != "" || !b.oneJobPerUser) {
		user = &userQueueState{}
		b.users[j.scope.User] = user
	}
	if user != nil {
		user.jobCount++
	}
	b.enqueue(j)
	b.startWorkerFor(user)
}

func (b *batcher) enqueue(j *job) {
	b.queue = append(b.queue, j)
	b.bytes += j.scope.Bytes
}

// startWorkerFor starts a worker of the kind that user needs, if one is free and the user is too.
func (b *batcher) startWorkerFor(user *userQueueState) {
	if user != nil && user.group != nil {
		return
	}
	wait, limit := false, b.workerCount
	if user != nil && user.contended {
		wait, limit = true, b.lockWaitWorkerCount
	}
	switch {
	case b.running[wait] == limit:
	case b.shouldStartGroup(wait, b.running[wait]):
		b.running[wait]++
		go b.runWorker(wait)
	default:
		b.scheduleRecheck()
	}
}

// scheduleRecheck looks again after slowGroupThreshold, so that jobs left for a running worker are not stuck behind it.
func (b *batcher) scheduleRecheck() {
	if b.isRecheckScheduled || len(b.queue) == 0 {
		return
	}
	b.isRecheckScheduled = true
	time.AfterFunc(slowGroupThreshold, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.isRecheckScheduled = false; len(b.queue) > 0 {
			b.startWorkerFor(nil)
		}
	})
}

// shouldStartGroup reports whether a group should start beside others that are running. A small one costs
// nearly what a large one does, so a few jobs are left for the next worker that finishes, unless that
// is taking unusually long.
func (b *batcher) shouldStartGroup(wait bool, runningCount int) bool {
	return wait || runningCount == 0 || len(b.queue) >= b.minBatchSize || time.Since(b.lastDequeued) >= slowGroupThreshold
}

func (b *batcher) runWorker(wait bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer func() { b.running[wait]-- }()
	for b.shouldStartGroup(wait, b.running[wait]-1) {
		group := b.takeGroup(wait)
		if len(group) == 0 {
			return
		}
		users := b.listUsers(group)
		b.mu.Unlock()
		contended := b.run(group, wait)
		b.mu.Lock()
		b.releaseUsers(users, contended, wait)
	}
	b.scheduleRecheck()
}

// takeGroup removes the next group from the queue, and rejects jobs that have exceeded queueTimeout.
func (b *batcher) takeGroup(wait bool) []*job {
	var group []*job
	now, bytes, full := time.Now(), 0, false
	remaining := b.queue[:0]
	for _, j := range b.queue {
		user := b.users[j.scope.User]
		switch {
		case full:
			remaining = append(remaining, j)
			continue
		case now.After(j.deadline) || j.ctx.Err() != nil:
			b.decrementJobCount(j.scope.User)
			j.finish(errQueueTimeout)
		case !user.canJoin(&group, wait), b.oneJobPerUser && user != nil && user.group != nil:
			remaining = append(remaining, j)
			continue
		case j.scope.ExclusiveTx && len(group) > 0:
			remaining, full = append(remaining, j), true
			continue
		default:
			if user != nil {
				user.group = &group
			}
			group, bytes = append(group, j), bytes+j.scope.Bytes
			full = j.scope.ExclusiveTx || len(group) == b.maxBatchSize || bytes >= maxGroupBytes
		}
		b.bytes -= j.scope.Bytes
	}
	clear(b.queue[len(remaining):])
	b.queue = remaining
	if !wait && len(group) > 0 {
		b.lastDequeued = now
	}
	return group
}

// canJoin reports whether the user's next job belongs in the group that a worker is forming.
func (t *userQueueState) canJoin(group *[]*job, wait bool) bool {
	switch {
	case t == nil || t.group == group:
		return true
	case t.group != nil || t.contended != wait:
		return false
	}
	return !wait || len(*group) == 0
}

// listUsers notes each job's user before the group runs, since a finished job is its caller's again.
func (b *batcher) listUsers(group []*job) []domain.UserID {
	if !b.byUser {
		return nil
	}
	users := make([]domain.UserID, len(group))
	for i, j := range group {
		users[i] = j.scope.User
	}
	return users
}

// releaseUsers frees a group's users, and queues its contended jobs again.
func (b *batcher) releaseUsers(users []domain.UserID, contended []*job, wait bool) {
	for _, id := range users {
		if user := b.users[id]; user != nil {
			user.group, user.contended = nil, false
		}
	}
	if len(contended) > 0 {
		b.requeue(contended)
	}
	for _, id := range users {
		b.decrementJobCount(id)
		// This worker goes on with users of its own kind. The others need a worker of theirs.
		if user := b.users[id]; user != nil && user.contended != wait {
			b.startWorkerFor(user)
		}
	}
}

// requeue sends contended users to the back, so that they share the lock-wait workers round-robin. Their
// newer jobs go with them, to stay in order.
func (b *batcher) requeue(contended []*job) {
	moved := map[domain.UserID]bool{}
	for _, j := range contended {
		moved[j.scope.User] = true
		b.users[j.scope.User].contended = true
		b.users[j.scope.User].jobCount++
	}
	queued := b.queue
	b.queue, b.bytes = make([]*job, 0, len(queued)+len(contended)), 0
	for _, j := range queued {
		if moved[j.scope.User] {
			contended = append(contended, j)
		} else {
			b.enqueue(j)
		}
	}
	for _, j := range contended {
		b.enqueue(j)
	}
}

func (b *batcher) decrementJobCount(id domain.UserID) {
	if user := b.users[id]; user != nil {
		if user.jobCount--; user.jobCount == 0 {
			delete(b.users, id)
		}
	}
}
