package wallet

import (
	"context"
	"slices"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/points"
	"perkwallet/ports"
)

// ListOpenHolds returns the holds that freeze the user's points now, the first to expire first.
func (s *Points) ListOpenHolds(ctx context.Context, caller domain.RequestContext) ([]points.Hold, error) {
	open, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: caller}, func(b ports.Batch, into *[]points.Hold) {
		s.holdStore.LoadDueHolds(b, []domain.UserID{caller.User}, domain.MaxSafeInteger, func(hold points.Hold) { *into = append(*into, hold) })
	})
	now := s.pipeline.Now()
	return slices.DeleteFunc(open, func(hold points.Hold) bool { return hold.IsOverdue(now) }), err
}
