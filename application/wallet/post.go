// Package wallet is every asset's accounts, holds and ledgers.
//
// A balance changes only through journal.post, together with its entry and its event. The package
// stores the references that other subjects pass, and knows nothing of what they refer to.
package wallet

import (
	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
)

// journal is one asset's ledger, whose entries are of type E.
type journal[E any] struct {
	asset   ledger.Asset
	entries *pipeline.AppendOnlyTable[E]
	outbox  *outbox.Outbox
}

// post is the only way that a balance changes. It appends the entry and its event, and returns the
// account for the caller to store.
func (j journal[E]) post(tx *pipeline.Tx, account ledger.Account, direction ledger.Direction, amount domain.Amount,
	newEntry func(ledger.Line) E,
) (_ ledger.Account, entry E, err error) {
	posting, err := account.Post(j.asset, direction, amount, tx.Now)
	if err != nil {
		return account, entry, err
	}
	entry = newEntry(posting.Line)
	j.entries.Append(tx, entry)
	j.outbox.EmitEvent(tx, posting.Event)
	return posting.Account, entry, nil
}
