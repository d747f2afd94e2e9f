package gormstore

import (
	"gorm.io/gorm"

	"perkwallet/domain/backpack"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var (
	resources     = newTable(newResourceModel, resourceModel.toDomain, apps)
	resourceOrder = newDescendingOrder(func(r backpack.Resource) paging.Position {
		return paging.Position{Number: int64(r.ResourceID)}
	}, "resource_id")

	groups     = newTable(newResourceGroupModel, resourceGroupModel.toDomain, resources)
	groupOrder = newDescendingOrder(func(g backpack.Group) paging.Position {
		return paging.Position{Number: int64(g.ResourceGroupID)}
	}, "resource_group_id")
)

// Library implements ports.LibraryStore.
type Library struct{}

func (Library) LoadLibrary(b ports.Batch, into *backpack.Library) {
	*into = backpack.Library{Resources: map[backpack.ResourceID]backpack.Resource{}, Groups: map[backpack.GroupID]backpack.Group{}}
	resources.find(b, resources.newQuery(b), func(r backpack.Resource) { into.Resources[r.ResourceID] = r })
	groups.find(b, groups.newQuery(b), func(g backpack.Group) { into.Groups[g.ResourceGroupID] = g })
}

// AllocateID counts across apps, so that an id copied from another app is rejected instead of matching another resource.
func (Library) AllocateID(b ports.Batch, into *int64) {
	unwrapTx(b).queueGORM(1, func(db *gorm.DB) error {
		return readRows(db.Raw(`INSERT INTO resource_ids (id, last_id) VALUES (1, 1)
			ON CONFLICT (id) DO UPDATE SET last_id = resource_ids.last_id + 1 RETURNING last_id`), scanInto(into))
	})
}

func (Library) SaveResource(b ports.Batch, resource backpack.Resource) { resources.save(b, resource) }

func (Library) AddGroup(b ports.Batch, group backpack.Group) { groups.create(b, group) }

func (Library) ListResources(b ports.Batch, page paging.PageRequest, into *paging.Page[backpack.Resource]) {
	resources.loadPage(b, resources.newQuery(b), resourceOrder, page, into)
}

func (Library) ListGroups(b ports.Batch, page paging.PageRequest, into *paging.Page[backpack.Group]) {
	groups.loadPage(b, groups.newQuery(b), groupOrder, page, into)
}
