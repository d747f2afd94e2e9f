package pipeline

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
)

// batcherFixture blocks each group until the test releases it. A job's name is its user and then a number.
type batcherFixture struct {
	*batcher
	t      *testing.T
	groups chan blockedGroup
}

type blockedGroup struct {
	names string
	wait  bool
	// release finishes the group, but for the jobs of the users in its text.
	release chan<- string
}

func newBatcherFixture(t *testing.T, config batcherConfig) *batcherFixture {
	s := &batcherFixture{t: t, groups: make(chan blockedGroup, 100)}
	s.batcher = newBatcher(config, func(jobs []*job, wait bool) (contended []*job) {
		var names []string
		for _, j := range jobs {
			names = append(names, j.scope.RequestID)
		}
		release := make(chan string)
		s.groups <- blockedGroup{strings.Join(names, " "), wait, release}
		locked := <-release
		for _, j := range jobs {
			if strings.Contains(locked, string(j.scope.User)) {
				contended = append(contended, j)
			} else {
				j.finish(nil)
			}
		}
		return contended
	})
	return s
}

func (s *batcherFixture) submitJobs(names string, edits ...func(*job)) (last *pendingJob[int]) {
	for name := range strings.FieldsSeq(names) {
		last = newPendingJob[int](context.Background(), Scope{User: domain.UserID(name[:1]), RequestID: name})
		for _, edit := range edits {
			edit(&last.job)
		}
		s.submit(&last.job)
		synctest.Wait()
	}
	return last
}

// requireGroup expects a group to be running, and returns what ends it.
func (s *batcherFixture) requireGroup(names string, wait bool) (release func(locked string)) {
	s.t.Helper()
	require.NotEmpty(s.t, s.groups, "no group is running")
	group := <-s.groups
	require.Equal(s.t, []any{names, wait}, []any{group.names, group.wait})
	return func(locked string) {
		group.release <- locked
		synctest.Wait()
	}
}

func (s *batcherFixture) requireIdle() {
	s.t.Helper()
	require.Empty(s.t, s.groups)
	require.Empty(s.t, s.users)
	require.Equal(s.t, []int{0, 0, 0, 0}, []int{len(s.queue), s.bytes, s.running[false], s.running[true]})
}

func TestFirstJobStartsImmediatelyAndLaterJobsAreBatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newBatcherFixture(t, batcherConfig{workerCount: 1, maxBatchSize: 3, byUser: true})
		s.submitJobs("a1 b1 a2 c1 d1")
		for _, group := range []string{"a1", "b1 a2 c1", "d1"} {
			s.requireGroup(group, false)("")
		}
		s.requireIdle()
	})
}

func TestAUserIsInOneGroupAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newBatcherFixture(t, batcherConfig{workerCount: 2, maxBatchSize: 10, byUser: true})
		s.submitJobs("a1 a2 b1 a3")
		first := s.requireGroup("a1", false)
		s.requireGroup("b1", false)("")
		require.Empty(t, s.groups)
		first("")
		s.requireGroup("a2 a3", false)("")
		s.requireIdle()
	})
}

func TestSecondWorkerWaitsForMinBatchSizeOrSlowGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newBatcherFixture(t, batcherConfig{workerCount: 2, minBatchSize: 3, maxBatchSize: 10})
		s.submitJobs("a1 b1 c1 d1")
		first := s.requireGroup("a1", false)
		s.requireGroup("b1 c1 d1", false)("")
		s.submitJobs("e1")
		require.Empty(t, s.groups)
		time.Sleep(2 * slowGroupThreshold)
		synctest.Wait()
		s.requireGroup("e1", false)("")
		first("")
		s.requireIdle()
	})
}

func TestContendedUserUsesLockWaitWorkerInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newBatcherFixture(t, batcherConfig{workerCount: 1, lockWaitWorkerCount: 1, maxBatchSize: 10, byUser: true})
		s.submitJobs("x1 a1 b1 c1")
		s.requireGroup("x1", false)("")
		mixed := s.requireGroup("a1 b1 c1", false)
		s.submitJobs("a2")
		mixed("ab")
		waiting := s.requireGroup("a1 a2", true)
		s.submitJobs("c2")
		s.requireGroup("c2", false)("")
		waiting("a")
		s.requireGroup("b1", true)("")
		s.requireGroup("a1 a2", true)("")
		s.requireIdle()
	})
}

func TestExclusiveJobHasItsOwnGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newBatcherFixture(t, batcherConfig{workerCount: 1, maxBatchSize: 10, byUser: true})
		s.submitJobs("x1 a1")
		s.submitJobs("a2", func(j *job) { j.scope.ExclusiveTx = true })
		s.submitJobs("a3 b1")
		for _, group := range []string{"x1", "a1", "a2", "a3 b1"} {
			s.requireGroup(group, false)("")
		}
		s.requireIdle()
	})
}

func TestQueuesAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newBatcherFixture(t, batcherConfig{workerCount: 1, maxBatchSize: 10, byUser: true})
		s.submitJobs("x1")
		releaseBlocked := s.requireGroup("x1", false)
		requireUnavailable := func(run *pendingJob[int]) {
			_, err := run.waitForReply()
			require.ErrorIs(t, err, domain.ErrUnavailable)
		}
		s.submitJobs("b1", func(j *job) { j.scope.Bytes = maxQueuedBytes })
		requireUnavailable(s.submitJobs("b2", func(j *job) { j.scope.Bytes = 1 }))
		queued := s.submitJobs(strings.Repeat("a1 ", maxQueuedForUser))
		requireUnavailable(s.submitJobs("a2"))

		time.Sleep(queueTimeout + time.Millisecond)
		cancelledCtx, cancel := context.WithCancel(t.Context())
		cancelled := s.submitJobs("c1", func(j *job) { j.ctx = cancelledCtx })
		cancel()
		s.submitJobs("d1")
		releaseBlocked("")
		requireUnavailable(queued)
		requireUnavailable(cancelled)
		s.requireGroup("d1", false)("")
		s.requireIdle()
	})
}
