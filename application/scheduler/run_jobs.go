package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/ports"
)

// JobRun is the result of an operator's run of a job.
type JobRun struct {
	Name         string        `json:"name"`
	FinishedAtMs domain.Millis `json:"finished_at_ms"`
}

// RunJob runs a job for caller.App. It takes no lock: the work must be complete when it returns, and a
// concurrent run is safe.
func (s *Scheduler) RunJob(ctx context.Context, caller domain.RequestContext, name string) (JobRun, error) {
	i := slices.IndexFunc(s.Jobs, func(job Job) bool { return job.Name == name })
	if i < 0 {
		return JobRun{}, ErrJobNotFound
	}
	err := s.pipeline.RunTx(ctx, caller.App, func(_ context.Context, tx ports.Tx) error {
		s.audit.RecordInBatch(tx, caller, audit.Change{Action: "job.run", Target: name})
		return nil
	})
	run := s.Jobs[i].RunOnRequest
	if run == nil {
		run = s.Jobs[i].Run
	}
	if err == nil {
		err = run(ctx, caller.App)
	}
	return JobRun{Name: name, FinishedAtMs: s.pipeline.Now()}, err
}

// RunForAllApps runs a job for every app that no other instance is running it for.
func (s *Scheduler) RunForAllApps(ctx context.Context, job Job) error {
	codes, err := s.listApps(ctx, job)
	for _, code := range codes {
		if runErr := s.runWithLock(ctx, job, code); runErr != nil {
			err = errors.Join(err, fmt.Errorf("app %s: %w", code, runErr))
		}
	}
	return err
}

func (s *Scheduler) listApps(ctx context.Context, job Job) ([]domain.AppCode, error) {
	if job.ListDueApps != nil {
		return job.ListDueApps(ctx)
	}
	return s.apps.ListCodes(ctx)
}

// runWithLock skips the job if another instance holds its lock. If the locker fails, the job runs unlocked.
func (s *Scheduler) runWithLock(ctx context.Context, job Job, app domain.AppCode) error {
	release, isAcquired, err := s.locker.TryLock(ctx, job.Name+"/"+string(app))
	switch {
	case err == nil && isAcquired:
		defer release()
	case err == nil:
		return nil
	}
	return job.Run(ctx, app)
}
