package membership

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// Purchase is a user's request to buy, renew or upgrade VIP.
type Purchase struct {
	CommandID         domain.CommandID `json:"command_id"`
	Level             int              `json:"level" minimum:"1" maximum:"9007199254740991" example:"1"`
	ExpectedPriceCoin *domain.Amount   `json:"expected_price_coin,omitzero" doc:"The price that the user was shown. If it has changed, nothing is bought."`
}

// Purchased is the reply to a Purchase.
type Purchased struct {
	pipeline.Idempotent
	Order       vip.Order     `json:"order"`
	CoinBalance domain.Amount `json:"coin_balance"`
	StateReply
}

// PurchaseVip debits the level's price in coins, and grants its duration and its decorations.
func (s *Service) PurchaseVip(ctx context.Context, caller domain.RequestContext, request Purchase) (Purchased, error) {
	return s.pipeline.Run(ctx, purchaseVip{s, caller, request})
}

type purchaseVip struct {
	*Service
	caller  domain.RequestContext
	request Purchase
}

func (c purchaseVip) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: c.caller, Key: pipeline.NewKey(ports.NamespaceVip, c.request.CommandID, "purchase", c.caller.User, c.request)}
}

func (c purchaseVip) DeclareReads(p *pipeline.ReadPlan) {
	c.declareChangeAndState(p)
	c.coins.DeclareAccount(p)
	c.inventory.DeclareSlots(p)
}

func (c purchaseVip) Decide(tx *pipeline.Tx) (Purchased, error) {
	catalog, orderID := c.catalog.GetCatalog(tx), pipeline.NewID()
	sale, err := catalog.QuotePurchase(c.getMembership(tx).Schedule, c.request.Level, c.request.ExpectedPriceCoin, tx.Now)
	if err != nil {
		return Purchased{}, err
	}
	payment, err := c.coins.Post(tx, wallet.CoinMovement{Kind: ledger.KindVipPurchase, Direction: ledger.Debit, Amount: sale.Price, RefID: &orderID})
	if err != nil {
		return Purchased{}, err
	}
	change := c.applyChange(tx, sale.Extension, vip.Attribution{Cause: vip.CausePurchase, OrderID: &orderID})
	entitlementChanges, err := c.inventory.ApplyMembershipChange(tx, change.ToItemChange(catalog.GetItems(change.Level)))
	if err != nil {
		return Purchased{}, err
	}
	c.inventory.RecordSlots(tx, entitlementChanges)
	order := vip.NewOrder(change, sale.Price, entitlementChanges)
	if slot, _ := c.cardSlots.Get(tx, tx.User); slot.OverridesLevel(change.Level, tx.Now) {
		order = order.WithUnequippedCard(*slot.Card)
		c.setCardSlot(tx, vip.CardSlot{UserID: tx.User})
	}
	c.orders.Put(tx, order)
	return Purchased{Order: order, CoinBalance: payment.BalanceAfter}, nil
}

func (c purchaseVip) Complete(tx *pipeline.Tx, reply *Purchased) {
	reply.StateReply = c.newStateReply(tx)
}
