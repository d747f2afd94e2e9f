package membership

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/vip"
)

// EndEntitlement makes a decoration or a card expire now. An expired one is unchanged.
func (s *Corrections) EndEntitlement(ctx context.Context, caller domain.RequestContext, id uuid.UUID) (StateReply, error) {
	return s.pipeline.Run(ctx, endEntitlement{s, caller, id})
}

type endEntitlement struct {
	*Corrections
	caller domain.RequestContext
	id     uuid.UUID
}

func (c endEntitlement) Scope() pipeline.Scope { return pipeline.Scope{RequestContext: c.caller} }

func (c endEntitlement) DeclareReads(p *pipeline.ReadPlan) {
	c.memberships.DeclareState(p, p.User)
	c.memberships.cards.Prefetch(p, p.User, c.id)
	c.memberships.inventory.DeclareDecorations(p)
}

func (c endEntitlement) Decide(tx *pipeline.Tx) (StateReply, error) {
	card, isCard := c.memberships.cards.Get(tx, tx.User, c.id)
	if !isCard {
		return c.memberships.newStateReply(tx), c.memberships.inventory.EndDecoration(tx, c.id)
	}
	if card.ToEntitlement().IsActive(tx.Now) {
		c.endCard(tx, card)
	}
	return c.memberships.newStateReply(tx), nil
}

// endCard also unequips the card, so that feed consumers receive VipTrialCardChanged.
func (c endEntitlement) endCard(tx *pipeline.Tx, card vip.Card) {
	ended := card.End(tx.Now)
	c.memberships.cards.Put(tx, ended)
	if slot, _ := c.memberships.cardSlots.Get(tx, tx.User); slot.GetCardID() == c.id {
		c.memberships.setCardSlot(tx, vip.CardSlot{UserID: tx.User})
	}
	c.audit.RecordChange(tx, "entitlement.end", card, ended)
}
