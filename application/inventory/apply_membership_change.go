package inventory

import (
	"perkwallet/application/pipeline"
	"perkwallet/domain/backpack"
)

// ApplyMembershipChange reschedules the user's decorations after a membership change, and grants change.Items.
func (s *Service) ApplyMembershipChange(tx *pipeline.Tx, change backpack.MembershipChange) ([]backpack.EntitlementChange, error) {
	changes, err := s.catalog.GetCatalog(tx).Library.ApplyMembershipItems(s.getDecorations(tx, tx.User, tx.Now), change, tx.Now, pipeline.NewID)
	for _, changed := range changes {
		s.decorations.Put(tx, changed.After)
	}
	return changes, err
}

// RecordSlots stores the user's equipped decorations in changes, so that RevertChanges can restore them.
func (s *Service) RecordSlots(tx *pipeline.Tx, changes []backpack.EntitlementChange) {
	backpack.RecordSlots(changes, s.slots.List(tx, tx.User))
}

// RevertChanges undoes what ApplyMembershipChange did. It ignores changes of trial cards.
func (s *Service) RevertChanges(tx *pipeline.Tx, changes []backpack.EntitlementChange) {
	for _, change := range changes {
		owned, found := s.findDecoration(tx, tx.User, change.After.EntitlementID)
		if !found {
			continue
		}
		reverted := change.Revert(owned, tx.Now)
		s.decorations.Put(tx, reverted)
		if slot, changed := change.RestoreSlot(reverted, s.slots.List(tx, tx.User), tx.Now); changed {
			s.slots.Put(tx, slot)
		}
	}
}
