// Package delivery sends events to sinks, and serves them to readers of the feed.
//
// Delivery is at least once and in order. A sink's cursor only increases, and one worker at a time holds its
// lease. No transaction is open while a receiver is called.
package delivery

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/application/rooms"
	"perkwallet/application/scheduler"
	"perkwallet/domain"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

// leasePollInterval is how often an operator's run polls a sink that another worker has leased.
const leasePollInterval = 50 * time.Millisecond

// errNoSender applies only to redis_stream sinks: the other kinds need no setting.
var errNoSender = errors.New("a redis_stream sink needs PERKWALLET_REDIS_URL")

// Projector derives rows from the feed, in the same job as the sinks. No event is pruned before it is projected.
type Projector interface {
	// ListDueApps returns the apps that have events after the cursor.
	ListDueApps(ctx context.Context) ([]domain.AppCode, error)
	// ProjectEvents processes all the events that exist when it is called.
	ProjectEvents(ctx context.Context, app domain.AppCode) error
	// ReadCursor is the projector's outbox.CursorReader.
	ReadCursor(ctx context.Context, tx ports.Tx) (int64, error)
}

// Service delivers events from the feed to sinks and to users' system messages.
type Service struct {
	pipeline  *pipeline.Pipeline
	sinks     *Sinks
	projector Projector
	outbox    *outbox.Outbox
	rooms     *rooms.Service
}

// New returns the service.
func New(p *pipeline.Pipeline, sinks *Sinks, projector Projector, events *outbox.Outbox, roomService *rooms.Service) *Service {
	return &Service{pipeline: p, sinks: sinks, projector: projector, outbox: events, rooms: roomService}
}

// NewJob returns the job that projects system messages. In the background, sinks cannot wait for its
// interval or for each other, so they have workers that call DeliverSink. An operator's run does both.
func (s *Service) NewJob() scheduler.Job {
	return scheduler.Job{
		Name: "deliver-events", Interval: time.Second, ListDueApps: s.projector.ListDueApps, Run: s.projector.ProjectEvents, RunOnRequest: s.deliverAllSinks,
		IsBehind: func(ctx context.Context, app domain.AppCode, dueBy domain.Millis) (bool, error) {
			return s.outbox.IsBehind(ctx, app, dueBy, s.projector.ReadCursor)
		},
	}
}

// PollSinks returns the unpaused sinks of every app. A lease or retry time that is invalid reads as 0.
func (s *Service) PollSinks(ctx context.Context) (states []sink.PollState, err error) {
	err = s.pipeline.RunReadOnlyTx(ctx, "", func(_ context.Context, tx ports.Tx) error {
		s.sinks.store.PollSinks(tx, &states)
		return nil
	})
	now := s.GetDatabaseTime()
	for i, state := range states {
		states[i] = clearInvalidTimes(state, now)
	}
	return states, err
}

// DeliverSink runs one worker for a sink, unless the sink is backing off or another worker has leased it.
func (s *Service) DeliverSink(ctx context.Context, sinkKey sink.Key) (DeliveryResult, error) {
	return s.deliverWithLease(ctx, sinkKey, s.GetDatabaseTime())
}

// deliverAllSinks delivers to every unpaused sink until the current end of the feed, or its first failure.
func (s *Service) deliverAllSinks(ctx context.Context, app domain.AppCode) error {
	sinks, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: domain.NewSystemContext(app)}, s.sinks.store.LoadSinks)
	if err != nil {
		return err
	}
	var group errgroup.Group
	for _, state := range sinks {
		group.Go(func() error { return s.drainSink(ctx, app, state) })
	}
	return errors.Join(s.projector.ProjectEvents(ctx, app), group.Wait())
}

func (s *Service) drainSink(ctx context.Context, app domain.AppCode, state sink.State) error {
	sinkKey, endSeq := sink.Key{AppCode: app, SinkID: state.SinkID}, state.LastSeq
	startedAt := s.GetDatabaseTime()
	for !state.Paused && (state.HasPending(state.CursorSeq, startedAt) || isParkedRetryInvalid(state.Backlog, s.GetDatabaseTime())) {
		result, err := s.deliverWithLease(ctx, sinkKey, domain.MaxSafeInteger)
		if err != nil || result.Failure != nil {
			return err
		}
		if !result.IsLeased {
			sleepWithContext(ctx, leasePollInterval)
		}
		// A sink that has been deleted reads as one with nothing to send.
		state, err = s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: domain.NewSystemContext(app)}, func(b ports.Batch, into *sink.State) {
			s.sinks.store.LoadSink(b, sinkKey.SinkID, into)
		})
		if err != nil {
			return err
		}
		state.LastSeq = min(state.LastSeq, endSeq)
	}
	return nil
}

// GetDatabaseTime returns the time against which leases and retries are due.
func (s *Service) GetDatabaseTime() domain.Millis { return s.pipeline.GetDatabaseTime() }

func sleepWithContext(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}
