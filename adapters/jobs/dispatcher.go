package jobs

import (
	"context"
	"sync"
	"time"

	"github.com/sirupsen/logrus"

	"perkwallet/application/delivery"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/ports/sink"
)

const (
	// pollInterval bounds the delay for changes that no local commit signals: a sink created on
	// another instance, or a retry that has become due.
	pollInterval = 250 * time.Millisecond
	// activePollInterval replaces it while a sink waits for events, which any instance may write.
	activePollInterval = 30 * time.Millisecond
	// minPollInterval bounds how often commits can trigger a poll.
	minPollInterval = 20 * time.Millisecond
	// errorBackoff limits the log rate while the database is unavailable.
	errorBackoff = time.Second
)

// Dispatcher gives each sink that has work a goroutine, so that a slow one delays no other. It
// finds them with one query, however many apps there are.
type Dispatcher struct {
	delivery   *delivery.Service
	pipeline   *pipeline.Pipeline
	log        logrus.FieldLogger
	pollSignal chan struct{}

	mu          sync.Mutex
	activeSinks map[sink.Key]bool
	// watchedApps holds the apps that have a sink which a commit could make due, and committedApps those
	// that have committed since the last poll began.
	watchedApps, committedApps map[domain.AppCode]bool
}

// NewDispatcher returns a dispatcher that does nothing until it is run.
func NewDispatcher(delivery *delivery.Service, p *pipeline.Pipeline, log logrus.FieldLogger) *Dispatcher {
	return &Dispatcher{
		delivery: delivery, pipeline: p, log: log, pollSignal: make(chan struct{}, 1),
		activeSinks: map[sink.Key]bool{}, watchedApps: map[domain.AppCode]bool{}, committedApps: map[domain.AppCode]bool{},
	}
}

// Run returns when ctx has ended and every worker has stored its progress.
func (d *Dispatcher) Run(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	d.pipeline.OnCommit(d.handleCommit)
	for ctx.Err() == nil {
		for _, sinkKey := range d.pollDueSinks(ctx) {
			workers.Go(func() { d.runWorker(ctx, sinkKey) })
		}
		time.Sleep(minPollInterval)
		select {
		case <-d.pollSignal:
		case <-time.After(d.getPollInterval()):
		case <-ctx.Done():
		}
	}
}

func (d *Dispatcher) getPollInterval() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.watchedApps) > 0 {
		return activePollInterval
	}
	return pollInterval
}

func (d *Dispatcher) handleCommit(app domain.AppCode, commandCount int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.committedApps[app] = true
	if isConfigChange := commandCount == 0; isConfigChange || d.watchedApps[app] {
		d.requestPoll()
	}
}

func (d *Dispatcher) requestPoll() {
	select {
	case d.pollSignal <- struct{}{}:
	default:
	}
}

// pollDueSinks returns the sinks that need a worker, and marks them as active.
func (d *Dispatcher) pollDueSinks(ctx context.Context) (due []sink.Key) {
	d.mu.Lock()
	clear(d.committedApps)
	d.mu.Unlock()
	states, err := d.delivery.PollSinks(ctx)
	if err != nil {
		d.waitAfterError(ctx, d.log, err)
		return nil
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	clear(d.watchedApps)
	now := d.delivery.GetDatabaseTime()
	for _, state := range states {
		switch {
		case d.activeSinks[state.Key] || state.IsBackingOff(now) || state.IsDisabledAt(state.CursorSeq):
		case state.IsDue(now):
			d.activeSinks[state.Key], due = true, append(due, state.Key)
		default:
			d.watchedApps[state.AppCode] = true
			if d.committedApps[state.AppCode] {
				d.requestPoll()
			}
		}
	}
	return due
}

func (d *Dispatcher) runWorker(ctx context.Context, sinkKey sink.Key) {
	log := d.log.WithFields(logrus.Fields{"app": string(sinkKey.AppCode), "sink_id": sinkKey.SinkID.String()})
	err := runWithRecover(func() error {
		result, err := d.delivery.DeliverSink(ctx, sinkKey)
		if result.Failure != nil {
			log.WithError(result.Failure).Warn("sink failed, and will be tried again")
		}
		if result.Parked > 0 {
			log.WithField("events", result.Parked).Warn("sink rejected events, which are now parked")
		}
		return err
	})
	if err != nil {
		d.waitAfterError(ctx, log, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.activeSinks, sinkKey)
	d.requestPoll()
}

func (d *Dispatcher) waitAfterError(ctx context.Context, log logrus.FieldLogger, err error) {
	if ctx.Err() == nil {
		log.WithError(err).Error("delivery failed, and will be tried again")
	}
	select {
	case <-time.After(errorBackoff):
	case <-ctx.Done():
	}
}
