package metering

import (
	"context"

	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports"
)

// CostQuery is the range of occurred_at_ms that a report covers.
type CostQuery struct {
	FromMs domain.Millis `query:"from_ms" doc:"Included."`
	ToMs   domain.Millis `query:"to_ms" default:"9007199254740991" doc:"Not included."`
}

// GetCostReport sums the cost ledger by UTC day, provider and model.
func (s *Service) GetCostReport(ctx context.Context, caller domain.RequestContext, q CostQuery) (report chat.CostReport, err error) {
	if q.ToMs < q.FromMs {
		return report, domain.NewInvalidError("to_ms", "must not be before from_ms")
	}
	err = s.pipeline.RunReport(ctx, caller.App, func(_ context.Context, tx ports.Tx) error {
		s.store.SumCosts(tx, q.FromMs, q.ToMs, chat.MaxCostLines+1, &report.Items)
		return nil
	})
	for i := range report.Items {
		report.Items[i].Usage = report.Items[i].RoundCosts()
	}
	if err == nil {
		err = report.CheckLimits()
	}
	return report, err
}
