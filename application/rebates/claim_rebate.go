package rebates

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/rebate"
	"perkwallet/ports"
)

// Claimed is the reply to a claim.
type Claimed struct {
	pipeline.Idempotent
	Rebate      rebate.View   `json:"rebate"`
	CoinBalance domain.Amount `json:"coin_balance"`
}

// ClaimRebate credits a rebate to its owner, regardless of the current membership and program status.
func (s *Service) ClaimRebate(ctx context.Context, caller domain.RequestContext, rebateID uuid.UUID, id domain.CommandID) (Claimed, error) {
	return s.pipeline.Run(ctx, claimRebate{s, caller, rebateID, id})
}

type claimRebate struct {
	*Service
	caller   domain.RequestContext
	rebateID uuid.UUID
	id       domain.CommandID
}

func (c claimRebate) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: c.caller, Key: pipeline.NewKey(ports.NamespaceUser, c.id, "claim_rebate", c.caller.User, c.rebateID)}
}

func (c claimRebate) DeclareReads(p *pipeline.ReadPlan) {
	c.rebates.Prefetch(p, p.User, rebate.GetDayFromID(c.rebateID))
	c.runs.Prefetch(p)
	c.coins.DeclareAccount(p)
}

func (c claimRebate) Decide(tx *pipeline.Tx) (Claimed, error) {
	issued, found := c.rebates.Get(tx, tx.User, rebate.GetDayFromID(c.rebateID))
	// A rebate that was issued early, on a wrong clock, does not exist until its day, nor once it is revoked.
	if !found || issued.RebateID != c.rebateID || tx.Now < issued.Day.Start() || c.runs.Get(tx).IsRevoked(issued) {
		return Claimed{}, rebate.ErrNotFound
	}
	claimed, err := issued.Claim(tx.Now)
	if err != nil {
		return Claimed{}, err
	}
	c.rebates.Put(tx, claimed)
	entry, err := c.coins.Post(tx, wallet.CoinMovement{Kind: ledger.KindRebate, Direction: ledger.Credit, Amount: claimed.CoinAmount, RefID: &claimed.RebateID})
	return Claimed{Rebate: claimed.At(tx.Now), CoinBalance: entry.BalanceAfter}, err
}
