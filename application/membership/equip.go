package membership

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

// EquipCard equips a trial card, replacing any other.
func (s *Service) EquipCard(ctx context.Context, caller domain.RequestContext, id uuid.UUID) (StateReply, error) {
	return s.pipeline.Run(ctx, equipEntitlement{Service: s, caller: caller, id: id, cardOnly: true})
}

// EquipEntitlement equips a decoration or a trial card. A card is subject to the rules of EquipCard.
func (s *Service) EquipEntitlement(ctx context.Context, caller domain.RequestContext, id uuid.UUID) (StateReply, error) {
	return s.pipeline.Run(ctx, equipEntitlement{Service: s, caller: caller, id: id})
}

type equipEntitlement struct {
	*Service
	caller   domain.RequestContext
	id       uuid.UUID
	cardOnly bool
}

func (c equipEntitlement) Scope() pipeline.Scope { return pipeline.Scope{RequestContext: c.caller} }

func (c equipEntitlement) DeclareReads(p *pipeline.ReadPlan) {
	c.DeclareState(p, p.User)
	c.cards.Prefetch(p, p.User, c.id)
	if !c.cardOnly {
		c.inventory.DeclareDecorations(p)
	}
}

func (c equipEntitlement) Decide(tx *pipeline.Tx) (StateReply, error) {
	if card, found := c.cards.Get(tx, tx.User, c.id); found {
		slot, err := c.catalog.GetCatalog(tx).Program.EquipCard(card, tx.Now)
		if err == nil {
			c.setCardSlot(tx, slot)
		}
		return c.newStateReply(tx), err
	}
	if !c.cardOnly {
		return c.newStateReply(tx), c.inventory.EquipDecoration(tx, c.id)
	}
	return StateReply{}, backpack.ErrEntitlementNotFound
}

// setCardSlot is the only way that the card slot changes. It writes nothing if the slot is unchanged.
func (s *Service) setCardSlot(tx *pipeline.Tx, slot vip.CardSlot) {
	if current, _ := s.cardSlots.Get(tx, tx.User); current.GetCardID() != slot.GetCardID() {
		s.cardSlots.Put(tx, slot)
		s.outbox.EmitEvent(tx, vip.TrialCardChanged{TrialCard: slot.Card})
	}
}
