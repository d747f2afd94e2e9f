package wallet

import (
	"cmp"
	"context"
	"time"

	"perkwallet/application/pipeline"
	"perkwallet/application/scheduler"
	"perkwallet/domain"
	"perkwallet/domain/points"
	"perkwallet/ports"
)

// holdPageSize is how many overdue holds the job reads at a time.
const holdPageSize = 1024

// NewJob returns the job that stores the expiry of holds. No answer of the service waits for it: it
// keeps the tables true for those who read them directly, and the index of open holds small.
func (s *Points) NewJob() scheduler.Job {
	return scheduler.Job{Name: "expire-holds", Interval: time.Minute, Run: s.expireHolds, IsBehind: s.hasOverdueHolds}
}

// expireHolds continues past a user who fails, so that one locked user delays nobody else.
func (s *Points) expireHolds(ctx context.Context, app domain.AppCode) (failure error) {
	caller := domain.NewSystemContext(app)
	for after := domain.UserID(""); ; {
		due, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: caller}, func(b ports.Batch, into *[]points.Hold) {
			s.holdStore.ScanDueHolds(b, after, s.pipeline.Now(), holdPageSize, into)
		})
		if err != nil || len(due) == 0 {
			return cmp.Or(err, failure)
		}
		var commands []pipeline.Command[struct{}]
		for _, hold := range due {
			if hold.UserID != after {
				commands, after = append(commands, expireUserHolds{s, caller.ForUser(hold.UserID)}), hold.UserID
			}
		}
		for _, outcome := range s.pipeline.RunAll(ctx, commands) {
			failure = cmp.Or(failure, outcome.Err)
		}
	}
}

type expireUserHolds struct {
	*Points
	caller domain.RequestContext
}

func (c expireUserHolds) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: c.caller, AllowedUserStatuses: pipeline.DeletedUser}
}

func (c expireUserHolds) DeclareReads(p *pipeline.ReadPlan) { c.DeclareAccount(p) }

// Decide only reads the account, as every command on points does first.
func (c expireUserHolds) Decide(tx *pipeline.Tx) (struct{}, error) {
	c.GetAccount(tx)
	return struct{}{}, nil
}

func (s *Points) hasOverdueHolds(ctx context.Context, app domain.AppCode, dueBy domain.Millis) (bool, error) {
	overdue, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: domain.NewSystemContext(app)}, func(b ports.Batch, into *[]points.Hold) {
		s.holdStore.ScanDueHolds(b, "", dueBy, 1, into)
	})
	return len(overdue) > 0, err
}
