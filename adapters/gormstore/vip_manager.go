package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/vip"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var (
	managers     = newTable(newManagerModel, managerModel.toDomain, profiles)
	managerOrder = newDescendingOrder(func(m vip.Manager) paging.Position {
		return paging.Position{Number: int64(m.CreatedAtMs), Text: string(m.UserID)}
	}, "created_at_ms", "user_id")
)

// Managers implements ports.ManagerStore.
type Managers struct{}

func (Managers) LoadManagers(b ports.Batch, found func(vip.Manager)) {
	managers.find(b, managers.newQuery(b), found)
}

// ListManagers repeats the condition of its index, or no planner would use it.
func (Managers) ListManagers(b ports.Batch, page paging.PageRequest, into *paging.Page[vip.Manager]) {
	managers.loadPage(b, managers.newQueryWhere(b, "user_id <> ''"), managerOrder, page, into)
}

func (Managers) SaveManager(b ports.Batch, manager vip.Manager) { managers.save(b, manager) }

func (Managers) RemoveManager(b ports.Batch, user domain.UserID) {
	managers.delete(b, "user_id = ?", string(user))
}
