package membership

import (
	"context"

	"perkwallet/domain"
	"perkwallet/domain/vip"
	"perkwallet/ports/paging"
)

// ListOrders returns a page of the user's purchases.
func (s *Service) ListOrders(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[vip.Order], error) {
	return s.pipeline.ListForUser(ctx, caller, page, s.stores.Orders.ListOrders)
}

// ListHistory returns a page of the changes to the user's membership.
func (s *Service) ListHistory(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[vip.Change], error) {
	return s.pipeline.ListForUser(ctx, caller, page, s.stores.Memberships.ListChanges)
}
