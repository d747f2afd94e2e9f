package rebates

import (
	"cmp"
	"context"
	"errors"
	"time"

	"perkwallet/application/pipeline"
	"perkwallet/application/scheduler"
	"perkwallet/domain"
	"perkwallet/domain/rebate"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// rebatePageSize is the number of members that a run holds in memory, and reprocesses after a crash.
const rebatePageSize = 4096

// NewJob returns the job that issues each day's rebates.
func (s *Service) NewJob() scheduler.Job {
	return scheduler.Job{Name: "daily-rebate", Interval: time.Minute, Run: s.runDailyIssue, IsBehind: s.isBehind}
}

// runDailyIssue creates or resumes today's run. Issuing is idempotent for each user, so a concurrent
// runner or a reprocessed page changes nothing.
func (s *Service) runDailyIssue(ctx context.Context, app domain.AppCode) error {
	if err := s.invalidateFutureRuns(ctx, app); err != nil {
		return err
	}
	run, err := s.getOrCreateRun(ctx, app)
	if errors.Is(err, vip.ErrProgramDisabled) {
		return nil
	}
	// A failure for one member, such as a locked row, does not block the following members. Progress is
	// recorded only up to the failed page, so the next run retries it.
	var firstIssueErr error
	for err == nil && run.FinishedAtMs == nil {
		var members []vip.Membership
		if members, err = s.loadMembersAtMidnight(ctx, app, run); err != nil {
			break
		}
		firstIssueErr = cmp.Or(firstIssueErr, s.issuePage(ctx, app, run, members))
		if run = run.Advance(members, len(members) < rebatePageSize, s.pipeline.Now()); firstIssueErr == nil {
			err = s.recordProgress(ctx, app, run)
		}
	}
	return cmp.Or(err, firstIssueErr)
}

func (s *Service) recordProgress(ctx context.Context, app domain.AppCode, run rebate.Run) error {
	return s.pipeline.RunTx(ctx, app, func(_ context.Context, tx ports.Tx) error {
		s.store.AdvanceRun(tx, run)
		return nil
	})
}

// getOrCreateRun reads before it takes the app's exclusive lock, because the run usually exists.
func (s *Service) getOrCreateRun(ctx context.Context, app domain.AppCode) (rebate.Run, error) {
	caller := domain.NewSystemContext(app)
	run, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: caller}, func(b ports.Batch, into **rebate.Run) {
		s.loadRun(b, s.pipeline.Now().Day(), into)
	})
	if err != nil || run != nil {
		return *cmp.Or(run, &rebate.Run{}), err
	}
	program, err := s.catalog.GetProgram(ctx, caller)
	if err = cmp.Or(err, program.CheckActive()); err != nil {
		return rebate.Run{}, err
	}
	return s.createRun(ctx, app)
}

// createRun fixes the day's amounts under the app's exclusive lock. The lock waits for every in-flight
// purchase, so one that is dated before midnight commits before the run reads any membership.
func (s *Service) createRun(ctx context.Context, app domain.AppCode) (run rebate.Run, err error) {
	err = s.catalog.RunConfigTx(ctx, app, func(ctx context.Context, tx ports.Tx, catalog *vip.Catalog) error {
		run = rebate.NewRun(catalog.Config, s.pipeline.Now())
		var existingRun *rebate.Run
		s.loadRun(tx, run.Day, &existingRun)
		if err := tx.Flush(ctx); err != nil {
			return err
		}
		if existingRun != nil {
			run = *existingRun
			return nil
		}
		s.store.AddRun(tx, run)
		return catalog.Program.CheckActive()
	})
	return run, err
}

func (s *Service) loadRun(b ports.Batch, day domain.Day, into **rebate.Run) {
	s.store.LoadLastRun(b, day, func(run rebate.Run) {
		if run.Day == day {
			*into = &run
		}
	})
}

// issuePage issues the rebates of members, and returns the first error.
func (s *Service) issuePage(ctx context.Context, app domain.AppCode, run rebate.Run, members []vip.Membership) error {
	var commands []pipeline.Command[struct{}]
	for _, member := range members {
		if issued, isEligible := run.IssueRebate(member.UserID, member.Schedule, pipeline.NewID()); isEligible {
			commands = append(commands, issueRebate{s, app, issued})
		}
	}
	for _, outcome := range s.pipeline.RunAll(ctx, commands) {
		if outcome.Err != nil && !errors.Is(outcome.Err, domain.ErrUserDeleted) {
			return outcome.Err
		}
	}
	return nil
}

// loadMembersAtMidnight returns the run's next page of memberships, each with the schedule that it had at
// the run's midnight. One that has changed since is rebuilt from the history.
func (s *Service) loadMembersAtMidnight(ctx context.Context, app domain.AppCode, run rebate.Run) (members []vip.Membership, err error) {
	if len(run.Amounts) == 0 {
		return nil, nil
	}
	err = s.pipeline.RunReadOnlyTx(ctx, app, func(ctx context.Context, tx ports.Tx) error {
		s.membershipStore.ScanMemberships(tx, run.LastUserID, rebatePageSize, &members)
		if err := tx.Flush(ctx); err != nil {
			return err
		}
		var instants []domain.RowKey[domain.Millis]
		changed := map[domain.UserID]*vip.Membership{}
		for i := range members {
			if m := &members[i]; m.UpdatedAtMs > run.Day.Start() {
				m.Schedule, changed[m.UserID] = vip.Schedule{}, m
				instants = append(instants, domain.RowKey[domain.Millis]{User: m.UserID, Key: run.Day.Start()})
			}
		}
		s.membershipStore.LoadChangesAt(tx, instants, func(change vip.Change) { changed[change.UserID].Schedule = change.GetSchedule() })
		return nil
	})
	return members, err
}

type issueRebate struct {
	*Service
	app    domain.AppCode
	issued rebate.Rebate
}

func (c issueRebate) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: domain.NewSystemContext(c.app).ForUser(c.issued.UserID)}
}

func (c issueRebate) DeclareReads(p *pipeline.ReadPlan) { c.rebates.Prefetch(p, p.User, c.issued.Day) }

func (c issueRebate) Decide(tx *pipeline.Tx) (struct{}, error) {
	issued := c.issued
	// An unclaimed rebate can differ only if an invalidated run issued it. It is corrected, and keeps its id.
	if stored, found := c.rebates.Get(tx, tx.User, issued.Day); found {
		if stored.ClaimedAtMs != nil || (stored.Level == issued.Level && stored.CoinAmount == issued.CoinAmount) {
			return struct{}{}, nil
		}
		issued.RebateID = stored.RebateID
	}
	c.rebates.Put(tx, issued)
	c.outbox.EmitEvent(tx, issued.ToEvent())
	return struct{}{}, nil
}
