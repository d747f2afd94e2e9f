package httpapi

import (
	"perkwallet/domain"
	"perkwallet/domain/vip"
)

func (a *API) registerGrantRoutes() {
	const tag = "Grants"
	s := a.services.Grants
	commonErrors := listErrors(domain.ErrUserNotFound, domain.ErrUserDeleted, vip.ErrProgramDisabled, vip.ErrLevelUnavailable, domain.ErrLimitExceeded)
	a.registerWithBody(route{pattern: "POST /v1/admin/activity/vip-grants", operationID: "grantVip", tag: tag, summary: "Give a membership",
		example: `{"command_id":"grant-1","user_id":"alice","level":2,"reason":"Contest winner"}`,
		errors:  append(listErrors(vip.ErrGrantModeMismatch, vip.ErrDowngradeRejected), commonErrors...)}, s.GrantMembership)
	a.registerWithBody(route{pattern: "POST /v1/admin/activity/vip-trial-card-grants", operationID: "grantTrialCard", tag: tag, summary: "Give a trial card",
		example: `{"command_id":"card-1","user_id":"alice","level":5,"duration_ms":259200000}`,
		errors:  append(listErrors(vip.ErrTrialCardsDisabled), commonErrors...)}, s.GrantCard)
	a.registerWithBody(route{pattern: "POST /api/v1/manager-center/vip-grants", operationID: "grantVipAsManager", tag: tag, summary: "Give VIP as a manager",
		example: `{"command_id":"gift-2","user_id":"bob","level":1}`,
		errors:  append(listErrors(vip.ErrTrialCardsDisabled, vip.ErrDowngradeRejected), commonErrors...)}, s.GrantAsManager)

	a.registerWithoutInput(route{pattern: "PUT /v1/admin/managers/{user_id}", operationID: "appointManager", tag: tag, summary: "Let a user use the manager center",
		errors: listErrors(domain.ErrUserDeleted, domain.ErrLimitExceeded)}, s.AddManager)
	a.registerWithoutInput(route{pattern: "DELETE /v1/admin/managers/{user_id}", operationID: "dismissManager", tag: tag, summary: "Stop a user using the manager center"}, s.RemoveManager)
	a.registerList(route{pattern: "GET /v1/admin/managers", operationID: "listManagers", tag: tag, summary: "List managers"}, s.ListManagers)
}
