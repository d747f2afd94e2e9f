package membership_test

import (
	"slices"
	"testing"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/membership"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

func TestAdjustVipFromLevel2(t *testing.T) {
	day9 := applicationtest.AfterDays(9)
	for name, test := range map[string]struct {
		adjustment                                               vip.Adjustment
		expectedLevel, expectedExpiryDay, expectedFrameExpiryDay int
		expectedErr                                              error
	}{
		"shorter term":       {vip.Adjustment{Level: 2, ExpiresAtMs: day9}, 2, 9, 9, nil},
		"lower level":        {vip.Adjustment{Level: 1, ExpiresAtMs: day9}, 1, 9, 0, nil},
		"level 0":            {vip.Adjustment{}, 0, 0, 0, nil},
		"unknown level":      {vip.Adjustment{Level: 4, ExpiresAtMs: day9}, 2, 30, 30, vip.ErrLevelUnavailable},
		"expiry in the past": {vip.Adjustment{Level: 1, ExpiresAtMs: 1}, 2, 30, 30, domain.ErrInvalid},
		"stale expectation":  {vip.Adjustment{ExpectedExpiresAtMs: &day9}, 2, 30, 30, vip.ErrMembershipChanged},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			frame := f.addFrame(2)
			f.MustPurchase("alice", 2)
			disableProgram(f)

			_, err := f.Corrections.AdjustVip(t.Context(), admin, membership.VipAdjustment{CommandID: "id", TicketID: "T-1", Adjustment: test.adjustment})

			require.ErrorIs(t, err, test.expectedErr)
			f.requireTerm(test.expectedLevel, test.expectedExpiryDay)
			require.Equal(t, applicationtest.AfterDays(test.expectedFrameExpiryDay), f.GetDecoration("alice", frame).ExpiresAtMs)
			require.Equal(t, err == nil, slices.Contains(f.ListAuditActions(), "vip.adjust"))
		})
	}
}

func TestRefundRestoresCoinsTermDecorationsAndSlot(t *testing.T) {
	f := newFixture(t)
	oldFrame, newFrame := f.addFrame(1), f.addFrame(2)
	f.MustPurchase("alice", 1)
	f.equipEntitlement(f.GetDecoration("alice", oldFrame).EntitlementID)
	f.AdvanceTime(domain.OneDay)
	orderID := f.MustPurchase("alice", 2)
	f.equipEntitlement(f.GetDecoration("alice", newFrame).EntitlementID)

	for attempt := range 2 {
		reply, err := f.Corrections.RefundOrder(t.Context(), admin, orderID, membership.Correction{CommandID: "id", TicketID: "T-1"})
		require.NoError(t, err)
		require.Equal(t, attempt == 1, reply.Replayed())
	}

	f.requireTerm(1, 30)
	require.EqualValues(t, 900, f.GetCoinBalance("alice"))
	require.Equal(t, new(f.Now()), f.Tables.Orders.Get("alice", orderID).RefundedAtMs)
	require.Contains(t, f.ListAuditActions(), "vip.refund")
	require.False(t, f.GetDecoration("alice", newFrame).IsActive(f.Now()))
	badges, err := f.Memberships.GetBadges(t.Context(), applicationtest.Backend, membership.BadgeQuery{UserIDs: []domain.UserID{"alice"}})
	require.NoError(t, err)
	require.Len(t, badges.Items[0].EquippedResources, 1)
	require.Equal(t, oldFrame, badges.Items[0].EquippedResources[0].ResourceID)
}

func TestRefundErrors(t *testing.T) {
	for name, test := range map[string]struct {
		arrange     func(f fixture, orderID *uuid.UUID)
		expectedErr error
	}{
		"unknown order":    {func(_ fixture, orderID *uuid.UUID) { *orderID = pipeline.NewID() }, vip.ErrOrderNotFound},
		"already refunded": {func(f fixture, orderID *uuid.UUID) { require.NoError(f.t, f.refundOrder(*orderID)) }, vip.ErrOrderNotRefundable},
		"later change":     {func(f fixture, _ *uuid.UUID) { f.MustPurchase("alice", 1) }, vip.ErrOrderNotRefundable},
		"deleted user":     {func(f fixture, _ *uuid.UUID) { f.SetUserStatus("alice", domain.UserDeleted) }, domain.ErrUserDeleted},
		"read failure": {func(f fixture, _ *uuid.UUID) {
			f.FailStatement(f.Mocks.OrderStore.EXPECT().LoadOrders, errConnectionLost)
		}, domain.ErrUnavailable},
		"commit failure": {func(f fixture, _ *uuid.UUID) { f.FailCommits(errConnectionLost) }, domain.ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			orderID := f.MustPurchase("alice", 1)
			test.arrange(f, &orderID)
			balance, stored := f.GetCoinBalance("alice"), f.Tables.Memberships.Get("alice")

			require.ErrorIs(t, f.refundOrder(orderID), test.expectedErr)

			require.Equal(t, balance, f.GetCoinBalance("alice"))
			require.Equal(t, stored, f.Tables.Memberships.Get("alice"))
		})
	}
}

func TestEndEntitlementExpiresAndUnequipsACardOnce(t *testing.T) {
	f := newFixture(t)
	card := f.equipEntitlement(f.grantCard(1, 9))
	for range 2 {
		f.AdvanceTime(domain.OneDay)
		reply, err := f.Corrections.EndEntitlement(t.Context(), admin, card)
		require.NoError(t, err)
		require.Nil(t, reply.State.EffectiveVip)
	}
	require.Equal(t, applicationtest.AfterDays(1), f.Tables.Cards.Get("alice", card).ExpiresAtMs)
	require.Len(t, f.ListEvents[vip.TrialCardChanged](), 2)
	_, err := f.Corrections.EndEntitlement(t.Context(), admin, pipeline.NewID())
	require.ErrorIs(t, err, backpack.ErrEntitlementNotFound)
}
