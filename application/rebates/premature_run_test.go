package rebates_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/membership"
	"perkwallet/domain"
	"perkwallet/domain/rebate"
	"perkwallet/domain/vip"
)

func TestMembershipChangeRevokesAPrematureRebate(t *testing.T) {
	for name, test := range map[string]struct {
		level, expiryDay int
		expectedAmount   domain.Amount
	}{
		"membership ended":               {0, 0, 0},
		"expiry moved before the day":    {2, 2, 0},
		"level without the benefit":      {1, 30, 0},
		"another level with the benefit": {3, 30, 30},
	} {
		for _, isRunInvalidated := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", run invalidated: ", isRunInvalidated), func(t *testing.T) {
				f := newFixture(t)
				f.MustPurchase("alice", 2)
				prematureID := f.runJobAt(getMidnight(5)).RebateID
				f.SetTime(applicationtest.AfterDays(1))
				if isRunInvalidated {
					f.runJobAt(f.Now())
				}

				adjustment := membership.VipAdjustment{CommandID: "id", TicketID: "T-1", Level: test.level, ExpiresAtMs: applicationtest.AfterDays(test.expiryDay)}
				_, err := f.Corrections.AdjustVip(t.Context(), applicationtest.Admin.ForUser("alice"), adjustment)
				require.NoError(t, err)

				require.Equal(t, isRunInvalidated, f.Tables.Rebates.Get("alice", f.Now().Day()).CoinAmount == 20, "today's rebate is kept")
				f.SetTime(getMidnight(5))
				require.ErrorIs(t, f.claimRebate(prematureID), rebate.ErrNotFound)
				require.Equal(t, test.expectedAmount, f.runJobAt(f.Now()).CoinAmount)
			})
		}
	}
}

func TestPrematureRebateIsPaidAtItsDaysAmount(t *testing.T) {
	for name, test := range map[string]struct {
		editLevel      func(fixture)
		expectedAmount domain.Amount
		expectedErr    error
	}{
		"amount unchanged": {editLevel: func(fixture) {}, expectedAmount: 20},
		"amount lowered":   {editLevel: func(f fixture) { f.setRebateAmount(2, 5) }, expectedAmount: 5},
		"benefit removed": {
			editLevel:   func(f fixture) { f.EditLevel(2, func(level *vip.Level) { level.Benefits = nil }) },
			expectedErr: rebate.ErrNotFound,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.MustPurchase("alice", 2)
			prematureID := f.runJobAt(getMidnight(5)).RebateID
			f.runJobAt(applicationtest.AfterDays(1))
			test.editLevel(f)
			balance := f.GetCoinBalance("alice")

			f.SetTime(getMidnight(5))
			require.ErrorIs(t, f.claimRebate(prematureID), rebate.ErrNotFound, "the day has no valid run yet")
			require.Equal(t, test.expectedAmount, f.runJobAt(f.Now()).CoinAmount)
			require.ErrorIs(t, f.claimRebate(prematureID), test.expectedErr)
			require.Equal(t, balance+test.expectedAmount, f.GetCoinBalance("alice"))
		})
	}
}

func TestPurchaseAfterTheLastRunWritesNoRebateTable(t *testing.T) {
	f := newFixture(t)
	f.runJobAt(getMidnight(1))
	f.RemoveStub(f.Mocks.RebateStore.EXPECT().InvalidateRuns)
	f.RemoveStub(f.Mocks.RebateStore.EXPECT().DeleteUnclaimedRebates)
	f.purchaseAt(getMidnight(1), 2)
	require.Len(t, f.Tables.RebateRuns.GetRows(), 1)
}
