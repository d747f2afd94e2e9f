package httpapi

import (
	"context"
	"uuid"

	"perkwallet/application/membership"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

func (a *API) registerCorrectionRoutes() {
	const tag = "Corrections"
	s := a.services.Corrections
	a.registerWithBody(route{pattern: "POST /v1/admin/users/{user_id}/vip/adjustments", operationID: "adjustVip", tag: tag, summary: "Set or end a membership outright",
		example: `{"command_id":"fix-2","level":2,"expires_at_ms":4102444800000,"ticket_id":"SUP-102"}`,
		errors:  listErrors(domain.ErrUserDeleted, vip.ErrMembershipChanged, vip.ErrLevelUnavailable)}, s.AdjustVip)
	a.registerRoute(route{pattern: "POST /v1/admin/users/{user_id}/vip/orders/{order_id}/refund", operationID: "refundOrder", tag: tag, summary: "Undo a purchase",
		example: `{"command_id":"refund-1","ticket_id":"SUP-103"}`,
		errors:  listErrors(domain.ErrUserDeleted, vip.ErrOrderNotFound, vip.ErrOrderNotRefundable, domain.ErrLimitExceeded)},
		func(ctx context.Context, caller domain.RequestContext, input orderRefundInput) (membership.OrderRefunded, error) {
			return s.RefundOrder(ctx, caller, input.ID, input.Body)
		})
	a.registerWithBody(route{pattern: "POST /v1/admin/users/{user_id}/resources", operationID: "giveDecoration", tag: tag, summary: "Give a decoration",
		example: `{"command_id":"prize-1","resource_id":1,"duration_ms":604800000}`,
		errors:  listErrors(domain.ErrUserDeleted, backpack.ErrResourceNotFound, domain.ErrLimitExceeded)}, a.services.Inventory.GrantDecoration)
	a.registerRoute(route{pattern: "DELETE /v1/admin/users/{user_id}/resources/{entitlement_id}", operationID: "endEntitlement", tag: tag,
		summary: "End a decoration or card now", errors: listErrors(domain.ErrUserDeleted, backpack.ErrEntitlementNotFound)},
		func(ctx context.Context, caller domain.RequestContext, input entitlementPath) (membership.StateReply, error) {
			return s.EndEntitlement(ctx, caller, input.ID)
		})
}

type orderRefundInput struct {
	ID   uuid.UUID `path:"order_id"`
	Body membership.Correction
}
