package catalog

import (
	"cmp"
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// EditResource updates a resource's appearance and metadata, which existing entitlements also show.
func (s *Service) EditResource(ctx context.Context, caller domain.RequestContext, id backpack.ResourceID, patch ResourcePatch) (backpack.Resource, error) {
	return s.EditResourceIf(ctx, caller, id, patch, pipeline.AcceptAny)
}

// EditResourceIf is EditResource with a precondition on the stored resource.
func (s *Service) EditResourceIf(ctx context.Context, caller domain.RequestContext, id backpack.ResourceID, patch ResourcePatch,
	precondition pipeline.Precondition[backpack.Resource],
) (edited backpack.Resource, err error) {
	err = s.RunConfigTx(ctx, caller.App, func(_ context.Context, tx ports.Tx, current *vip.Catalog) error {
		before, err := current.Library.GetResource("resource_id", id)
		if err == nil {
			err = precondition(before)
		}
		if err != nil {
			return err
		}
		edited, err = patch.applyTo(before)
		s.library.SaveResource(tx, edited)
		s.audit.RecordInBatch(tx, caller, audit.Change{Action: "resource.edit", Target: formatID(id), Before: before, After: edited})
		return err
	})
	return edited, err
}

// ResourcePatch updates the fields that are not nil.
type ResourcePatch struct {
	ResourceType *backpack.ResourceType `json:"resource_type,omitzero" doc:"It cannot change, because users' slots are kept by type."`
	Name         *string                `json:"name,omitzero" minLength:"1" maxLength:"100"`
	AssetURL     *string                `json:"asset_url,omitzero" maxLength:"2048"`
	MetadataJSON *domain.Object         `json:"metadata_json,omitzero"`
	// ResourceID is ignored. It is here so that what GET returns can be sent back.
	ResourceID backpack.ResourceID `json:"resource_id,omitzero" readOnly:"true"`
}

// applyTo validates metadata_json only if the patch replaces it, because a store may return the
// existing value in a longer encoding.
func (p ResourcePatch) applyTo(resource backpack.Resource) (backpack.Resource, error) {
	if p.ResourceType != nil && *p.ResourceType != resource.ResourceType {
		return resource, domain.NewInvalidError("resource_type", "cannot change: add a new resource")
	}
	resource.Name, resource.AssetURL = *cmp.Or(p.Name, &resource.Name), *cmp.Or(p.AssetURL, &resource.AssetURL)
	if p.MetadataJSON == nil {
		return resource, domain.ValidateLink("asset_url", resource.AssetURL)
	}
	resource.MetadataJSON = *p.MetadataJSON
	return resource, resource.Validate()
}
