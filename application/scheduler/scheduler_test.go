package scheduler_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/scheduler"
	"perkwallet/domain"
	"perkwallet/domain/app"
)

var errConnectionLost = errors.New("connection lost")

func TestRunForAllApps(t *testing.T) {
	for name, test := range map[string]struct {
		lockedName            string
		lockErr, runErr       error
		dueApps, expectedApps []domain.AppCode
		expectedReleaseCount  int
	}{
		"every app":                     {expectedApps: []domain.AppCode{"other", "test"}, expectedReleaseCount: 2},
		"only the due apps":             {dueApps: []domain.AppCode{"test"}, expectedApps: []domain.AppCode{"test"}, expectedReleaseCount: 1},
		"another instance has the lock": {lockedName: "job/other", expectedApps: []domain.AppCode{"test"}, expectedReleaseCount: 1},
		"the locker fails":              {lockErr: errConnectionLost, expectedApps: []domain.AppCode{"other", "test"}},
		"a failure skips no app":        {runErr: errConnectionLost, expectedApps: []domain.AppCode{"other", "test"}, expectedReleaseCount: 2},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			f.Tables.Apps.Put(app.App{Code: "other"})
			var releaseCount int
			f.Stub(f.Mocks.Locker.EXPECT().TryLock, func(_ context.Context, name string) (func(), bool, error) {
				return func() { releaseCount++ }, name != test.lockedName, test.lockErr
			})
			var apps []domain.AppCode
			job := scheduler.Job{Name: "job", Run: func(_ context.Context, code domain.AppCode) error {
				apps = append(apps, code)
				return test.runErr
			}}
			if test.dueApps != nil {
				job.ListDueApps = func(context.Context) ([]domain.AppCode, error) { return test.dueApps, nil }
			}
			require.ErrorIs(t, f.Scheduler.RunForAllApps(t.Context(), job), test.runErr)
			require.Equal(t, test.expectedApps, apps)
			require.Equal(t, test.expectedReleaseCount, releaseCount)
		})
	}
}

func TestRunJobOnRequest(t *testing.T) {
	for name, test := range map[string]struct {
		jobName, expectedRun   string
		commitErr, expectedErr error
	}{
		"Run":               {jobName: "plain", expectedRun: "Run"},
		"RunOnRequest":      {jobName: "overridden", expectedRun: "RunOnRequest"},
		"unknown job":       {jobName: "unknown", expectedErr: scheduler.ErrJobNotFound},
		"audit write fails": {jobName: "plain", commitErr: errConnectionLost, expectedErr: domain.ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			var actualRun string
			newRun := func(label string) func(context.Context, domain.AppCode) error {
				return func(context.Context, domain.AppCode) error { actualRun = label; return nil }
			}
			f.Scheduler.Jobs = scheduler.JobList{{Name: "plain", Run: newRun("Run")}, {Name: "overridden", Run: newRun("Run"), RunOnRequest: newRun("RunOnRequest")}}
			f.FailCommits(test.commitErr)
			require.ErrorIs(t, f.RunJob(test.jobName), test.expectedErr)
			require.Equal(t, test.expectedRun, actualRun)
			require.Equal(t, test.expectedErr == nil, len(f.ListAuditActions()) == 1)
		})
	}
}

func TestCheckJobsAllowsAGracePeriod(t *testing.T) {
	f := applicationtest.New(t)
	newJob := func(name string, age domain.Duration) scheduler.Job {
		return scheduler.Job{Name: name, IsBehind: func(_ context.Context, _ domain.AppCode, dueBy domain.Millis) (bool, error) {
			return f.Now()-domain.Millis(age) < dueBy, nil
		}}
	}
	f.Scheduler.Jobs = scheduler.JobList{newJob("current", 2*domain.Minute), newJob("late", 2*domain.Minute+1)}
	health, err := f.Scheduler.CheckJobs(t.Context(), applicationtest.Admin)
	require.NoError(t, err)
	require.Equal(t, []scheduler.JobHealth{{Name: "current"}, {Name: "late", Behind: true}}, health)
}
