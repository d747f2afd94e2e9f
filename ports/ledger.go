package ports

import (
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/ports/paging"
)

// AccountStore persists the accounts of one asset.
type AccountStore interface {
	LoadAccounts(b Batch, users []domain.UserID, found func(ledger.Account))
	// SaveAccounts fails with ErrRejected if a stored version is not the account's BaseVersion.
	SaveAccounts(b Batch, accounts []ledger.Account)
}

// CoinStore persists coin accounts and their ledger, which is append-only.
type CoinStore interface {
	AccountStore
	AddEntries(b Batch, entries []ledger.CoinEntry)
	ListEntries(b Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[ledger.CoinEntry])
}
