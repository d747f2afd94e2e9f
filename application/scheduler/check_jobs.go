package scheduler

import (
	"context"

	"perkwallet/domain"
)

// healthGracePeriod is how long work may be due before its job counts as behind.
const healthGracePeriod = domain.Millis(2 * domain.Minute)

// JobHealth is the state of one job for an app.
type JobHealth struct {
	Name   string
	Behind bool
}

// CheckJobs reports whether each job is behind. It reads the pending work from the store, so
// it is correct whichever instance runs the jobs, or if none does.
func (s *Scheduler) CheckJobs(ctx context.Context, caller domain.RequestContext) ([]JobHealth, error) {
	dueBy, jobs := s.pipeline.Now()-healthGracePeriod, make([]JobHealth, len(s.Jobs))
	for i, job := range s.Jobs {
		isBehind, err := job.IsBehind(ctx, caller.App, dueBy)
		if err != nil {
			return nil, err
		}
		jobs[i] = JobHealth{Name: job.Name, Behind: isBehind}
	}
	return jobs, nil
}
