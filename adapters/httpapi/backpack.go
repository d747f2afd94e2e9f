package httpapi

import (
	"context"
	"uuid"

	"perkwallet/application/inventory"
	"perkwallet/application/membership"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
	"perkwallet/ports/paging"
)

func (a *API) registerBackpackRoutes() {
	const tag = "Backpack"
	s := a.services
	equipErrors := listErrors(backpack.ErrEntitlementNotFound, vip.ErrProgramDisabled, vip.ErrTrialCardsDisabled, backpack.ErrEntitlementExpired)
	listInventory := func(ctx context.Context, caller domain.RequestContext, input backpackQuery, page paging.PageRequest) (paging.Page[backpack.InventoryItem], error) {
		return s.Inventory.ListEntitlements(ctx, caller, input.EntitlementFilter, page)
	}
	a.registerFilteredList(route{pattern: "GET /api/v1/users/me/resources", operationID: "listBackpack", tag: tag, summary: "List my decorations and cards"}, listInventory)
	a.registerFilteredList(route{pattern: "GET /internal/v1/users/{user_id}/resources", operationID: "listBackpackForUser", tag: tag,
		summary: "List a user's decorations and cards"}, listInventory)

	a.registerRoute(route{pattern: "POST /api/v1/users/me/resources/{entitlement_id}/equip", operationID: "equip", tag: tag, summary: "Wear a decoration or card", errors: equipErrors},
		func(ctx context.Context, caller domain.RequestContext, input entitlementPath) (membership.StateReply, error) {
			return s.Memberships.EquipEntitlement(ctx, caller, input.ID)
		})
	a.registerRoute(route{pattern: "DELETE /api/v1/users/me/resources/equipped/{resource_type}", operationID: "unequip", tag: tag, summary: "Empty a slot"},
		func(ctx context.Context, caller domain.RequestContext, input slotPath) (membership.StateReply, error) {
			return s.Memberships.UnequipSlot(ctx, caller, input.Type)
		})

	a.registerRoute(route{pattern: "POST /api/v1/vip/trial-cards/{entitlement_id}/equip", operationID: "equipTrialCard", tag: tag, summary: "Wear a trial card", errors: equipErrors},
		func(ctx context.Context, caller domain.RequestContext, input entitlementPath) (membership.StateReply, error) {
			return s.Memberships.EquipCard(ctx, caller, input.ID)
		})
	a.registerWithoutInput(route{pattern: "DELETE /api/v1/vip/trial-cards/equipped", operationID: "unequipTrialCard", tag: tag, summary: "Take off my trial card"},
		func(ctx context.Context, caller domain.RequestContext) (membership.StateReply, error) {
			return s.Memberships.UnequipSlot(ctx, caller, backpack.CardType)
		})
}

type backpackQuery struct {
	Paging
	inventory.EntitlementFilter
}

type entitlementPath struct {
	ID uuid.UUID `path:"entitlement_id"`
}

type slotPath struct {
	Type backpack.ResourceType `path:"resource_type" example:"avatar_frame"`
}
