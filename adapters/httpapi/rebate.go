package httpapi

import (
	"context"
	"uuid"

	"perkwallet/application/rebates"
	"perkwallet/domain"
	"perkwallet/domain/rebate"
)

func (a *API) registerRebateRoutes() {
	const tag = "Rebates"
	s := a.services.Rebates
	a.registerWithoutInput(route{pattern: "GET /api/v1/vip/coin-rebates/current", operationID: "getCurrentRebate", tag: tag, summary: "Read my rebate for today"}, s.GetCurrentRebate)
	a.registerWithBody(route{pattern: "POST /api/v1/vip/coin-rebates/statuses", operationID: "getRebateStatuses", tag: tag, isReadOnly: true,
		summary: "Read some of my rebates by id, or a page of them all",
		example: `{"rebate_ids":["0190b5a2-7c3e-7f41-9a6b-3d2e1f0c4b5a"]}`}, s.GetStatuses)
	a.registerRoute(route{pattern: "POST /api/v1/vip/coin-rebates/{rebate_id}/claim", operationID: "claimRebate", tag: tag, summary: "Claim a rebate",
		example: `{"command_id":"claim-1"}`,
		errors:  listErrors(rebate.ErrNotFound, rebate.ErrAlreadyClaimed, rebate.ErrExpired, domain.ErrLimitExceeded)},
		func(ctx context.Context, caller domain.RequestContext, input rebateClaimInput) (rebates.Claimed, error) {
			return s.ClaimRebate(ctx, caller, input.ID, input.Body.CommandID)
		})
	a.registerList(route{pattern: "GET /internal/v1/users/{user_id}/vip/coin-rebates", operationID: "listRebatesForUser", tag: tag, summary: "List a user's rebates"}, s.ListRebates)
}

type rebateClaimInput struct {
	ID   uuid.UUID `path:"rebate_id"`
	Body Command
}

// Command is the body of a write that needs only its id.
type Command struct {
	CommandID domain.CommandID `json:"command_id"`
}
