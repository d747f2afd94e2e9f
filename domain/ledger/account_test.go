package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"perkwallet/domain"
	"perkwallet/domain/ledger"
)

func TestPostRefusals(t *testing.T) {
	account := ledger.Account{Balance: 10, FrozenBalance: 4, LifetimeEarned: domain.MaxSafeInteger - 1}
	for name, row := range map[string]struct {
		direction ledger.Direction
		amount    domain.Amount
		want      error
	}{
		"all that is available": {ledger.Debit, 6, nil},
		"into the frozen part":  {ledger.Debit, 7, ledger.ErrInsufficientBalance},
		"up to the limit":       {ledger.Credit, 1, nil},
		"past the limit":        {ledger.Credit, 2, domain.ErrLimitExceeded},
		"nothing":               {ledger.Credit, 0, domain.ErrInvalid},
		"a negative debit":      {ledger.Debit, -1, domain.ErrInvalid},
		"no direction":          {0, 1, domain.ErrInvalid},
	} {
		_, err := account.Post(ledger.Coin, row.direction, row.amount, 0)
		require.ErrorIs(t, err, row.want, name)
	}
}

func TestLinesChainToTheBalance(t *testing.T) {
	amounts := rapid.OneOf(rapid.Int64Range(-100, 100), rapid.Int64Range(-domain.MaxSafeInteger, domain.MaxSafeInteger))
	for seed := range 200 {
		account, sum := ledger.NewAccount("a", 0), domain.Amount(0)
		for _, signed := range rapid.SliceOf(amounts).Example(seed) {
			direction := ledger.Credit
			if signed < 0 {
				direction = ledger.Debit
			}
			posting, err := account.Post(ledger.Coin, direction, domain.Amount(signed)*domain.Amount(direction), 0)
			if err != nil {
				continue
			}
			require.Equal(t, account.Version+1, posting.Line.Version)
			account, sum = posting.Account, sum+domain.Amount(signed)
			require.Equal(t, []domain.Amount{sum, sum, sum}, []domain.Amount{account.Balance, posting.Line.BalanceAfter, account.LifetimeEarned - account.LifetimeSpent})
			require.True(t, sum >= 0 && account.LifetimeEarned <= domain.MaxSafeInteger, "seed %d", seed)
		}
	}
}
