package console

import (
	"strings"

	"perkwallet/application/users"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/profile"
	"perkwallet/ports/paging"
)

// userSearchResult is the users whose id or name starts with the query, and the payments with that reference.
type userSearchResult struct {
	paging.Page[profile.Profile]
	Payments []ledger.CoinEntry
}

func newUsersPage() *page {
	return &page{name: "users", Title: "Users", Description: "Find someone by the start of their ID or name, or by a payment's reference.", loadData: searchUsers}
}

func searchUsers(req *pageRequest) (any, error) {
	var result userSearchResult
	query := strings.TrimSpace(req.query.Get("q"))
	request, err := req.parsePagination()
	if err == nil {
		result.Page, err = req.services.Users.SearchUsers(req, req.Caller, users.UserSearch{Q: query}, request)
	}
	if err == nil && query != "" && request.After == nil {
		result.Payments, err = req.services.Stats.FindPayment(req, req.Caller, query)
	}
	return result, err
}

// buildUserCaller returns Caller scoped to the user in the query parameter id.
func (req *pageRequest) buildUserCaller() (domain.RequestContext, error) {
	user := domain.UserID(req.query.Get("id"))
	return req.Caller.ForUser(user), user.Validate("id")
}
