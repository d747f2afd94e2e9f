package membership

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

// UnequipSlot empties one of the user's slots, even while the program or trial cards are disabled.
func (s *Service) UnequipSlot(ctx context.Context, caller domain.RequestContext, slot backpack.ResourceType) (StateReply, error) {
	return s.pipeline.Run(ctx, unequipSlot{s, caller, slot})
}

type unequipSlot struct {
	*Service
	caller domain.RequestContext
	slot   backpack.ResourceType
}

func (c unequipSlot) Scope() pipeline.Scope { return pipeline.Scope{RequestContext: c.caller} }

func (c unequipSlot) DeclareReads(p *pipeline.ReadPlan) {
	c.DeclareState(p, p.User)
	if c.slot != backpack.CardType {
		c.inventory.DeclareSlots(p)
	}
}

func (c unequipSlot) Decide(tx *pipeline.Tx) (StateReply, error) {
	if c.slot == backpack.CardType {
		c.setCardSlot(tx, vip.CardSlot{UserID: tx.User})
	} else {
		c.inventory.UnequipSlot(tx, c.slot)
	}
	return c.newStateReply(tx), nil
}
