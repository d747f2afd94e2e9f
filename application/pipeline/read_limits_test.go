package pipeline

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/golang/mock/gomock"
	"github.com/stretchr/testify/require"

	"perkwallet/adapters/clock"
	"perkwallet/domain"
	"perkwallet/mocks"
	"perkwallet/ports"
)

// newReadOnlyPipeline returns a pipeline on poolSize connections whose snapshots always succeed.
func newReadOnlyPipeline(t *testing.T, poolSize int) *Pipeline {
	controller := gomock.NewController(t)
	db, tx := mocks.NewMockDatabase(controller), mocks.NewMockTx(controller)
	db.EXPECT().Capacity().Return(ports.Capacity{Writers: poolSize, Readers: poolSize}).AnyTimes()
	db.EXPECT().Now().AnyTimes()
	db.EXPECT().Snapshot(gomock.Any(), gomock.Any()).Return(tx, nil).AnyTimes()
	tx.EXPECT().LoadUsers(gomock.Any(), gomock.Any()).AnyTimes()
	tx.EXPECT().Commit(gomock.Any()).AnyTimes()
	tx.EXPECT().Close().AnyTimes()
	return New(db, nil, &clock.Clock{})
}

func fetchForUser(ctx context.Context, p *Pipeline, user domain.UserID, load func()) error {
	scope := Scope{RequestContext: domain.NewSystemContext("app0").ForUser(user), AllowedUserStatuses: AnyUser}
	_, err := p.RunScan(ctx, scope, func(ports.Batch, *struct{}) { load() })
	return err
}

func TestReportsHoldABoundedShareOfThePool(t *testing.T) {
	for _, row := range []struct{ poolSize, appCount, expectedRunning int }{{16, 1, maxReportsPerApp}, {16, 16, 8}, {4, 1, 1}} {
		synctest.Test(t, func(t *testing.T) {
			p, unblock := newReadOnlyPipeline(t, row.poolSize), make(chan struct{})
			var running atomic.Int64
			var callers sync.WaitGroup
			for i := range 32 {
				callers.Go(func() {
					_ = p.RunReport(t.Context(), domain.AppCode(fmt.Sprint("app", i%row.appCount)), func(context.Context, ports.Tx) error {
						running.Add(1)
						<-unblock
						return nil
					})
				})
			}
			synctest.Wait()
			require.EqualValues(t, row.expectedRunning, running.Load())
			readNothing := func(context.Context, ports.Tx) error { return nil }
			require.NoError(t, p.RunReadOnlyTx(t.Context(), "app0", readNothing))
			require.NoError(t, fetchForUser(t.Context(), p, "alice", func() {}))
			require.ErrorIs(t, p.RunReport(t.Context(), "app0", readNothing), domain.ErrUnavailable)
			close(unblock)
			callers.Wait()
		})
	}
}

func TestOneUsersScansOccupyOneWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, unblock := newReadOnlyPipeline(t, 16), make(chan struct{})
		var started atomic.Int64
		var callers sync.WaitGroup
		for range 64 {
			callers.Go(func() {
				_ = fetchForUser(t.Context(), p, "alice", func() {
					started.Add(1)
					<-unblock
				})
			})
		}
		synctest.Wait()
		require.NoError(t, fetchForUser(t.Context(), p, "bob", func() {}))
		require.NoError(t, fetchForUser(t.Context(), p, "", func() {}))
		require.EqualValues(t, 1, started.Load())
		close(unblock)
		callers.Wait()
		require.EqualValues(t, 64, started.Load())
	})
}
