package porttest

import (
	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/ports"
)

// CheckAccountStore checks a ports.AccountStore.
func CheckAccountStore(f Fixture, store ports.AccountStore) {
	save := func(account ledger.Account) func(ports.Tx) {
		return func(tx ports.Tx) { store.SaveAccounts(tx, []ledger.Account{account}) }
	}
	post := func(account ledger.Account, direction ledger.Direction) ledger.Account {
		posting, err := account.Post(ledger.Coin, direction, domain.MaxSafeInteger, now+1)
		require.NoError(f, err)
		return posting.Account
	}
	funded := post(ledger.NewAccount(alice, now), ledger.Credit)
	f.requireCommit(save(funded))
	funded.BaseVersion = funded.Version
	require.Equal(f, []ledger.Account{funded}, loadRows(f, store.LoadAccounts, alice, bob))
	require.Empty(f, loadRows(f.switchApp(), store.LoadAccounts, alice))

	f.requireCommit(save(post(funded, ledger.Debit)))
	require.Zero(f, loadRows(f, store.LoadAccounts, alice)[0].Balance, "a zero is stored as given")
	f.requireRejected(save(post(funded, ledger.Debit))) // funded is now stale
	require.ErrorContains(f, f.commitTx(save(funded)), "version conflict in coin_accounts: stored version is 2, expected 1")
	f.requireRejected(save(ledger.NewAccount(alice, now)))
	f.requireRejected(save(ledger.Account{UserID: bob, Balance: 1, LifetimeEarned: 1, FrozenBalance: 2}))
	f.requireRejected(save(ledger.NewAccount("nobody", now)))
}

// CheckCoinStore checks the ledger of a ports.CoinStore.
func CheckCoinStore(f Fixture, store ports.CoinStore) {
	var entries []ledger.CoinEntry
	for n := range int64(4) {
		entries = append(entries, ledger.CoinEntry{
			TransactionID: newID(), Kind: ledger.KindCredit, Reason: `充值 😀 "quoted", {braced} \ NULL`, CreatedAtMs: now,
			UserID: alice, Version: n + 1, Direction: ledger.Credit, Amount: 1, BalanceAfter: domain.Amount(n + 1),
			CommandID: "c", ExternalRef: "pay-1", OperatorID: "root",
		})
	}
	entries[1].RefID = new(newID())
	f.requireCommit(func(tx ports.Tx) { store.AddEntries(tx, entries) })
	require.Equal(f, copyReversed(entries), listUserRows(f, alice, store.ListEntries))
	require.Empty(f, listUserRows(f, bob, store.ListEntries))
	require.Empty(f, listUserRows(f.switchApp(), alice, store.ListEntries))

	for _, corrupt := range []func(*ledger.CoinEntry){
		func(e *ledger.CoinEntry) { e.Version = 1 },
		func(e *ledger.CoinEntry) { e.Amount = 0 },
		func(e *ledger.CoinEntry) { e.BalanceAfter = -1 },
		func(e *ledger.CoinEntry) { e.Direction = ledger.Debit },
		func(e *ledger.CoinEntry) { e.Kind = "gift" },
	} {
		invalid := entries[0]
		invalid.Version = 99
		corrupt(&invalid)
		f.requireRejected(func(tx ports.Tx) { store.AddEntries(tx, []ledger.CoinEntry{invalid}) })
	}
}
