package httpapi

import (
	"perkwallet/domain"
	"perkwallet/domain/ledger"
)

func (a *API) registerCoinRoutes() {
	const tag = "Coins"
	coins := a.services.Coins
	a.registerWithoutInput(route{pattern: "GET /api/v1/wallet/coins", operationID: "getCoins", tag: tag, summary: "Read my coin account"}, coins.GetBalance)
	a.registerList(route{pattern: "GET /api/v1/wallet/coins/entries", operationID: "listCoinEntries", tag: tag, summary: "List my coin movements"}, coins.ListPublicEntries)

	a.registerWithoutInput(route{pattern: "GET /internal/v1/users/{user_id}/coins", operationID: "getCoinsForUser", tag: tag, summary: "Read a user's coin account"}, coins.GetBalance)
	a.registerList(route{pattern: "GET /internal/v1/users/{user_id}/coins/entries", operationID: "listCoinEntriesForUser", tag: tag,
		summary: "List a user's coin movements, with where each came from"}, coins.ListEntries)
	a.registerWithBody(route{pattern: "POST /internal/v1/users/{user_id}/coins/credits", operationID: "creditCoins", tag: tag, summary: "Add coins",
		example: `{"command_id":"payment-1","amount":500,"reason":"top-up","external_ref":"pay_8f3a"}`,
		errors:  listErrors(domain.ErrLimitExceeded)}, coins.Credit)
	a.registerWithBody(route{pattern: "POST /internal/v1/users/{user_id}/coins/debits", operationID: "debitCoins", tag: tag, summary: "Take coins",
		example: `{"command_id":"gift-1","amount":20,"reason":"gift"}`,
		errors:  listErrors(ledger.ErrInsufficientBalance)}, coins.Debit)

	a.registerWithBody(route{pattern: "POST /v1/admin/users/{user_id}/coins/adjustments", operationID: "adjustCoins", tag: tag, summary: "Correct a coin balance",
		example: `{"command_id":"fix-1","direction":1,"amount":50,"ticket_id":"SUP-101"}`,
		errors:  listErrors(ledger.ErrInsufficientBalance, domain.ErrLimitExceeded)}, coins.Adjust)
}
