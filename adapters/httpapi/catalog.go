package httpapi

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"perkwallet/application/catalog"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

// maxLevelsBodyBytes fits 100 levels with all their benefits.
const maxLevelsBodyBytes = 8 << 20

func (a *API) registerCatalogRoutes() {
	const tag = "Catalog"
	catalog := a.services.Catalog
	a.registerWithoutInput(route{pattern: "GET /v1/admin/activity/vip-program", operationID: "getProgram", tag: tag, summary: "Read the VIP program"}, catalog.GetProgram)
	a.registerWithBody(route{pattern: "PUT /v1/admin/activity/vip-program", operationID: "putProgram", tag: tag, summary: "Replace the VIP program",
		errors: listErrors(vip.ErrVersionConflict, vip.ErrLevelInUse)}, catalog.PutProgram)
	a.registerWithoutInput(route{pattern: "GET /v1/admin/activity/vip-levels", operationID: "getLevels", tag: tag, summary: "Read every level"}, catalog.GetLevels)
	a.registerWithBody(route{pattern: "PUT /v1/admin/activity/vip-levels", operationID: "putLevels", tag: tag, summary: "Replace some levels, each one whole",
		maxBodyBytes: maxLevelsBodyBytes, errors: listErrors(vip.ErrVersionConflict, backpack.ErrResourceNotFound, backpack.ErrGroupNotFound)}, catalog.PutLevels)

	a.registerWithBody(route{pattern: "POST /v1/admin/resources", operationID: "createResource", tag: tag, summary: "Add a resource",
		example: `{"resource_type":"avatar_frame","name":"Gold frame","asset_url":"https://cdn.example.com/gold.png"}`,
		errors:  listErrors(domain.ErrLimitExceeded)}, catalog.AddResource)
	a.registerList(route{pattern: "GET /v1/admin/resources", operationID: "listResources", tag: tag, summary: "List resources"}, catalog.ListResources)
	a.registerRoute(route{pattern: "PATCH /v1/admin/resources/{resource_id}", operationID: "editResource", tag: tag, summary: "Change how a resource looks",
		example: `{"name":"Rose gold frame"}`,
		errors:  listErrors(backpack.ErrResourceNotFound)},
		func(ctx context.Context, caller domain.RequestContext, input resourcePatchInput) (backpack.Resource, error) {
			return catalog.EditResource(ctx, caller, input.ID, input.Body)
		})
	a.registerWithBody(route{pattern: "POST /v1/admin/resource-groups", operationID: "createResourceGroup", tag: tag, summary: "Add a resource group",
		example: `{"name":"VIP3 decorations","items":[{"resource_id":1}]}`,
		errors:  listErrors(backpack.ErrResourceNotFound, domain.ErrLimitExceeded)}, catalog.AddGroup)
	a.registerList(route{pattern: "GET /v1/admin/resource-groups", operationID: "listResourceGroups", tag: tag, summary: "List resource groups"}, catalog.ListGroups)
}

type resourcePatchInput struct {
	ID   backpack.ResourceID `path:"resource_id"`
	Body catalog.ResourcePatch
}

// decodeBenefit decodes a benefit in a request, with the default of trial_enabled if that is omitted.
func decodeBenefit(decoder *jsontext.Decoder, target *vip.Benefit) error {
	var decoded struct {
		vip.Benefit
		TrialEnabled *bool `json:"trial_enabled"`
	}
	if err := json.UnmarshalDecode(decoder, &decoded); err != nil {
		return err
	}
	*target = decoded.Benefit
	target.TrialEnabled = vip.NewBenefit(decoded.BenefitCode).TrialEnabled
	if decoded.TrialEnabled != nil {
		target.TrialEnabled = *decoded.TrialEnabled
	}
	return nil
}
