package wallet_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
)

var errConnectionLost = errors.New("connection lost")

var backend = applicationtest.Backend.ForUser("alice")

func newCredit(amount domain.Amount) wallet.CoinCredit {
	return wallet.CoinCredit{CommandID: "payment", Amount: amount, Reason: "top-up", ExternalRef: "pi_1"}
}

func TestDebitCoins(t *testing.T) {
	for name, test := range map[string]struct {
		balance, amount                    domain.Amount
		allowPartial                       bool
		expectedErr                        error
		expectedBalance, expectedShortfall domain.Amount
	}{
		"part of the balance":       {balance: 100, amount: 30, expectedBalance: 70},
		"the whole balance":         {balance: 100, amount: 100},
		"above the balance":         {balance: 100, amount: 101, expectedErr: ledger.ErrInsufficientBalance, expectedBalance: 100},
		"partial above the balance": {balance: 100, amount: 130, allowPartial: true, expectedShortfall: 30},
		"partial on a zero balance": {amount: 130, allowPartial: true, expectedShortfall: 130},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			f.AddUser("alice", test.balance, 0)
			entryCount, eventCount := len(f.Tables.CoinEntries.GetRows()), len(f.Tables.Events.GetRows())

			reply, err := f.Coins.Debit(t.Context(), backend, wallet.CoinDebit{CoinCredit: newCredit(test.amount), AllowPartial: test.allowPartial})

			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, test.expectedBalance, f.GetCoinBalance("alice"))
			require.Equal(t, test.expectedShortfall, reply.Shortfall)
			isPosted := test.expectedBalance != test.balance
			require.Equal(t, isPosted, reply.TransactionID != nil)
			require.Equal(t, isPosted, len(f.Tables.CoinEntries.GetRows()) == entryCount+1)
			require.Equal(t, isPosted, len(f.Tables.Events.GetRows()) == eventCount+1)
		})
	}
}

func TestCreditCoins(t *testing.T) {
	for name, test := range map[string]struct {
		status         domain.UserStatus
		balance        domain.Amount
		expectedErr    error
		expectedReason string
	}{
		"registered user":                 {status: domain.UserRegistered, expectedReason: "top-up"},
		"deleted user, without free text": {status: domain.UserDeleted},
		"unknown user":                    {status: domain.UserUnknown, expectedErr: domain.ErrUserNotFound},
		"balance overflow":                {status: domain.UserRegistered, balance: domain.MaxSafeInteger, expectedErr: domain.ErrLimitExceeded},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			f.AddUser("alice", test.balance, 0)
			f.SetUserStatus("alice", test.status)

			reply, err := f.Coins.Credit(t.Context(), backend, newCredit(50))

			require.ErrorIs(t, err, test.expectedErr)
			if err != nil {
				require.Equal(t, test.balance, f.GetCoinBalance("alice"))
				return
			}
			require.EqualValues(t, 50, reply.Balance)
			entries, err := f.Coins.ListEntries(t.Context(), backend, applicationtest.FirstPage)
			require.NoError(t, err)
			require.Len(t, entries.Items, 1)
			require.Equal(t, test.expectedReason, entries.Items[0].Reason)
			require.Equal(t, ledger.CoinOrigin{CommandID: "payment", ExternalRef: "pi_1", OperatorID: backend.OperatorID}, entries.Items[0].CoinOrigin)
		})
	}
}

func TestCoinCommandIDIsBoundToOneRequest(t *testing.T) {
	f := applicationtest.New(t)
	alice := f.AddUser("alice", 0, 0)
	f.AddUser("bob", 0, 0)
	first, err := f.Coins.Credit(t.Context(), backend, newCredit(50))
	require.NoError(t, err)

	replay, err := f.Coins.Credit(t.Context(), backend, newCredit(50))
	require.NoError(t, err)
	require.True(t, replay.Replayed())
	require.Equal(t, first.TransactionID, replay.TransactionID)

	_, err = f.Coins.Credit(t.Context(), backend, newCredit(51))
	require.ErrorIs(t, err, domain.ErrIdempotencyConflict, "another amount")
	_, err = f.Coins.Credit(t.Context(), backend.ForUser("bob"), newCredit(50))
	require.ErrorIs(t, err, domain.ErrIdempotencyConflict, "another user")
	_, err = f.Coins.Debit(t.Context(), backend, wallet.CoinDebit{CoinCredit: newCredit(50)})
	require.ErrorIs(t, err, domain.ErrIdempotencyConflict, "another operation")

	summary, err := f.Coins.GetBalance(t.Context(), alice)
	require.NoError(t, err)
	require.EqualValues(t, 50, summary.Balance)
	statement, err := f.Coins.ListPublicEntries(t.Context(), alice, applicationtest.FirstPage)
	require.NoError(t, err)
	require.Len(t, statement.Items, 1)
}

func TestAdjustCoinsIsAudited(t *testing.T) {
	for name, test := range map[string]struct {
		direction               ledger.Direction
		amount, expectedBalance domain.Amount
		expectedErr             error
		expectedActions         []string
	}{
		"credit":    {ledger.Credit, 5, 105, nil, []string{"coins.adjust"}},
		"debit":     {ledger.Debit, 5, 95, nil, []string{"coins.adjust"}},
		"overdraft": {ledger.Debit, 101, 100, ledger.ErrInsufficientBalance, nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			f.AddUser("alice", 100, 0)
			_, err := f.Coins.Adjust(t.Context(), applicationtest.Admin.ForUser("alice"), wallet.CoinAdjustment{CommandID: "id", Direction: test.direction, Amount: test.amount, TicketID: "T-1"})
			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, test.expectedBalance, f.GetCoinBalance("alice"))
			require.Equal(t, test.expectedActions, f.ListAuditActions())
		})
	}
}

func TestCreditCoinsIsAtomicOnPortFailure(t *testing.T) {
	for name, getMethod := range map[string]func(applicationtest.Mocks) any{
		"LoadAccounts": func(m applicationtest.Mocks) any { return m.CoinStore.EXPECT().LoadAccounts },
		"SaveAccounts": func(m applicationtest.Mocks) any { return m.CoinStore.EXPECT().SaveAccounts },
		"AddEntries":   func(m applicationtest.Mocks) any { return m.CoinStore.EXPECT().AddEntries },
		"AddEvents":    func(m applicationtest.Mocks) any { return m.EventStore.EXPECT().AddEvents },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := applicationtest.New(t)
			f.AddUser("alice", 0, 0)
			f.FailStatement(getMethod(f.Mocks), errConnectionLost)
			_, err := f.Coins.Credit(t.Context(), backend, newCredit(50))
			require.ErrorIs(t, err, domain.ErrUnavailable)
			require.Zero(t, f.GetCoinBalance("alice"))
			require.Empty(t, f.Tables.CoinEntries.GetRows())
			require.Empty(t, f.IdempotencyRecords.GetRows())
		})
	}
}
