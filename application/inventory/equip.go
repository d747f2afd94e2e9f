package inventory

import (
	"slices"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain/backpack"
)

// EquipDecoration puts one of the user's decorations in the slot of its type.
func (s *Service) EquipDecoration(tx *pipeline.Tx, id uuid.UUID) error {
	decoration, found := s.findDecoration(tx, tx.User, id)
	if !found {
		return backpack.ErrEntitlementNotFound
	}
	slot, err := decoration.Equip(tx.Now)
	if err == nil {
		s.slots.Put(tx, slot)
	}
	return err
}

// UnequipSlot empties one of the user's slots.
func (s *Service) UnequipSlot(tx *pipeline.Tx, resourceType backpack.ResourceType) {
	if slices.ContainsFunc(s.slots.List(tx, tx.User), func(slot backpack.Slot) bool { return slot.ResourceType == resourceType }) {
		s.slots.Put(tx, backpack.Slot{UserID: tx.User, ResourceType: resourceType})
	}
}
