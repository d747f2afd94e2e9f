package catalog

import (
	"context"
	"strconv"

	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// AddResource adds a resource to the app's library.
func (s *Service) AddResource(ctx context.Context, caller domain.RequestContext, resource backpack.Resource) (backpack.Resource, error) {
	err := s.RunConfigTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx, current *vip.Catalog) (err error) {
		resource, err = s.addResource(ctx, tx, current.Library, resource)
		s.audit.RecordInBatch(tx, caller, audit.Change{Action: "resource.create", Target: formatID(resource.ResourceID), After: resource})
		return err
	})
	return resource, err
}

func (s *Service) addResource(ctx context.Context, tx ports.Tx, library backpack.Library, resource backpack.Resource) (backpack.Resource, error) {
	if err := library.ValidateResource(resource); err != nil {
		return resource, err
	}
	s.library.AllocateID(tx, (*int64)(&resource.ResourceID))
	if err := tx.Flush(ctx); err != nil {
		return resource, err
	}
	s.library.SaveResource(tx, resource)
	return resource, nil
}

func formatID[N ~int64](id N) string { return strconv.FormatInt(int64(id), 10) }
