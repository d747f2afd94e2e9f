package catalog

import (
	"context"

	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// AddGroup adds a resource group to the app's library.
func (s *Service) AddGroup(ctx context.Context, caller domain.RequestContext, group backpack.Group) (backpack.Group, error) {
	err := s.RunConfigTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx, current *vip.Catalog) error {
		if err := current.Library.ValidateGroup(group); err != nil {
			return err
		}
		s.library.AllocateID(tx, (*int64)(&group.ResourceGroupID))
		if err := tx.Flush(ctx); err != nil {
			return err
		}
		s.library.AddGroup(tx, group)
		s.audit.RecordInBatch(tx, caller, audit.Change{Action: "resource_group.create", Target: formatID(group.ResourceGroupID), After: group})
		return nil
	})
	return group, err
}
