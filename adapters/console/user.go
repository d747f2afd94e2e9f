package console

import (
	"cmp"
	"context"
	"slices"

	"perkwallet/application"
	"perkwallet/application/inventory"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/ledger"
	"perkwallet/domain/profile"
	"perkwallet/domain/vip"
	"perkwallet/ports/paging"
)

// userPageData is a user's summary, and the list of the selected tab.
type userPageData struct {
	Profile       profile.Profile
	Vip           *vip.State
	Coins, Points ledger.Summary
	Tabs          []tab
	Tab           string
	List          any
}

type tab struct {
	Name, Label string
	loadList    func(*pageRequest, domain.RequestContext) (any, error)
}

func newUserTabs(s *application.Services) []tab {
	listBackpack := func(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[backpack.InventoryItem], error) {
		return s.Inventory.ListEntitlements(ctx, caller, inventory.EntitlementFilter{}, page)
	}
	return []tab{
		{"coins", "Coins", newPaginatedLoader(s.Coins.ListEntries)},
		{"history", "Membership", newPaginatedLoader(s.Memberships.ListHistory)},
		{"orders", "Orders", newPaginatedLoader(s.Memberships.ListOrders)},
		{"backpack", "Backpack", newPaginatedLoader(listBackpack)},
		{"rebates", "Rebates", newPaginatedLoader(s.Rebates.ListRebates)},
		{"points", "Points", newPaginatedLoader(s.Points.ListEntries)},
		{"holds", "Holds", func(req *pageRequest, caller domain.RequestContext) (any, error) {
			return s.Points.ListOpenHolds(req, caller)
		}},
		{"sessions", "Sessions", newPaginatedLoader(s.Sessions.ListSessions)},
	}
}

func newPaginatedLoader[T any](list func(context.Context, domain.RequestContext, paging.PageRequest) (paging.Page[T], error)) func(*pageRequest, domain.RequestContext) (any, error) {
	return func(req *pageRequest, caller domain.RequestContext) (any, error) {
		return req.loadListPage(caller, list)
	}
}

func newUserPage() *page {
	return &page{name: "user", ParentName: "users", Title: "Users", loadData: loadUserPage, actions: newUserActions()}
}

func loadUserPage(req *pageRequest) (any, error) {
	caller, err := req.buildUserCaller()
	if err != nil {
		return nil, err
	}
	d := userPageData{Tabs: newUserTabs(req.services)}
	if d.Profile, err = req.services.Users.GetUser(req, caller); err != nil {
		return nil, err
	}
	selectedTab := d.Tabs[max(0, slices.IndexFunc(d.Tabs, func(t tab) bool { return t.Name == req.query.Get("tab") }))]
	state, stateErr := req.services.Memberships.GetState(req, caller)
	coins, coinsErr := req.services.Coins.GetBalance(req, caller)
	points, pointsErr := req.services.Points.GetBalance(req, caller)
	list, listErr := selectedTab.loadList(req, caller)
	d.Vip, d.Coins, d.Points, d.Tab, d.List = state.State, coins, points, selectedTab.Name, list
	return d, cmp.Or(stateErr, coinsErr, pointsErr, listErr)
}

// GetInitial returns the first character of the username.
func (d userPageData) GetInitial() string {
	for _, letter := range d.Profile.Username {
		return string(letter)
	}
	return "?"
}

// DescribeVipSource returns the message that explains the user's effective VIP.
func (d userPageData) DescribeVipSource() string {
	switch paid, card := d.Vip.PaidVip, d.Vip.EquippedTrialCard; {
	case d.Vip.EffectiveSource == vip.SourceTrial && paid != nil && paid.Active:
		return "From a worn trial card, which counts in place of the paid membership."
	case d.Vip.EffectiveSource == vip.SourceTrial:
		return "From a worn trial card."
	case d.Vip.EffectiveSource == vip.SourcePaid && card != nil:
		return "From the paid membership. A card is worn, but trial cards are off."
	case d.Vip.EffectiveSource == vip.SourcePaid:
		return "From the paid membership."
	case d.Vip.ProgramConfig.Status != vip.Active:
		return "The VIP program is off."
	case card != nil:
		return "A card is worn, but trial cards are off."
	case paid != nil:
		return "The membership has ended, and no trial card is worn."
	}
	return "Never a member, and no trial card is worn."
}
