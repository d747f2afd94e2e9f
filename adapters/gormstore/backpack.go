package gormstore

import (
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// The two partial indexes on entitlements have these conditions, which a query must spell the same way.
const (
	isDecoration = "resource_type <> 'vip_trial_card'"
	isCard       = "resource_type = 'vip_trial_card'"
)

// listedEntitlementsSQL adds a card's level and the equipped flag to the rows of selectCandidates.
const listedEntitlementsSQL = `SELECT e.*,
	(SELECT level FROM user_vip_trial_cards c
		WHERE c.app_code = e.app_code AND c.user_id = e.user_id AND c.entitlement_id = e.entitlement_id) AS level,
	coalesce((SELECT s.entitlement_id = e.entitlement_id FROM user_resource_equipment s
		WHERE s.app_code = e.app_code AND s.user_id = e.user_id AND s.resource_type = e.resource_type), false) AS is_equipped
	FROM (?) AS e`

var (
	entitlements      = newTable(newEntitlementModel, entitlementModel.toDomain, profiles)
	decorationsByUser = newLookup[domain.UserID](entitlements, "WHERE app_code = $1 AND user_id = $2 AND "+isDecoration+" ORDER BY resource_id")

	equipment   = newTable(newEquipmentSlotModel, equipmentSlotModel.toDomain, entitlements)
	slotsByUser = newLookup[domain.UserID](equipment, "WHERE app_code = $1 AND user_id = $2 AND "+isDecoration)

	listedEntitlements     = newDerivedView(listedEntitlementsSQL, listedEntitlementModel.toDomain)
	listedEntitlementOrder = newDescendingOrder(func(s backpack.ListedEntitlement) paging.Position { return paging.Position{ID: s.EntitlementID} }, "entitlement_id")
)

// Backpacks implements ports.BackpackStore.
type Backpacks struct{}

func (Backpacks) LoadDecorations(b ports.Batch, users []domain.UserID, found func(backpack.Entitlement)) {
	decorationsByUser.load(b, users, found)
}

func (Backpacks) SaveDecorations(b ports.Batch, saved []backpack.Entitlement) {
	entitlements.upsert(b, saved...)
}

func (Backpacks) LoadSlots(b ports.Batch, users []domain.UserID, found func(backpack.Slot)) {
	slotsByUser.load(b, users, found)
}

func (Backpacks) SaveSlots(b ports.Batch, slots []backpack.Slot) { equipment.upsert(b, slots...) }

func (Backpacks) ListEntitlements(b ports.Batch, user domain.UserID, filter backpack.Filter, page paging.PageRequest, into *paging.Page[backpack.ListedEntitlement]) {
	query := listedEntitlements.newUnscopedQuery(b, selectCandidates(b.App(), user, filter))
	if filter.ResourceType != "" {
		query = query.Where("resource_type = ?", string(filter.ResourceType))
	}
	if filter.ActiveAt != nil {
		query = query.Where("(expires_at_ms > ? OR queued_periods <> '[]')", int64(*filter.ActiveAt))
	}
	listedEntitlements.loadPage(b, query, listedEntitlementOrder, page, into)
}

// selectCandidates returns the smallest superset of the rows that match filter. Expired cards accumulate
// without bound, so a list that excludes them reads the two indexes that can skip them.
// An inner ORDER BY with a LIMIT forces both planners to use that index.
func selectCandidates(app domain.AppCode, user domain.UserID, filter backpack.Filter) clause.Expr {
	const (
		owned       = "SELECT * FROM user_resource_entitlements WHERE app_code = ? AND user_id = ?"
		unlimited   = " LIMIT 9223372036854775807"
		decorations = "SELECT * FROM (" + owned + " AND " + isDecoration + " ORDER BY resource_id" + unlimited + ") AS decorations"
		activeCards = "SELECT * FROM (" + owned + " AND " + isCard + " AND expires_at_ms > ? ORDER BY expires_at_ms" + unlimited + ") AS cards"
	)
	rows := gorm.Expr(owned, string(app), string(user))
	switch {
	case filter.ResourceType != "" && filter.ResourceType != backpack.CardType:
		rows.SQL = decorations
	case filter.ActiveAt != nil:
		rows = gorm.Expr(decorations+" UNION ALL "+activeCards, append(rows.Vars, string(app), string(user), int64(*filter.ActiveAt))...)
	}
	return rows
}
