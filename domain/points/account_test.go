package points_test

import (
	"flag"
	"testing"
	"uuid"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"perkwallet/domain"
	"perkwallet/domain/points"
)

// The seed is fixed so that every run is the same. -rapid.seed tries another.
func init() { _ = flag.Set("rapid.seed", "1") }

// Each row starts from a balance of 100, of which another hold freezes 30. The hold is of 20.
func TestSettle(t *testing.T) {
	for name, row := range map[string]struct {
		status            points.HoldStatus
		price             domain.Amount
		keep              bool
		collected, frozen domain.Amount
		becomes           points.HoldStatus
	}{
		"under the hold":          {points.Open, 5, false, 5, 30, points.Settled},
		"free":                    {points.Open, 0, false, 0, 30, points.Settled},
		"over the hold":           {points.Open, 70, false, 70, 30, points.Settled},
		"over all there is":       {points.Open, 71, false, 70, 30, points.Settled},
		"kept":                    {points.Open, 5, true, 5, 45, points.Open},
		"kept, and used up":       {points.Open, 99, true, 70, 30, points.Open},
		"late":                    {points.Expired, 99, false, 70, 30, points.Settled},
		"late, with more to come": {points.Expired, 5, true, 5, 30, points.Expired},
		"after a release":         {points.Released, 5, false, 5, 30, points.Settled},
	} {
		account := points.Account{Balance: 100, FrozenBalance: 30, OpenHolds: 1}
		if row.status == points.Open {
			account.FrozenBalance, account.OpenHolds = 50, 2
		}
		settled, err := account.Settle(points.Hold{Amount: 20, Status: row.status}, row.price, row.keep, 0)
		require.NoError(t, err, name)
		require.Equal(t, []any{row.collected, row.frozen, row.becomes}, []any{settled.Collected, settled.Account.FrozenBalance, settled.Hold.Status}, name)
	}
	_, err := points.Account{}.Settle(points.Hold{Status: points.Settled}, 0, true, 0)
	require.ErrorIs(t, err, points.ErrHoldClosed)
}

func TestFrozenPointsAreAlwaysTheOpenHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		account, now := points.Account{Balance: 100, LifetimeEarned: 100}, domain.Millis(0)
		var holds []points.Hold
		amount := func(t *rapid.T) domain.Amount { return domain.Amount(rapid.IntRange(0, 40).Draw(t, "amount")) }
		place := func(t *rapid.T) {
			hold, err := points.NewHold("u", uuid.UUID{byte(len(holds))}, amount(t), domain.Duration(rapid.IntRange(1, 9).Draw(t, "ttl")), now)
			require.NoError(t, err)
			frozen, err := account.Freeze(hold, now)
			require.Equal(t, hold.Amount <= account.Available(), err == nil)
			if err == nil {
				account, holds = frozen, append(holds, hold)
			}
		}
		onAHold := func(act func(*rapid.T, *points.Hold)) func(*rapid.T) {
			return func(t *rapid.T) {
				if len(holds) > 0 {
					act(t, &holds[rapid.IntRange(0, len(holds)-1).Draw(t, "hold")])
				}
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"place":   place,
			"release": onAHold(func(_ *rapid.T, hold *points.Hold) { account, *hold = account.Release(*hold, now) }),
			"settle": onAHold(func(t *rapid.T, hold *points.Hold) {
				price, funds := amount(t), account.Available()
				if hold.Status == points.Open {
					funds += hold.Amount
				}
				settled, err := account.Settle(*hold, price, rapid.Bool().Draw(t, "keep"), now)
				require.Equal(t, hold.Status == points.Settled, err != nil)
				if err == nil {
					require.Equal(t, min(price, funds), settled.Collected)
					account, *hold = settled.Account, settled.Hold
					account.Balance -= settled.Collected
				}
			}),
			"wait": func(*rapid.T) {
				now++
				var expired []points.Hold
				account, expired = account.At(now, holds)
				for _, hold := range expired {
					holds[hold.HoldID[0]] = hold
				}
			},
			"": func(t *rapid.T) {
				frozen, open := domain.Amount(0), 0
				for _, hold := range holds {
					if hold.Status == points.Open {
						require.Greater(t, hold.ExpiresAtMs, now)
						frozen, open = frozen+hold.Amount, open+1
					}
					require.False(t, hold.Status == points.Expired && hold.ExpiresAtMs > now)
				}
				require.Equal(t, []any{frozen, open}, []any{account.FrozenBalance, account.OpenHolds})
				require.GreaterOrEqual(t, account.Balance, frozen)
			},
		})
	})
}
