package rebates

import (
	"context"
	"time"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/rebate"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

func (s *Service) isBehind(ctx context.Context, app domain.AppCode, dueBy domain.Millis) (bool, error) {
	caller := domain.NewSystemContext(app)
	program, err := s.catalog.GetProgram(ctx, caller)
	if err != nil || program.Status != vip.Active {
		return false, err
	}
	lastRun, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: caller}, func(b ports.Batch, into *rebate.Run) {
		s.store.LoadLastRun(b, s.pipeline.Now().Day(), func(run rebate.Run) { *into = run })
	})
	return lastRun.Day < dueBy.Day() || lastRun.FinishedAtMs == nil, err
}

// GetRunAges returns, for each app whose program is active, the time since the midnight of its last
// finished run, which is normally under a day. A first or unfinished run counts from the day before.
func (s *Service) GetRunAges(ctx context.Context) (map[domain.AppCode]time.Duration, error) {
	ages, now := map[domain.AppCode]time.Duration{}, s.pipeline.Now()
	err := s.pipeline.RunReadOnlyTx(ctx, "", func(_ context.Context, tx ports.Tx) error {
		s.store.LoadLastFinishedDays(tx, now.Day(), func(app domain.AppCode, day domain.Day) {
			ages[app] = time.Duration(now-day.Start()) * time.Millisecond
		})
		return nil
	})
	return ages, err
}
