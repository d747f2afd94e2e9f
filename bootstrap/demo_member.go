package bootstrap

import (
	"context"
	"fmt"
	"math/rand/v2"
	"uuid"

	"perkwallet/application"
	"perkwallet/application/conversation"
	"perkwallet/application/membership"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/profile"
)

// demoMember is a simulated user with pseudo-random actions.
type demoMember struct {
	services  application.Services
	caller    domain.RequestContext
	name      string
	index     int
	random    *rand.Rand
	sessionID uuid.UUID
	level     int
}

// simulateActions runs one day's actions. Conflict errors, such as an insufficient balance, are expected and
// ignored.
func (m *demoMember) simulateActions(ctx context.Context, day int) error {
	isNew := m.sessionID == uuid.Nil()
	for n, action := range []struct {
		isDue bool
		run   func(context.Context, domain.CommandID) error
	}{
		{isNew, m.registerUser},
		{isNew || m.drawOneIn(4), m.creditBalances},
		{m.level == 0 && m.drawOneIn(2) || m.drawOneIn(60), m.purchaseVip},
		{m.level >= 2 && !m.drawOneIn(4), m.claimRebate},
		{m.drawOneIn(2), m.debitCoins},
		{m.drawOneIn(3), m.chargeMessage},
		{m.drawOneIn(60), m.grantMembership},
	} {
		if !action.isDue {
			continue
		}
		if err := action.run(ctx, domain.CommandID(fmt.Sprintf("demo-%s-%d-%d", m.caller.User, day, n))); err != nil && domain.AsError(err).Kind != domain.KindConflict {
			return err
		}
	}
	return nil
}

func (m *demoMember) drawOneIn(n int) bool { return m.random.IntN(n) == 0 }

func (m *demoMember) getUserContext() domain.RequestContext {
	return domain.RequestContext{App: m.caller.App, User: m.caller.User, Role: domain.RoleUser}
}

func (m *demoMember) registerUser(ctx context.Context, _ domain.CommandID) error {
	if _, err := m.services.Users.RegisterUser(ctx, m.caller, profile.Edit{Username: &m.name}); err != nil {
		return err
	}
	session, err := m.services.Sessions.OpenSession(ctx, m.caller, conversation.SessionRequest{Title: "Planning a party room"})
	m.sessionID = session.ID
	return err
}

func (m *demoMember) creditBalances(ctx context.Context, id domain.CommandID) error {
	_, err := m.services.Coins.Credit(ctx, m.caller, wallet.CoinCredit{
		CommandID: id, Amount: domain.Amount(5000 * (2 + m.random.IntN(9))), Reason: "top-up", ExternalRef: fmt.Sprintf("pay_%08x", m.random.Uint32()),
	})
	if err == nil {
		_, err = m.services.PointMovements.GrantPoints(ctx, m.caller, conversation.PointGrant{EventID: id, Amount: 80})
	}
	return err
}

func (m *demoMember) purchaseVip(ctx context.Context, id domain.CommandID) error {
	initialLevels := []int{6, 1, 7, 2, 3, 1, 8, 4, 2, 5, 1, 4, 3, 9, 2, 1}
	level := min(10, max(m.level+1, initialLevels[m.index%len(initialLevels)]))
	_, err := m.services.Memberships.PurchaseVip(ctx, m.getUserContext(), membership.Purchase{CommandID: id, Level: level})
	if err == nil {
		m.level = level
	}
	return err
}

func (m *demoMember) claimRebate(ctx context.Context, id domain.CommandID) error {
	today, err := m.services.Rebates.GetCurrentRebate(ctx, m.getUserContext())
	if today.Found {
		_, err = m.services.Rebates.ClaimRebate(ctx, m.getUserContext(), today.Rebate.RebateID, id)
	}
	return err
}

func (m *demoMember) debitCoins(ctx context.Context, id domain.CommandID) error {
	gift := wallet.CoinCredit{CommandID: id, Amount: domain.Amount(500 * (1 + m.random.IntN(60))), Reason: "gift in a room"}
	_, err := m.services.Coins.Debit(ctx, m.caller, wallet.CoinDebit{CoinCredit: gift})
	return err
}

func (m *demoMember) chargeMessage(ctx context.Context, id domain.CommandID) error {
	in, out := 400+m.random.Int64N(1600), 200+m.random.Int64N(700)
	_, err := m.services.Messages.ChargeMessage(ctx, m.caller, m.sessionID, conversation.BackendMessage{
		EventID: id, Provider: "demo", Role: "assistant", Content: "Here are three ideas.",
		ModelCode: "demo-large", InputTokens: in, OutputTokens: out, Cost: chat.ExactCost(15_000*in + 75_000*out),
	})
	return err
}

func (m *demoMember) grantMembership(ctx context.Context, id domain.CommandID) error {
	grant := membership.ManagerGrant{CommandID: id, UserID: m.caller.User, Level: max(1, m.level)}
	_, err := m.services.Grants.GrantMembership(ctx, m.caller, membership.Grant{ManagerGrant: grant, DurationMs: 7 * domain.OneDay, Reason: "contest prize"})
	return err
}
