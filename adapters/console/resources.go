package console

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"perkwallet/application/catalog"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/ports/paging"
)

// maxGroupItemRows is the maximum number of item rows in the form of a new group.
const maxGroupItemRows = 8

func newResourcesPage() *page {
	return &page{
		name: "resources", Title: "Resources", Description: "Frames, vehicles and other decorations that users hold and wear, and the faces of trial cards.",
		loadData: func(req *pageRequest) (any, error) {
			return req.loadListPage(req.Caller, req.services.Catalog.ListResources)
		},
		actions: map[string]*action{
			"add": {
				Title: "Add a resource", successMessage: "The resource has been added.", createsItem: true,
				loadFields: newStaticFieldLoader(append([]field{
					{Name: "resource_type", Label: "Type", Hint: "The slot that it is worn in, such as avatar_frame. It cannot change.", Required: true},
				}, buildResourceFields(backpack.Resource{})...)...),
				run: func(req *pageRequest) error { return req.executeWithForm(req.Caller, req.services.Catalog.AddResource) },
			},
			"edit": {
				Title: "Edit a resource", shortTitle: "Edit", Description: "Those who already hold it see the change too.", successMessage: "The resource has been saved.",
				loadFields: func(req *pageRequest) ([]field, error) {
					resource, err := req.loadSelectedResource()
					return buildResourceFields(resource), err
				},
				run: editResource,
			},
		},
	}
}

func buildResourceFields(r backpack.Resource) []field {
	return []field{
		{Name: "name", Label: "Name", Value: r.Name, Required: true},
		{Name: "asset_url", Label: "Asset URL", Value: r.AssetURL, isClearable: true},
		{Name: "metadata_json", Label: "Metadata", Hint: "A JSON object, passed to clients as it is.", Kind: kindObject, Value: r.MetadataJSON.String(), isClearable: true},
	}
}

func (req *pageRequest) loadSelectedResource() (backpack.Resource, error) {
	library, err := req.services.Catalog.GetLibrary(req, req.Caller)
	if err != nil {
		return backpack.Resource{}, err
	}
	id, _ := strconv.ParseInt(req.getItemParam(), 10, 64)
	return library.GetResource("item", backpack.ResourceID(id))
}

func editResource(req *pageRequest) error {
	resource, err := req.loadSelectedResource()
	if err != nil {
		return err
	}
	return req.executeWithForm(req.Caller, func(ctx context.Context, caller domain.RequestContext, patch catalog.ResourcePatch) (backpack.Resource, error) {
		return req.services.Catalog.EditResourceIf(ctx, caller, resource.ResourceID, patch, req.buildPrecondition(buildResourceFields))
	})
}

func newGroupsPage() *page {
	return &page{
		name: "groups", Title: "Resource groups", Description: "The sets of decorations that come with a level. A group never changes: make another and choose that.",
		loadData: func(req *pageRequest) (any, error) {
			groups, err := req.loadListPage(req.Caller, req.services.Catalog.ListGroups)
			if err != nil {
				return nil, err
			}
			library, err := req.services.Catalog.GetLibrary(req, req.Caller)
			return struct {
				paging.Page[backpack.Group]
				Library backpack.Library
			}{groups, library}, err
		},
		actions: map[string]*action{"add": {
			Title: "Add a group", Description: "An item with no days lasts as long as the membership.", successMessage: "The group has been added.", createsItem: true,
			loadFields: loadGroupFields,
			run:        func(req *pageRequest) error { return req.executeWithForm(req.Caller, req.services.Catalog.AddGroup) },
		}},
	}
}

func loadGroupFields(req *pageRequest) ([]field, error) {
	library, err := req.services.Catalog.GetLibrary(req, req.Caller)
	options := buildResourceOptions(library, isDecoration, option{Label: "None"})
	fields := []field{{Name: "name", Label: "Name", Required: true}}
	for i := range min(maxGroupItemRows, max(1, len(options)-1)) {
		fields = append(fields,
			field{Name: fmt.Sprintf("items.%d.resource_id", i), Label: "Resource", Kind: kindInteger, Options: options, Required: i == 0, IsHalfWidth: true},
			field{Name: fmt.Sprintf("items.%d.duration_ms", i), Label: "Days", Kind: kindDays, IsHalfWidth: true})
	}
	return fields, err
}

func isDecoration(r backpack.Resource) bool { return r.ResourceType != backpack.CardType }

// formatResource includes the id, because names are not unique.
func formatResource(id backpack.ResourceID, library backpack.Library) string {
	return fmt.Sprintf("%s #%d", library.Resources[id].Name, id)
}

func buildResourceOptions(library backpack.Library, matchesFilter func(backpack.Resource) bool, options ...option) []option {
	for _, id := range slices.Sorted(maps.Keys(library.Resources)) {
		if matchesFilter(library.Resources[id]) {
			options = append(options, option{Value: formatText(id), Label: formatResource(id, library), IsUserText: true})
		}
	}
	return options
}

func buildGroupOptions(library backpack.Library) []option {
	options := []option{{Value: "0", Label: "None"}}
	for _, id := range slices.Sorted(maps.Keys(library.Groups)) {
		options = append(options, option{Value: formatText(id), Label: fmt.Sprintf("%s #%d", library.Groups[id].Name, id), IsUserText: true})
	}
	return options
}
