package inventory

import (
	"context"
	"slices"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// EntitlementFilter selects the entitlements that ListEntitlements returns.
type EntitlementFilter struct {
	ResourceType backpack.ResourceType `query:"resource_type"`
	ActiveOnly   bool                  `query:"active_only" doc:"Leave out what has expired."`
}

// ListEntitlements returns a page of the user's decorations and cards.
func (s *Service) ListEntitlements(ctx context.Context, caller domain.RequestContext, request EntitlementFilter, page paging.PageRequest) (paging.Page[backpack.InventoryItem], error) {
	now, filter := s.pipeline.Now(), backpack.Filter{ResourceType: request.ResourceType}
	if request.ActiveOnly {
		filter.ActiveAt = &now
	}
	found, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: caller}, func(b ports.Batch, into *paging.Page[backpack.ListedEntitlement]) {
		s.store.ListEntitlements(b, caller.User, filter, page, into)
	})
	if err != nil {
		return paging.Page[backpack.InventoryItem]{}, err
	}
	// The library is read after the page, so it contains every resource that the page references.
	catalog, err := s.catalog.QueryCatalog(ctx, domain.NewSystemContext(caller.App))
	if err != nil {
		return paging.Page[backpack.InventoryItem]{}, err
	}
	found.Items = slices.DeleteFunc(found.Items, func(item backpack.ListedEntitlement) bool { return request.ActiveOnly && !item.At(now).IsActive(now) })
	return found.Map(func(item backpack.ListedEntitlement) backpack.InventoryItem {
		inventoryItem := catalog.Library.ToInventoryItem(item.Entitlement, item.IsEquipped, max(now, item.UpdatedAtMs))
		inventoryItem.Level = item.Level
		return inventoryItem
	}), nil
}

// DeclareEquipped declares the reads of ListEquipped.
func (s *Service) DeclareEquipped(p *pipeline.ReadPlan, user domain.UserID) {
	s.catalog.DeclareCatalog(p)
	s.decorations.PrefetchAll(p, user)
	s.slots.PrefetchAll(p, user)
}

// ListEquipped returns the user's equipped decorations that are active at now.
func (s *Service) ListEquipped(tx *pipeline.Tx, user domain.UserID, now domain.Millis) []backpack.InventoryItem {
	var items []backpack.InventoryItem
	slots := s.slots.List(tx, user)
	for _, e := range s.getDecorations(tx, user, now) {
		if e.IsActive(now) && slices.ContainsFunc(slots, e.IsEquippedIn) {
			items = append(items, s.catalog.GetCatalog(tx).Library.ToInventoryItem(e, true, now))
		}
	}
	return items
}
