package delivery

import (
	"context"

	"perkwallet/domain"
	"perkwallet/ports"
	"perkwallet/ports/paging"
	"perkwallet/ports/sink"
)

// ListSinks returns a page of the app's sinks.
func (s *Sinks) ListSinks(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[sink.Report], error) {
	found, err := s.pipeline.ListForApp(ctx, caller, page, s.store.ListSinks)
	now := s.pipeline.Now()
	return found.Map(func(state sink.State) sink.Report { return state.ToReport(now, caller.Role) }), err
}

// ListReports returns all of an app's sinks, each with its lag, and with only the host of its URL.
func (s *Sinks) ListReports(ctx context.Context, app domain.AppCode) ([]sink.Report, error) {
	page, err := s.ListSinks(ctx, domain.NewSystemContext(app), paging.PageRequest{Limit: sink.MaxPerApp})
	return page.Items, err
}

// ReportAllApps returns the sinks of every app, from one statement.
func (s *Sinks) ReportAllApps(ctx context.Context) (map[domain.AppCode][]sink.Report, error) {
	var states []sink.AppSinkState
	err := s.pipeline.RunReadOnlyTx(ctx, "", func(_ context.Context, tx ports.Tx) error {
		s.store.LoadAllSinks(tx, &states)
		return nil
	})
	reports, now := map[domain.AppCode][]sink.Report{}, s.pipeline.Now()
	for _, state := range states {
		reports[state.AppCode] = append(reports[state.AppCode], state.ToReport(now, domain.RoleSystem))
	}
	return reports, err
}
