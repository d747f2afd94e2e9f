// Package jobs runs the application's schedule, and its sinks' workers, in the background.
package jobs

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/sirupsen/logrus"

	"perkwallet/application/scheduler"
)

// Runner gives each job a goroutine, so that a long one delays no other.
type Runner struct {
	Jobs       *scheduler.Scheduler
	Dispatcher *Dispatcher
	Log        logrus.FieldLogger
}

// Run runs each job at once and then at its interval, and returns when ctx has ended and they have stopped.
func (r *Runner) Run(ctx context.Context) {
	var workers sync.WaitGroup
	workers.Go(func() { r.Dispatcher.Run(ctx) })
	for _, job := range r.Jobs.Jobs {
		workers.Go(func() { r.runPeriodically(ctx, job) })
	}
	workers.Wait()
}

func (r *Runner) runPeriodically(ctx context.Context, job scheduler.Job) {
	for {
		if err := runWithRecover(func() error { return r.Jobs.RunForAllApps(ctx, job) }); err != nil && ctx.Err() == nil {
			r.Log.WithError(err).WithField("job", job.Name).Error("job failed, and will be tried again")
		}
		// Runs fall on multiples of the interval, so a daily job starts at midnight and not up to an interval later.
		select {
		case <-time.After(time.Until(time.Now().Truncate(job.Interval).Add(job.Interval))):
		case <-ctx.Done():
			return
		}
	}
}

// runWithRecover turns a panic into an error, so that background work cannot crash the server.
func runWithRecover(run func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return run()
}
