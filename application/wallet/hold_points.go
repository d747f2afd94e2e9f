package wallet

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
)

// HoldState is a hold and its account.
type HoldState struct {
	Hold    points.Hold    `json:"hold"`
	Account ledger.Summary `json:"account"`
}

// Freeze opens a hold on amount of the user's points. modelCode is stored with it, and may be empty.
func (s *Points) Freeze(tx *pipeline.Tx, amount domain.Amount, ttl domain.Duration, modelCode string) (HoldState, error) {
	hold, err := points.NewHold(tx.User, pipeline.NewID(), amount, ttl, tx.Now)
	if err != nil {
		return HoldState{}, err
	}
	hold.ModelCode = modelCode
	account, err := s.GetAccount(tx).Freeze(hold, tx.Now)
	if err != nil {
		return HoldState{}, err
	}
	s.saveHold(tx, account, hold)
	return HoldState{Hold: hold, Account: account.ToSummary()}, nil
}

// DeclareHold declares the read of one hold, for FindHold and SettleHold.
func (s *Points) DeclareHold(p *pipeline.ReadPlan, id uuid.UUID) { s.holds.Prefetch(p, p.User, id) }

// FindHold returns one of the user's holds as it is stored.
func (s *Points) FindHold(tx *pipeline.Tx, id uuid.UUID) (points.Hold, bool) {
	return s.holds.Get(tx, tx.User, id)
}

// SettleHold makes as much of price available as it can, and returns that amount for the caller to post.
func (s *Points) SettleHold(tx *pipeline.Tx, id uuid.UUID, price domain.Amount, keepOpen bool) (collected domain.Amount, err error) {
	account, hold, err := s.getHoldWithAccount(tx, id)
	if err != nil {
		return 0, err
	}
	settlement, err := account.Settle(hold, price, keepOpen, tx.Now)
	if err != nil {
		return 0, err
	}
	s.saveHold(tx, settlement.Account, settlement.Hold)
	return settlement.Collected, nil
}

// GetHold returns one of the user's holds.
func (s *Points) GetHold(ctx context.Context, caller domain.RequestContext, id uuid.UUID) (HoldState, error) {
	return s.pipeline.RunQuery(ctx, getHold{holdRequest{s, caller, id}})
}

// ReleaseHold unfreezes an open hold's points. Releasing a closed hold changes nothing.
func (s *Points) ReleaseHold(ctx context.Context, caller domain.RequestContext, id uuid.UUID) (HoldState, error) {
	return s.pipeline.Run(ctx, releaseHold{holdRequest{s, caller, id}})
}

// holdRequest is the scope and needs of a request that names a hold, which may outlive its user.
type holdRequest struct {
	*Points
	caller domain.RequestContext
	id     uuid.UUID
}

func (a holdRequest) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: a.caller, AllowedUserStatuses: pipeline.DeletedUser}
}

func (a holdRequest) DeclareReads(p *pipeline.ReadPlan) {
	a.DeclareAccount(p)
	a.holds.Prefetch(p, p.User, a.id)
}

type getHold struct{ holdRequest }

func (q getHold) Execute(tx *pipeline.Tx) (HoldState, error) {
	hold, found := q.holds.Get(tx, tx.User, q.id)
	if !found {
		return HoldState{}, points.ErrHoldNotFound
	}
	if hold.IsOverdue(tx.Now) {
		hold.Status = points.Expired
	}
	account, _ := q.computeAccount(tx)
	return HoldState{Hold: hold, Account: account.ToSummary()}, nil
}

type releaseHold struct{ holdRequest }

func (c releaseHold) Decide(tx *pipeline.Tx) (HoldState, error) {
	account, hold, err := c.getHoldWithAccount(tx, c.id)
	if err != nil {
		return HoldState{}, err
	}
	account, hold = account.Release(hold, tx.Now)
	c.saveHold(tx, account, hold)
	return HoldState{Hold: hold, Account: account.ToSummary()}, nil
}
