package membership

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// OrderRefunded is the outcome of a refund.
type OrderRefunded struct {
	pipeline.Idempotent
	CoinBalance domain.Amount `json:"coin_balance"`
	StateReply
}

// RefundOrder credits an order's price, and restores the membership, decorations and equipped card that it replaced.
func (s *Corrections) RefundOrder(ctx context.Context, caller domain.RequestContext, orderID uuid.UUID, request Correction) (OrderRefunded, error) {
	// A command declares its reads before it sees the order, so the card's id is read first. It never changes.
	cardID, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: caller, AllowedUserStatuses: pipeline.AnyUser}, func(b ports.Batch, into **uuid.UUID) {
		key := domain.RowKey[uuid.UUID]{User: caller.User, Key: orderID}
		s.memberships.stores.Orders.LoadOrders(b, []domain.RowKey[uuid.UUID]{key}, func(order vip.Order) { *into = order.FindUnequippedCardID() })
	})
	if err != nil {
		return OrderRefunded{}, err
	}
	return s.pipeline.Run(ctx, refundOrder{s, caller, orderID, request, cardID})
}

type refundOrder struct {
	*Corrections
	caller  domain.RequestContext
	orderID uuid.UUID
	request Correction
	// unequippedCardID is nil if the order unequipped no card.
	unequippedCardID *uuid.UUID
}

func (c refundOrder) Scope() pipeline.Scope {
	key := pipeline.NewKey(ports.NamespaceVip, c.request.CommandID, "refund_order", c.caller.User, []any{c.orderID, c.request})
	return pipeline.Scope{RequestContext: c.caller, Key: key}
}

func (c refundOrder) DeclareReads(p *pipeline.ReadPlan) {
	c.memberships.declareChangeAndState(p)
	c.memberships.coins.DeclareAccount(p)
	c.memberships.orders.Prefetch(p, p.User, c.orderID)
	c.memberships.inventory.DeclareSlots(p)
	c.lastChange.Prefetch(p, p.User)
	if c.unequippedCardID != nil {
		c.memberships.cards.Prefetch(p, p.User, *c.unequippedCardID)
	}
}

func (c refundOrder) Decide(tx *pipeline.Tx) (OrderRefunded, error) {
	order, found := c.memberships.orders.Get(tx, tx.User, c.orderID)
	if !found {
		return OrderRefunded{}, vip.ErrOrderNotFound
	}
	if err := order.CheckRefundable(c.memberships.getMembership(tx).Version); err != nil {
		return OrderRefunded{}, err
	}
	ticket := c.request.TicketID
	entry, err := c.memberships.coins.Post(tx, wallet.CoinMovement{Kind: ledger.KindVipRefund, Direction: ledger.Credit, Amount: order.PriceCoin, RefID: &c.orderID, TicketID: ticket})
	if err != nil {
		return OrderRefunded{}, err
	}
	purchaseChange, _ := c.lastChange.Get(tx, tx.User)
	change := c.memberships.applyChange(tx, vip.Extension{Schedule: purchaseChange.GetPreviousSchedule()}, vip.Attribution{Cause: vip.CauseRefund, OrderID: &c.orderID, Reason: ticket})
	c.memberships.inventory.RevertChanges(tx, order.EntitlementChanges)
	c.reequipCard(tx)
	order.RefundedAtMs = new(tx.Now)
	c.memberships.orders.Put(tx, order)
	c.audit.RecordChange(tx, "vip.refund", change.Before, auditValueWithTicket[refundedTerm]{refundedTerm{change.Term, c.orderID, order.PriceCoin}, ticket})
	return OrderRefunded{CoinBalance: entry.BalanceAfter}, nil
}

// reequipCard equips the card that the order unequipped, if it is active and no active card is equipped.
func (c refundOrder) reequipCard(tx *pipeline.Tx) {
	if c.unequippedCardID == nil {
		return
	}
	card, _ := c.memberships.cards.Get(tx, tx.User, *c.unequippedCardID)
	if card.ToEntitlement().IsActive(tx.Now) && c.memberships.ComputeState(tx).EquippedTrialCard == nil {
		c.memberships.setCardSlot(tx, vip.CardSlot{UserID: tx.User, Card: &card})
	}
}

func (c refundOrder) Complete(tx *pipeline.Tx, reply *OrderRefunded) {
	reply.StateReply = c.memberships.newStateReply(tx)
}

// refundedTerm is a membership in the audit log, after a refund.
type refundedTerm struct {
	vip.Term
	OrderID      uuid.UUID     `json:"order_id"`
	RefundedCoin domain.Amount `json:"refunded_coin"`
}
