package httpapi

import (
	"context"
	"uuid"

	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
)

func (a *API) registerPointRoutes() {
	const tag = "Points"
	s := a.services.Points
	a.registerWithoutInput(route{pattern: "GET /api/v1/points/me", operationID: "getPoints", tag: tag, summary: "Read my point account"}, s.GetBalance)
	a.registerWithoutInput(route{pattern: "GET /internal/v1/users/{user_id}/points", operationID: "getPointsForUser", tag: tag, summary: "Read a user's point account"}, s.GetBalance)
	a.registerListWithPublicView(route{pattern: "GET {base}/points/ledger", operationID: "listPointEntries", tag: tag, summary: "List point movements"},
		adaptUnfilteredList(s.ListEntries), toPublicPointsEntry)

	a.registerWithBody(route{pattern: "POST /internal/v1/users/{user_id}/points/grants", operationID: "grantPoints", tag: tag, summary: "Add points",
		example: `{"event_id":"top-up-1","amount":500}`,
		errors:  listErrors(chat.ErrSessionNotFound, domain.ErrLimitExceeded, domain.ErrUserDeleted)}, a.services.PointMovements.GrantPoints)
	a.registerWithBody(route{pattern: "POST /internal/v1/users/{user_id}/points/refunds", operationID: "refundPoints", tag: tag, summary: "Give back a message's charge",
		example: `{"event_id":"refund-2","message_id":"0190b5a2-7c3e-7f41-9a6b-3d2e1f0c4b5a"}`,
		errors:  listErrors(chat.ErrMessageNotFound, chat.ErrRefundExceedsCharge, domain.ErrLimitExceeded)}, a.services.PointMovements.RefundPoints)
	a.registerWithBody(route{pattern: "POST /v1/admin/users/{user_id}/points/adjustments", operationID: "adjustPoints", tag: tag, summary: "Correct a point balance",
		example: `{"event_id":"fix-3","direction":-1,"amount":10,"ticket_id":"SUP-104"}`,
		errors:  listErrors(chat.ErrMessageNotFound, ledger.ErrInsufficientBalance, domain.ErrLimitExceeded)}, a.services.PointMovements.AdjustPoints)

	a.registerWithBody(route{pattern: "POST /internal/v1/users/{user_id}/points/holds", operationID: "placeHold", tag: tag, summary: "Set points aside before calling a model",
		example: `{"event_id":"hold-1","model_code":"large","input_tokens":800,"max_output_tokens":1000}`,
		errors:  listErrors(chat.ErrModelPriceMissing, ledger.ErrInsufficientBalance, domain.ErrLimitExceeded, domain.ErrUserDeleted)}, a.services.Metering.PlaceHold)
	a.registerRoute(route{pattern: "GET /internal/v1/users/{user_id}/points/holds/{hold_id}", operationID: "getHold", tag: tag, summary: "Read a hold",
		errors: listErrors(points.ErrHoldNotFound)},
		func(ctx context.Context, caller domain.RequestContext, input holdPath) (wallet.HoldState, error) {
			return s.GetHold(ctx, caller, input.ID)
		})
	a.registerRoute(route{pattern: "DELETE /internal/v1/users/{user_id}/points/holds/{hold_id}", operationID: "releaseHold", tag: tag, summary: "Release a hold",
		errors: listErrors(points.ErrHoldNotFound)},
		func(ctx context.Context, caller domain.RequestContext, input holdPath) (wallet.HoldState, error) {
			return s.ReleaseHold(ctx, caller, input.ID)
		})
}

type holdPath struct {
	ID uuid.UUID `path:"hold_id"`
}
