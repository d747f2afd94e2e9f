package membership_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/membership"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/vip"
)

func TestPurchaseCommitsDebitOrderHistoryAndEvent(t *testing.T) {
	f := newFixture(t)
	frame := f.addFrame(2)

	reply, err := f.Memberships.PurchaseVip(t.Context(), alice, membership.Purchase{CommandID: "id", Level: 2})

	require.NoError(t, err)
	orderID, expiry := reply.Order.OrderID, applicationtest.AfterDays(30)
	require.EqualValues(t, 800, reply.CoinBalance)
	require.Equal(t, &vip.EffectiveVip{Level: 2, Name: "VIP2", ExpiresAtMs: expiry}, reply.State.EffectiveVip)
	require.Equal(t, expiry, f.GetDecoration("alice", frame).ExpiresAtMs)
	require.Equal(t, &orderID, f.Tables.CoinEntries.GetRows()[1].RefID)
	require.Equal(t, []vip.MembershipChanged{{Cause: vip.CausePurchase, Level: 2, ExpiresAtMs: expiry, OrderID: &orderID}}, f.ListEvents[vip.MembershipChanged]())
	orders, err := f.Memberships.ListOrders(t.Context(), alice, applicationtest.FirstPage)
	require.NoError(t, err)
	require.Equal(t, []vip.Order{reply.Order}, orders.Items)
	history, err := f.Memberships.ListHistory(t.Context(), alice, applicationtest.FirstPage)
	require.NoError(t, err)
	require.Len(t, history.Items, 1)
	require.Equal(t, &orderID, history.Items[0].OrderID)
}

func TestPurchaseAfterLevel2FollowsTheUpgradePolicy(t *testing.T) {
	for name, test := range map[string]struct {
		policy                                                                 vip.UpgradePolicy
		day, level, expectedExpiryDay, expectedForfeitedDays, expectedQueueLen int
	}{
		"renewal":                  {vip.Replace, 10, 2, 60, 0, 0},
		"lower level after expiry": {vip.Replace, 40, 1, 70, 0, 0},
		"keep_remaining":           {vip.KeepRemaining, 10, 3, 60, 0, 0},
		"replace":                  {vip.Replace, 10, 3, 40, 20, 0},
		"pause":                    {vip.Pause, 10, 3, 40, 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.EditProgram(func(rules *vip.Rules) { rules.UpgradeExpiryPolicy = test.policy })
			f.MustPurchase("alice", 2)
			f.SetTime(applicationtest.AfterDays(test.day))
			expectedQuote := vip.Quote{
				PriceCoin: domain.Amount(100 * test.level), ExpiresAtMs: applicationtest.AfterDays(test.expectedExpiryDay),
				ForfeitedMs: domain.Millis(applicationtest.DaysToDuration(test.expectedForfeitedDays)),
			}
			packages, err := f.Memberships.ListPackages(t.Context(), alice)
			require.NoError(t, err)
			require.Equal(t, &expectedQuote, packages.Levels[test.level-1].Quote)

			f.MustPurchase("alice", test.level)

			f.requireTerm(test.level, test.expectedExpiryDay)
			require.Len(t, f.getState().PaidVip.Queued, test.expectedQueueLen)
			require.Equal(t, expectedQuote.ForfeitedMs, f.Tables.MembershipChanges.GetRows()[1].ForfeitedMs)
			require.Equal(t, 800-expectedQuote.PriceCoin, f.GetCoinBalance("alice"))
		})
	}
}

// Each row also meets the conditions of the rows below it.
func TestPurchaseErrorsHaveFixedPrecedenceAndKeepTheCommandID(t *testing.T) {
	f := newFixture(t)
	f.EditLevel(2, func(level *vip.Level) { level.PriceCoin = 1000 })
	f.MustPurchase("alice", 2)
	setLevel1Status := func(status vip.Status) func(fixture) {
		return func(f fixture) { f.EditLevel(1, func(level *vip.Level) { level.Status = status }) }
	}
	setLevel1Status(vip.Disabled)(f)
	for _, test := range []struct {
		arrange     func(fixture)
		level       int
		price       domain.Amount
		expectedErr error
	}{
		{disableProgram, 1, 7, vip.ErrProgramDisabled},
		{func(f fixture) { f.EditProgram(func(rules *vip.Rules) { rules.Status = vip.Active }) }, 1, 7, vip.ErrLevelUnavailable},
		{keepDefaults, 4, 7, vip.ErrLevelUnavailable},
		{setLevel1Status(vip.Active), 1, 7, vip.ErrDowngradeRejected},
		{keepDefaults, 3, 7, vip.ErrPriceChanged},
		{keepDefaults, 3, 300, ledger.ErrInsufficientBalance},
	} {
		test.arrange(f)
		_, err := f.Memberships.PurchaseVip(t.Context(), alice, membership.Purchase{CommandID: "id", Level: test.level, ExpectedPriceCoin: &test.price})
		require.ErrorIs(t, err, test.expectedErr)
		require.Len(t, f.Tables.Orders.GetRows(), 1)
		require.Len(t, f.ListEvents[vip.MembershipChanged](), 1)
	}
	f.AddUser("alice", 300, 0)
	reply, err := f.Memberships.PurchaseVip(t.Context(), alice, membership.Purchase{CommandID: "id", Level: 3, ExpectedPriceCoin: new(domain.Amount(300))})
	require.NoError(t, err)
	require.False(t, reply.Replayed())
	require.Zero(t, reply.CoinBalance)
}

func TestReplayedPurchaseHasTheOriginalOrderAndTheCurrentState(t *testing.T) {
	f := newFixture(t)
	request := membership.Purchase{CommandID: "id", Level: 1}
	first, err := f.Memberships.PurchaseVip(t.Context(), alice, request)
	require.NoError(t, err)
	f.MustPurchase("alice", 2)

	replay, err := f.Memberships.PurchaseVip(t.Context(), alice, request)

	require.NoError(t, err)
	require.True(t, replay.Replayed())
	require.Equal(t, first.Order.OrderID, replay.Order.OrderID)
	require.Equal(t, 2, replay.State.EffectiveVip.Level)
	require.EqualValues(t, 700, f.GetCoinBalance("alice"))
	_, err = f.Memberships.PurchaseVip(t.Context(), f.AddUser("bob", 100, 0), request)
	require.ErrorIs(t, err, domain.ErrIdempotencyConflict)
}

func TestPurchaseUnequipsOnlyALowerLevelCard(t *testing.T) {
	f := newFixture(t)
	card := f.equipEntitlement(f.grantCard(2, 1))
	f.MustPurchase("alice", 2)
	require.Equal(t, vip.SourceTrial, f.getState().EffectiveSource)

	f.MustPurchase("alice", 3)

	state := f.getState()
	require.Equal(t, vip.SourcePaid, state.EffectiveSource)
	require.Equal(t, 3, state.EffectiveVip.Level)
	require.Nil(t, state.EquippedTrialCard)
	f.equipEntitlement(card)
	require.Equal(t, 2, f.getState().EffectiveVip.Level)
}

func TestPurchaseIsAtomicOnPortFailure(t *testing.T) {
	for name, getMethod := range map[string]func(applicationtest.Mocks) any{
		"LoadMemberships": func(m applicationtest.Mocks) any { return m.MembershipStore.EXPECT().LoadMemberships },
		"SaveMemberships": func(m applicationtest.Mocks) any { return m.MembershipStore.EXPECT().SaveMemberships },
		"AddChanges":      func(m applicationtest.Mocks) any { return m.MembershipStore.EXPECT().AddChanges },
		"SaveOrders":      func(m applicationtest.Mocks) any { return m.OrderStore.EXPECT().SaveOrders },
		"SaveDecorations": func(m applicationtest.Mocks) any { return m.BackpackStore.EXPECT().SaveDecorations },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.addFrame(1)
			f.FailStatement(getMethod(f.Mocks), errConnectionLost)

			_, err := f.Memberships.PurchaseVip(t.Context(), alice, membership.Purchase{CommandID: "id", Level: 1})

			require.ErrorIs(t, err, domain.ErrUnavailable)
			require.EqualValues(t, 1000, f.GetCoinBalance("alice"))
			require.Empty(t, f.Tables.Memberships.GetRows())
			require.Empty(t, f.Tables.Orders.GetRows())
		})
	}
}
