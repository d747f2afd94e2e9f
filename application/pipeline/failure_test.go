package pipeline

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang/mock/gomock"
	"github.com/stretchr/testify/require"

	"perkwallet/adapters/clock"
	"perkwallet/domain"
	"perkwallet/mocks"
	"perkwallet/ports"
)

// noopCommand is a command that any user may run.
type noopCommand struct{}

func (noopCommand) Scope() Scope {
	return Scope{RequestContext: domain.NewSystemContext("app").ForUser("a"), AllowedUserStatuses: AnyUser}
}
func (noopCommand) DeclareReads(*ReadPlan)       {}
func (noopCommand) Decide(*Tx) (struct{}, error) { return struct{}{}, nil }

// newFailingDatabase ends each transaction with the next of commits, and the last one from then on.
func newFailingDatabase(t *testing.T, commits []error, attemptCount *int) ports.Database {
	controller := gomock.NewController(t)
	db, tx := mocks.NewMockDatabase(controller), mocks.NewMockTx(controller)
	db.EXPECT().Capacity().Return(ports.Capacity{Writers: 4, Readers: 4}).AnyTimes()
	db.EXPECT().Now().AnyTimes()
	db.EXPECT().Begin(gomock.Any(), gomock.Any(), gomock.Any()).Return(tx, nil).AnyTimes()
	tx.EXPECT().LockApp(false).AnyTimes()
	tx.EXPECT().LockUsers(gomock.Any(), gomock.Any()).AnyTimes()
	tx.EXPECT().Flush(gomock.Any()).AnyTimes()
	tx.EXPECT().Close().AnyTimes()
	tx.EXPECT().Commit(gomock.Any()).AnyTimes().DoAndReturn(func(context.Context) error {
		*attemptCount++
		time.Sleep(time.Second)
		return commits[min(*attemptCount, len(commits))-1]
	})
	return db
}

func TestFailedCommits(t *testing.T) {
	lostErr := errors.New("connection lost")
	for name, row := range map[string]struct {
		commits  []error
		expected error
		attempts int
	}{
		"a passing failure is retried":          {[]error{lostErr, lostErr, nil}, nil, 3},
		"retries are bounded":                   {[]error{lostErr}, domain.ErrUnavailable, maxAttempts},
		"an unknown outcome is never retried":   {[]error{ports.ErrOutcomeUnknown, nil}, domain.ErrUnavailable, 1},
		"a lock that frees up is waited for":    {[]error{ports.ErrLockTimeout, ports.ErrLockTimeout, ports.ErrLockTimeout, nil}, nil, 4},
		"a lock that never does is given up on": {[]error{ports.ErrLockTimeout}, domain.ErrUnavailable, 6},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				attemptCount := 0
				_, err := New(newFailingDatabase(t, row.commits, &attemptCount), nil, &clock.Clock{}).Run(t.Context(), noopCommand{})
				require.ErrorIs(t, err, row.expected)
				require.Equal(t, row.attempts, attemptCount)
			})
		})
	}
}

func TestBisectionKeepsEachUsersCommandsInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		attemptCount := 0
		p := New(newFailingDatabase(t, []error{ports.ErrRejected, ports.ErrLockTimeout, nil}, &attemptCount), nil, &clock.Clock{})
		jobs := []*job{&p.prepareJob[struct{}](t.Context(), noopCommand{}).job, &p.prepareJob[struct{}](t.Context(), noopCommand{}).job}
		require.True(t, slices.Equal(jobs, p.commitGroup("app", jobs, false)), "both wait, though the second could have gone ahead")
		require.Equal(t, 2, attemptCount)
	})
}
