// Package scheduler runs the background jobs that subjects declare.
//
// Its lock only avoids duplicate work: every job is safe to run concurrently, and to cancel at any point.
package scheduler

import (
	"context"
	"time"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/ports"
)

// ErrJobNotFound means that no job has the name.
var ErrJobNotFound = domain.NewNotFoundError("job")

// Job is background work, done for one app at a time.
type Job struct {
	Name     string
	Interval time.Duration
	// Run returns when nothing more is due. It must be safe to run concurrently, and to cancel at any point.
	Run func(ctx context.Context, app domain.AppCode) error
	// RunOnRequest, if set, replaces Run for an operator's request.
	RunOnRequest func(ctx context.Context, app domain.AppCode) error
	// ListDueApps, if set, returns the apps that have work, so that a frequent job need not query each one.
	ListDueApps func(ctx context.Context) ([]domain.AppCode, error)
	// IsBehind reports whether the app has work that was due before dueBy.
	IsBehind func(ctx context.Context, app domain.AppCode, dueBy domain.Millis) (bool, error)
}

// AppLister lists the apps that jobs run for.
type AppLister interface {
	ListCodes(ctx context.Context) ([]domain.AppCode, error)
}

// AuditRecorder writes an audit record in a transaction.
type AuditRecorder interface {
	RecordInBatch(b ports.Batch, caller domain.RequestContext, change audit.Change)
}

// JobList is all the jobs.
type JobList []Job

// Scheduler runs the jobs of a JobList.
type Scheduler struct {
	Jobs     JobList
	pipeline *pipeline.Pipeline
	apps     AppLister
	locker   ports.Locker
	audit    AuditRecorder
}

// New returns the service.
func New(jobs JobList, p *pipeline.Pipeline, apps AppLister, locker ports.Locker, recorder AuditRecorder) *Scheduler {
	return &Scheduler{Jobs: jobs, pipeline: p, apps: apps, locker: locker, audit: recorder}
}
