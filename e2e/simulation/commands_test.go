package simulation

import (
	"context"
	"uuid"

	"perkwallet/application"
	"perkwallet/application/membership"
	"perkwallet/application/rooms"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/ledger"
	"perkwallet/ports/paging"
)

type services = *application.Services

// command is a request, and its effect on the model.
type command struct {
	send         func(context.Context, services) (any, error)
	applyToModel func(*userModel, commandContext) expectation
}

// commandKind is a type of command. generate returns the zero command if the user has no record to apply it to.
type commandKind struct {
	name   string
	weight int
	role   domain.Role
	// isIdempotent commands have an idempotency key. allowsDeletedUser commands also run for a deleted user.
	isIdempotent, allowsDeletedUser bool
	generate                        func(u *user, caller domain.RequestContext, id domain.CommandID) command
}

var commandKinds = []commandKind{
	{"credit", 40, domain.RoleService, true, true, creditCoins},
	{"debit", 25, domain.RoleService, true, true, debitCoins},
	{"adjust coins", 8, domain.RoleAdmin, true, true, adjustCoins},
	{"purchase", 35, domain.RoleUser, true, false, purchaseVip},
	{"refund order", 10, domain.RoleAdmin, true, false, refundOrder},
	{"grant", 8, domain.RoleAdmin, true, false, grantMembership},
	{"manager grant", 6, domain.RoleManager, true, false, grantAsManager},
	{"adjust VIP", 10, domain.RoleAdmin, true, false, adjustVip},
	{"grant card", 10, domain.RoleAdmin, true, false, grantCard},
	{"equip", 12, domain.RoleUser, false, false, equipCard},
	{"unequip", 5, domain.RoleUser, false, false, unequipCard},
	{"end card", 4, domain.RoleAdmin, false, false, endCard},
	{"notice settings", 6, domain.RoleUser, false, false, setNoticeSettings},
	{"online notice", 8, domain.RoleUser, true, false, announceOnline},
	{"join room", 6, domain.RoleService, true, false, joinRoom},
	{"read VIP", 8, domain.RoleUser, false, false, readVip},
	{"list rebates", 10, domain.RoleService, false, true, listRebates},
	{"claim", 12, domain.RoleUser, true, false, claimRebate},
	{"grant points", 20, domain.RoleService, true, false, grantPoints},
	{"adjust points", 8, domain.RoleAdmin, true, true, adjustPoints},
	{"hold", 25, domain.RoleService, true, false, placeHold},
	{"release", 8, domain.RoleService, false, true, releaseHold},
	{"user message", 8, domain.RoleUser, true, false, postUserMessage},
	{"charge", 15, domain.RoleService, true, false, chargeMessage},
	{"settle", 25, domain.RoleService, true, true, settleHold},
	{"refund points", 10, domain.RoleService, true, true, refundPoints},
	{"edit session", 4, domain.RoleUser, false, false, editSession},
	{"delete", 1, domain.RoleService, false, true, deleteUser},
	{"restore", 20, domain.RoleService, false, true, restoreUser},
}

func creditCoins(u *user, caller domain.RequestContext, id domain.CommandID) command {
	r := wallet.CoinCredit{CommandID: id, Amount: u.pickAmount(300), Reason: "top-up"}
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Coins.Credit(ctx, caller, r) },
		func(model *userModel, m commandContext) expectation {
			return model.moveCoins(m, int64(r.Amount), false)
		},
	}
}

func debitCoins(u *user, caller domain.RequestContext, id domain.CommandID) command {
	r := wallet.CoinDebit{CommandID: id, Amount: u.pickAmountNear(u.coins.balance), Reason: "gift", AllowPartial: u.drawOneIn(4)}
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Coins.Debit(ctx, caller, r) },
		func(model *userModel, m commandContext) expectation {
			return model.moveCoins(m, -int64(r.Amount), r.AllowPartial)
		},
	}
}

func adjustCoins(u *user, caller domain.RequestContext, id domain.CommandID) command {
	r := wallet.CoinAdjustment{CommandID: id, Direction: pickRandom(u.random, ledger.Credit, ledger.Debit), Amount: u.pickAmount(200), TicketID: "T"}
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Coins.Adjust(ctx, caller, r) },
		func(model *userModel, m commandContext) expectation {
			return model.moveCoins(m, int64(r.Direction)*int64(r.Amount), false)
		},
	}
}

func purchaseVip(u *user, caller domain.RequestContext, id domain.CommandID) command {
	level := u.pickLevel()
	expectedPrice := u.simulation.config.levels[level].price + pickRandom[int64](u.random, 0, 0, 0, 0, 0, 1)
	r := membership.Purchase{CommandID: id, Level: int(level), ExpectedPriceCoin: new(domain.Amount(expectedPrice))}
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Memberships.PurchaseVip(ctx, caller, r) },
		func(model *userModel, m commandContext) expectation {
			return model.purchaseVip(m, level, expectedPrice)
		},
	}
}

func refundOrder(u *user, caller domain.RequestContext, id domain.CommandID) command {
	order, err := uuid.Parse(u.lastOrder.id)
	if err != nil {
		return command{}
	}
	r := membership.Correction{CommandID: id, TicketID: "T"}
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.Corrections.RefundOrder(ctx, caller, order, r)
		},
		(*userModel).refundOrder,
	}
}

func (u *user) newManagerGrant(id domain.CommandID) membership.ManagerGrant {
	return membership.ManagerGrant{CommandID: id, UserID: u.id, Level: int(u.pickLevel())}
}

func grantMembership(u *user, caller domain.RequestContext, id domain.CommandID) command {
	r := membership.Grant{ManagerGrant: u.newManagerGrant(id)}
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Grants.GrantMembership(ctx, caller, r) },
		func(model *userModel, m commandContext) expectation { return model.grantMembership(m, int64(r.Level)) },
	}
}

func grantAsManager(u *user, caller domain.RequestContext, id domain.CommandID) command {
	r, manager := u.newManagerGrant(id), domain.RequestContext{App: caller.App, User: managerID, Role: domain.RoleUser}
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Grants.GrantAsManager(ctx, manager, r) },
		func(model *userModel, m commandContext) expectation { return model.grantAsManager(m, int64(r.Level)) },
	}
}

func adjustVip(u *user, caller domain.RequestContext, id domain.CommandID) command {
	to := term{u.random.Int64N(5), u.simulation.now + pickDuration(u.random)}
	r := membership.VipAdjustment{
		CommandID: id, TicketID: "T",
		Level: int(to.level), ExpiresAtMs: domain.Millis(to.expiresAt),
	}
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Corrections.AdjustVip(ctx, caller, r) },
		func(model *userModel, m commandContext) expectation { return model.adjustVip(m, to) },
	}
}

func grantCard(u *user, caller domain.RequestContext, id domain.CommandID) command {
	r := membership.Grant{ManagerGrant: u.newManagerGrant(id), DurationMs: domain.Duration(pickDuration(u.random))}
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Grants.GrantCard(ctx, caller, r) },
		func(model *userModel, m commandContext) expectation {
			return model.grantCard(m, int64(r.Level), int64(r.DurationMs))
		},
	}
}

func equipCard(u *user, caller domain.RequestContext, _ domain.CommandID) command {
	if len(u.cards) == 0 {
		return command{}
	}
	i := u.random.IntN(len(u.cards))
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.Memberships.EquipEntitlement(ctx, caller, uuid.MustParse(u.cards[i].id))
		},
		func(model *userModel, m commandContext) expectation { return model.equipCard(m, i) },
	}
}

func unequipCard(_ *user, caller domain.RequestContext, _ domain.CommandID) command {
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.Memberships.UnequipSlot(ctx, caller, backpack.CardType)
		},
		func(model *userModel, _ commandContext) expectation { return model.unequipCard() },
	}
}

func endCard(u *user, caller domain.RequestContext, _ domain.CommandID) command {
	if len(u.cards) == 0 {
		return command{}
	}
	i := u.random.IntN(len(u.cards))
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.Corrections.EndEntitlement(ctx, caller, uuid.MustParse(u.cards[i].id))
		},
		func(model *userModel, m commandContext) expectation { return model.endCard(m, i) },
	}
}

func setNoticeSettings(u *user, caller domain.RequestContext, _ domain.CommandID) command {
	entry, online := !u.drawOneIn(3), !u.drawOneIn(3)
	r := membership.SettingsPatch{RoomEntryNoticeEnabled: &entry, OnlineGlobalNoticeEnabled: &online}
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.Memberships.UpdateSettings(ctx, caller, r)
		},
		func(model *userModel, _ commandContext) expectation { return model.setNoticeSettings(entry, online) },
	}
}

func announceOnline(_ *user, caller domain.RequestContext, id domain.CommandID) command {
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Rooms.AnnounceOnline(ctx, caller, id) },
		(*userModel).announceOnline,
	}
}

func joinRoom(u *user, caller domain.RequestContext, id domain.CommandID) command {
	r := rooms.RoomJoin{CommandID: id, UserID: u.id}
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Rooms.JoinRoom(ctx, caller, "lobby", r) },
		(*userModel).joinRoom,
	}
}

func readVip(_ *user, caller domain.RequestContext, _ domain.CommandID) command {
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Memberships.GetState(ctx, caller) },
		func(model *userModel, m commandContext) expectation {
			return model.expectVipState(m, model.getVipTime(m))
		},
	}
}

func listRebates(_ *user, caller domain.RequestContext, _ domain.CommandID) command {
	page, _ := paging.NewPageRequest(1, "")
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Rebates.ListRebates(ctx, caller, page) },
		func(model *userModel, _ commandContext) expectation {
			return expectOK("items.0.coin_amount", model.latestRebate.amount, "items.0.available_at_ms", model.latestRebate.dayStart)
		},
	}
}

func claimRebate(u *user, caller domain.RequestContext, id domain.CommandID) command {
	issued, err := uuid.Parse(u.latestRebate.id)
	if err != nil {
		return command{}
	}
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.Rebates.ClaimRebate(ctx, caller, issued, id)
		},
		(*userModel).claimRebate,
	}
}
