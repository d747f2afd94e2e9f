package inventory

import (
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain/backpack"
)

// EndDecoration makes one of the user's decorations expire now, and cancels its queued periods. An expired one without any is unchanged.
func (s *Service) EndDecoration(tx *pipeline.Tx, id uuid.UUID) error {
	decoration, found := s.findDecoration(tx, tx.User, id)
	if !found {
		return backpack.ErrEntitlementNotFound
	}
	if decoration.IsActive(tx.Now) || len(decoration.QueuedPeriods) > 0 {
		ended := decoration.End(tx.Now)
		s.decorations.Put(tx, ended)
		s.audit.RecordChange(tx, "entitlement.end", decoration, ended)
	}
	return nil
}
