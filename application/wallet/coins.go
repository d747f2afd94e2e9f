package wallet

import (
	"context"
	"uuid"

	"perkwallet/application/auditlog"
	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// Coins is users' coin accounts and their ledger.
type Coins struct {
	pipeline *pipeline.Pipeline
	store    ports.CoinStore
	accounts *pipeline.UserRowTable[ledger.Account]
	journal  journal[ledger.CoinEntry]
	audit    *auditlog.Log
}

// NewCoins returns the service.
func NewCoins(p *pipeline.Pipeline, store ports.CoinStore, events *outbox.Outbox, audit *auditlog.Log) *Coins {
	return &Coins{
		pipeline: p, store: store, audit: audit,
		accounts: &pipeline.UserRowTable[ledger.Account]{Load: store.LoadAccounts, Save: store.SaveAccounts},
		journal:  journal[ledger.CoinEntry]{asset: ledger.Coin, outbox: events, entries: &pipeline.AppendOnlyTable[ledger.CoinEntry]{Add: store.AddEntries}},
	}
}

// OpenAccount gives a new user their account.
func (s *Coins) OpenAccount(tx *pipeline.Tx) { s.accounts.Put(tx, ledger.NewAccount(tx.User, tx.Now)) }

// DeclareAccount declares the reads of GetAccount and Post.
func (s *Coins) DeclareAccount(p *pipeline.ReadPlan) { s.accounts.Prefetch(p, p.User) }

// GetAccount returns the account of the command's user.
func (s *Coins) GetAccount(tx *pipeline.Tx) ledger.Account {
	account, _ := s.accounts.Get(tx, tx.User)
	return account
}

// CoinMovement is coins to be moved, and why.
type CoinMovement struct {
	Kind      ledger.CoinKind
	Direction ledger.Direction
	Amount    domain.Amount
	RefID     *uuid.UUID
	Reason    string
	// ExternalRef is a payment's id, and TicketID a support ticket's.
	ExternalRef, TicketID string
}

// Post moves coins under the command's idempotency key.
func (s *Coins) Post(tx *pipeline.Tx, move CoinMovement) (ledger.CoinEntry, error) {
	if tx.GetUserStatus() == domain.UserDeleted {
		move.Reason = "" // A ledger cannot be erased, so it takes no new text about a deleted user.
	}
	account, entry, err := s.journal.post(tx, s.GetAccount(tx), move.Direction, move.Amount, func(line ledger.Line) ledger.CoinEntry {
		return ledger.CoinEntry{
			TransactionID: pipeline.NewID(), Kind: move.Kind, RefID: move.RefID, Line: line, Reason: move.Reason, CreatedAtMs: tx.Now,
			CommandID: tx.Key.CommandID, ExternalRef: move.ExternalRef, TicketID: move.TicketID, OperatorID: tx.OperatorID,
		}
	})
	s.accounts.Put(tx, account)
	return entry, err
}

// GetBalance returns the user's account.
func (s *Coins) GetBalance(ctx context.Context, caller domain.RequestContext) (ledger.Summary, error) {
	account, err := s.accounts.Query(ctx, s.pipeline, caller)
	return account.ToSummary(), err
}

// ListEntries returns a page of the user's ledger.
func (s *Coins) ListEntries(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[ledger.CoinEntry], error) {
	return s.pipeline.ListForUser(ctx, caller, page, s.store.ListEntries)
}

// ListPublicEntries is Entries with only what the user may see.
func (s *Coins) ListPublicEntries(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[ledger.CoinStatementLine], error) {
	entries, err := s.ListEntries(ctx, caller, page)
	return entries.Map(func(e ledger.CoinEntry) ledger.CoinStatementLine { return e.CoinStatementLine }), err
}
