package delivery

import (
	"context"
	"slices"
	"sync"
	"time"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

const (
	// leaseTTL is how long a crashed worker blocks its sink.
	leaseTTL = 5 * domain.Second
	// leaseRenewalInterval exceeds checkpointInterval, so only a slow receiver makes a worker renew.
	leaseRenewalInterval = 1500 * time.Millisecond
	// shutdownGracePeriod lets a delivery that is in flight at shutdown finish, so that it is not repeated.
	shutdownGracePeriod = time.Second
)

// DeliveryResult is the outcome of one worker's run.
type DeliveryResult struct {
	// IsLeased is false if the sink was paused, backing off or leased by another worker.
	IsLeased bool
	// Failure is the error of a send that will be retried.
	Failure error
	// Parked counts the events that were parked, or parked again.
	Parked int
}

// deliverWithLease leases a sink whose retry is due by dueBy, sends for about checkpointInterval, and
// stores the cursor. No transaction is open in between.
func (s *Service) deliverWithLease(ctx context.Context, sinkKey sink.Key, dueBy domain.Millis) (DeliveryResult, error) {
	state, isAcquired, err := s.acquireLease(ctx, sinkKey, dueBy)
	if err != nil || !isAcquired {
		return DeliveryResult{}, err
	}
	w := &deliveryWorker{Service: s, app: sinkKey.AppCode, sink: state, shutdownCtx: ctx, deadline: time.Now().Add(checkpointInterval)}
	s.runWithLeaseRenewal(ctx, sinkKey.AppCode, state.Sink, func(ctx context.Context) { err = w.deliverPending(ctx) })
	switch {
	case w.failure != nil:
		w.sink.Progress = w.sink.RecordFailure(w.failure, s.GetDatabaseTime())
	case err == nil && ctx.Err() == nil:
		w.sink.Progress = w.sink.RecordSuccess()
	}
	if releaseErr := s.releaseLease(ctx, w); releaseErr != nil {
		err = releaseErr
	}
	return DeliveryResult{IsLeased: true, Failure: w.failure, Parked: len(w.rejected)}, err
}

func (s *Service) acquireLease(ctx context.Context, sinkKey sink.Key, dueBy domain.Millis) (state sink.State, isAcquired bool, err error) {
	tryLease := func(ctx context.Context, tx ports.Tx) error {
		now := s.GetDatabaseTime()
		s.sinks.store.LeaseSink(tx, sinkKey.SinkID, sink.Lease{LeaseID: pipeline.NewID(), LeasedUntilMs: now + domain.Millis(leaseTTL)}, now, dueBy, &isAcquired)
		err := tx.Flush(ctx)
		if isAcquired {
			s.sinks.store.LoadSink(tx, sinkKey.SinkID, &state)
		}
		return err
	}
	err = s.pipeline.RunTx(ctx, sinkKey.AppCode, func(ctx context.Context, tx ports.Tx) error {
		if err := tryLease(ctx, tx); err != nil || isAcquired {
			return err
		}
		if isReset, err := s.resetInvalidTimes(ctx, tx, sinkKey.SinkID); err != nil || !isReset {
			return err
		}
		return tryLease(ctx, tx)
	})
	return state, isAcquired, err
}

// runWithLeaseRenewal renews the lease until work returns. Its context ends if the lease is lost, or
// shutdownGracePeriod after ctx does.
func (s *Service) runWithLeaseRenewal(ctx context.Context, app domain.AppCode, leased sink.Sink, work func(context.Context)) {
	var renewer sync.WaitGroup
	defer renewer.Wait()
	workCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	renewer.Go(func() {
		defer cancel()
		for {
			select {
			case <-workCtx.Done():
				return
			case <-ctx.Done():
				sleepWithContext(workCtx, shutdownGracePeriod)
				return
			case <-time.After(leaseRenewalInterval):
				if !s.renewLease(ctx, app, leased) {
					return
				}
			}
		}
	})
	work(workCtx)
}

func (s *Service) renewLease(ctx context.Context, app domain.AppCode, leased sink.Sink) (isHeld bool) {
	err := s.pipeline.RunTx(ctx, app, func(_ context.Context, tx ports.Tx) error {
		leased.LeasedUntilMs = s.GetDatabaseTime() + domain.Millis(leaseTTL)
		s.sinks.store.AdvanceSink(tx, leased, &isHeld)
		return nil
	})
	return err == nil && isHeld
}

// releaseLease commits the cursor together with the parked events that it passed. A worker that
// has lost its lease stores nothing, and the new holder sends those events again.
func (s *Service) releaseLease(ctx context.Context, w *deliveryWorker) error {
	return s.pipeline.RunTx(ctx, w.app, func(ctx context.Context, tx ports.Tx) error {
		var isHeld bool
		w.sink.LeasedUntilMs = 0
		s.sinks.store.AdvanceSink(tx, w.sink.Sink, &isHeld)
		if err := tx.Flush(ctx); err != nil || !isHeld {
			return err
		}
		return s.saveParkedEvents(ctx, tx, w)
	})
}

// saveParkedEvents replaces the rows of the retried events by those of the rejected ones. An event that an
// operator discarded during its retry has no row left, and is not parked again.
func (s *Service) saveParkedEvents(ctx context.Context, tx ports.Tx, w *deliveryWorker) error {
	removedCounts := make([]int, len(w.retriedSeqs))
	for i, seq := range w.retriedSeqs {
		s.sinks.parked.RemoveParkedEvents(tx, w.sink.SinkID, sink.NewSingleSeq(seq), &removedCounts[i])
	}
	if len(removedCounts) > 0 {
		if err := tx.Flush(ctx); err != nil {
			return err
		}
	}
	w.rejected = slices.DeleteFunc(w.rejected, func(parked sink.ParkedEvent) bool {
		i := slices.Index(w.retriedSeqs, parked.Seq)
		return i >= 0 && removedCounts[i] == 0
	})
	s.sinks.parked.SaveParkedEvents(tx, w.rejected)
	return nil
}
