package wallet

import (
	"context"
	"uuid"

	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// holdPrefetchWindow is how soon a hold must expire to be read with its account. Later ones cannot matter
// yet, so a user's thousand open holds slow nothing. It is longer than any transaction, because a
// command's time is read after its rows are.
const holdPrefetchWindow = domain.Millis(30 * domain.Second)

// Points is users' point accounts, with their holds and their ledger.
type Points struct {
	pipeline  *pipeline.Pipeline
	store     ports.PointStore
	holdStore ports.HoldStore
	accounts  *pipeline.UserRowTable[points.Account]
	holds     *pipeline.RowTable[uuid.UUID, points.Hold]
	journal   journal[points.Entry]
}

// NewPoints returns the service.
func NewPoints(p *pipeline.Pipeline, store ports.PointStore, holds ports.HoldStore, events *outbox.Outbox) *Points {
	loadDue := func(b ports.Batch, users []domain.UserID, found func(points.Hold)) {
		holds.LoadDueHolds(b, users, p.Now()+holdPrefetchWindow, found)
	}
	return &Points{
		pipeline: p, store: store, holdStore: holds,
		accounts: &pipeline.UserRowTable[points.Account]{Load: store.LoadAccounts, Save: store.SaveAccounts},
		holds:    &pipeline.RowTable[uuid.UUID, points.Hold]{Load: holds.LoadHolds, LoadAll: loadDue, Save: holds.SaveHolds},
		journal:  journal[points.Entry]{asset: ledger.Point, outbox: events, entries: &pipeline.AppendOnlyTable[points.Entry]{Add: store.AddEntries}},
	}
}

// OpenAccount gives a new user their account.
func (s *Points) OpenAccount(tx *pipeline.Tx) {
	s.accounts.Put(tx, points.Account{Account: ledger.NewAccount(tx.User, tx.Now)})
}

// DeclareAccount declares the reads of GetAccount, Post and Freeze.
func (s *Points) DeclareAccount(p *pipeline.ReadPlan) {
	s.accounts.Prefetch(p, p.User)
	s.holds.PrefetchAll(p, p.User)
}

// computeAccount returns the account as it stands now, and the holds whose expiry is not yet stored.
func (s *Points) computeAccount(tx *pipeline.Tx) (points.Account, []points.Hold) {
	account, _ := s.accounts.Get(tx, tx.User)
	if account.OpenHolds == 0 {
		return account, nil
	}
	return account.At(tx.Now, s.holds.List(tx, tx.User))
}

// GetAccount is computeAccount for a command, which stores those expiries.
func (s *Points) GetAccount(tx *pipeline.Tx) points.Account {
	account, expired := s.computeAccount(tx)
	for _, hold := range expired {
		s.saveHold(tx, account, hold)
	}
	return account
}

func (s *Points) saveHold(tx *pipeline.Tx, account points.Account, hold points.Hold) {
	s.accounts.Put(tx, account)
	s.holds.Put(tx, hold)
}

// getHoldWithAccount returns a hold that the command asked for, and its account, as they stand now.
func (s *Points) getHoldWithAccount(tx *pipeline.Tx, id uuid.UUID) (points.Account, points.Hold, error) {
	account := s.GetAccount(tx)
	hold, found := s.holds.Get(tx, tx.User, id)
	if !found {
		return account, hold, points.ErrHoldNotFound
	}
	return account, hold, nil
}

// Post moves points under the command's own id, which allows each command one movement.
func (s *Points) Post(tx *pipeline.Tx, move points.Movement) (points.Entry, error) {
	return s.PostAs(tx, points.Origin{RequestContext: tx.RequestContext, EventSpace: string(tx.Key.Space), EventID: tx.Key.CommandID}, move)
}

// PostAs is Post with the origin given.
func (s *Points) PostAs(tx *pipeline.Tx, origin points.Origin, move points.Movement) (entry points.Entry, err error) {
	account := s.GetAccount(tx)
	account.Account, entry, err = s.journal.post(tx, account.Account, move.Direction, move.Amount, func(line ledger.Line) points.Entry {
		return move.ToEntry(pipeline.NewID(), line, origin, tx.Now)
	})
	s.accounts.Put(tx, account)
	return entry, err
}

// GetBalance returns the user's account.
func (s *Points) GetBalance(ctx context.Context, caller domain.RequestContext) (ledger.Summary, error) {
	return s.pipeline.RunQuery(ctx, getPointBalance{s, caller})
}

type getPointBalance struct {
	*Points
	caller domain.RequestContext
}

func (q getPointBalance) Scope() pipeline.Scope { return pipeline.Scope{RequestContext: q.caller} }

func (q getPointBalance) DeclareReads(p *pipeline.ReadPlan) { q.DeclareAccount(p) }

func (q getPointBalance) Execute(tx *pipeline.Tx) (ledger.Summary, error) {
	account, _ := q.computeAccount(tx)
	return account.ToSummary(), nil
}

// ListEntries returns a page of the user's ledger.
func (s *Points) ListEntries(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[points.Entry], error) {
	return s.pipeline.ListForUser(ctx, caller, page, s.store.ListEntries)
}
