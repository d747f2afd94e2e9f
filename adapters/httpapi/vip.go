package httpapi

import (
	"context"

	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/vip"
)

func (a *API) registerVipRoutes() {
	const tag = "VIP"
	s := a.services.Memberships
	a.registerWithoutInput(route{pattern: "GET /api/v1/vip/me", operationID: "getMyVip", tag: tag, summary: "Read my VIP state"}, s.GetState)
	a.registerWithoutInput(route{pattern: "GET /api/v1/vip/packages", operationID: "getPackages", tag: tag, summary: "List the levels on sale, with what each would give me"}, s.ListPackages)
	a.registerWithBody(route{pattern: "POST /api/v1/vip/purchase", operationID: "purchaseVip", tag: tag, summary: "Buy, renew or upgrade VIP",
		example: `{"command_id":"order-1","level":1,"expected_price_coin":100}`,
		errors: listErrors(
			vip.ErrProgramDisabled, vip.ErrLevelUnavailable, vip.ErrDowngradeRejected, vip.ErrPriceChanged, ledger.ErrInsufficientBalance, domain.ErrLimitExceeded,
		)}, s.PurchaseVip)
	a.registerList(route{pattern: "GET {base}/vip/orders", operationID: "listOrders", tag: tag, summary: "List VIP purchases"}, s.ListOrders)
	a.registerWithoutInput(route{pattern: "GET /api/v1/vip/settings", operationID: "getVipSettings", tag: tag, summary: "Read my notice switches"}, s.GetSettings)
	a.registerWithBody(route{pattern: "PATCH /api/v1/vip/settings", operationID: "patchVipSettings", tag: tag, summary: "Turn my notice switches",
		example: `{"room_entry_notice_enabled":false}`}, s.UpdateSettings)

	a.registerWithoutInput(route{pattern: "GET /internal/v1/users/{user_id}/vip", operationID: "getVipForUser", tag: tag, summary: "Read a user's VIP state"}, s.GetState)
	a.registerList(route{pattern: "GET /internal/v1/users/{user_id}/vip/history", operationID: "listVipHistory", tag: tag, summary: "List the changes to a membership"}, s.ListHistory)
	a.registerRoute(route{pattern: "GET /internal/v1/users/{user_id}/vip/benefits/{benefit_code}", operationID: "checkVipBenefit", tag: tag,
		summary: "Ask whether a user may use a benefit"},
		func(ctx context.Context, caller domain.RequestContext, input benefitPath) (vip.BenefitDecision, error) {
			return s.CheckBenefit(ctx, caller, input.Code)
		})
	a.registerWithBody(route{pattern: "POST /internal/v1/vip/states", operationID: "getVipStates", tag: tag, summary: "Read the badges of up to 200 users",
		example: `{"user_ids":["alice","bob"]}`}, s.GetBadges)
}

type benefitPath struct {
	Code vip.BenefitCode `path:"benefit_code" example:"anti_kick"`
}
