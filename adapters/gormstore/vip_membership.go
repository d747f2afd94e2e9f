package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/reconciliation"
	"perkwallet/domain/vip"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var (
	memberships      = newTable(newMembershipModel, membershipModel.toDomain, profiles)
	membershipByUser = newLookup[domain.UserID](memberships, "WHERE app_code = $1 AND user_id = $2")

	history      = newTable(newMembershipChangeModel, membershipChangeModel.toDomain, memberships)
	historyOrder = newDescendingOrder(func(c vip.Change) paging.Position { return paging.Position{Number: c.Version} }, "version")
	// A user's changes are in time order, so this skips only those made since the instant.
	historyAt = newLookup[domain.RowKey[domain.Millis]](history,
		"WHERE app_code = $1 AND user_id = $2 AND created_at_ms <= $3 ORDER BY version DESC LIMIT 1")

	orders    = newTable(newOrderModel, orderModel.toDomain, memberships)
	orderByID = newLookup[domain.RowKey[uuid.UUID]](orders, "WHERE app_code = $1 AND user_id = $2 AND order_id = $3")
	// Ids are UUIDv7, made under the user's lock, so their order is that of real time.
	orderOrder = newDescendingOrder(func(o vip.Order) paging.Position { return paging.Position{ID: o.OrderID} }, "order_id")

	vipSettings    = newTable(newVipSettingsModel, vipSettingsModel.toDomain, profiles)
	settingsByUser = newLookup[domain.UserID](vipSettings, "WHERE app_code = $1 AND user_id = $2")
)

// selectQueuedTerms returns a subquery with a row for each queued term of the enclosing query's membership.
func (t *tx) selectQueuedTerms() string {
	elements := map[string]string{"postgres": "jsonb_array_elements", "sqlite": "json_each"}[t.db.gorm.Name()]
	return `(SELECT CAST(value ->> 'level' AS integer) AS queued_level, CAST(value ->> 'starts_at_ms' AS bigint) AS queued_from,
		CAST(value ->> 'expires_at_ms' AS bigint) AS queued_until FROM ` + elements + `(queued)) AS terms`
}

// Memberships implements ports.MembershipStore.
type Memberships struct{}

func (Memberships) LoadMemberships(b ports.Batch, users []domain.UserID, found func(vip.Membership)) {
	membershipByUser.load(b, users, found)
}

func (Memberships) SaveMemberships(b ports.Batch, saved []vip.Membership) {
	memberships.upsert(b, saved...)
}

func (Memberships) ScanMemberships(b ports.Batch, after domain.UserID, limit int, into *[]vip.Membership) {
	memberships.loadAll(b, memberships.newQueryWhere(b, "user_id > ?", string(after)).Order("user_id").Limit(limit), into)
}

func (Memberships) AddChanges(b ports.Batch, changes []vip.Change) { history.insert(b, changes...) }

func (Memberships) LoadChangesAt(b ports.Batch, instants []domain.RowKey[domain.Millis], found func(vip.Change)) {
	historyAt.load(b, instants, found)
}

func (Memberships) ListChanges(b ports.Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[vip.Change]) {
	history.loadPage(b, history.newQueryWhere(b, "user_id = ?", string(user)), historyOrder, page, into)
}

// Orders implements ports.OrderStore.
type Orders struct{}

func (Orders) LoadOrders(b ports.Batch, keys []domain.RowKey[uuid.UUID], found func(vip.Order)) {
	orderByID.load(b, keys, found)
}

func (Orders) SaveOrders(b ports.Batch, saved []vip.Order) { orders.upsert(b, saved...) }

func (Orders) ListOrders(b ports.Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[vip.Order]) {
	orders.loadPage(b, orders.newQueryWhere(b, "user_id = ?", string(user)), orderOrder, page, into)
}

// Settings implements ports.SettingsStore.
type Settings struct{}

func (Settings) LoadSettings(b ports.Batch, users []domain.UserID, found func(vip.Settings)) {
	settingsByUser.load(b, users, found)
}

func (Settings) SaveSettings(b ports.Batch, saved []vip.Settings) { vipSettings.upsert(b, saved...) }

func (Memberships) listChecks(*tx) []check {
	return []check{
		userRangeScope.compareSums(reconciliation.Membership, []string{"the count of changes", "level", "expires_at_ms"},
			"SELECT user_id, '', version, level, expires_at_ms FROM user_vip_memberships WHERE "+inUserRange,
			`SELECT user_id, '', 1, CASE WHEN next IS NULL THEN level ELSE 0 END, CASE WHEN next IS NULL THEN expires_at_ms ELSE 0 END FROM (
				SELECT user_id, level, expires_at_ms, lead(version) OVER (PARTITION BY user_id ORDER BY version) AS next
				FROM user_vip_history WHERE `+inUserRange+") AS changes"),
		userRangeScope.reportRows(reconciliation.Membership, "its queued terms are not those of its last change",
			`SELECT user_id, '' FROM user_vip_memberships m WHERE `+inUserRange+`
				AND queued <> (SELECT h.queued FROM user_vip_history h WHERE h.app_code = $1 AND h.user_id = m.user_id AND h.version = m.version)`),
		userRangeScope.reportRows(reconciliation.IdempotencyRecords, missingRecordDetail, "SELECT user_id, command_id FROM user_vip_history h WHERE "+inUserRange+
			" AND command_id <> '' AND "+vipIdempotencyRecords.buildMissingCondition("'vip'", "''", "h.command_id")),
	}
}

func (Orders) listChecks(*tx) []check {
	return []check{
		coinLedgerScope.compareSums(reconciliation.OrderCoins, []string{"the price paid", "the price refunded"},
			"SELECT user_id, order_id, price_coin, CASE WHEN refunded_at_ms IS NULL THEN 0 ELSE price_coin END FROM vip_orders WHERE "+inUserRange,
			`SELECT user_id, ref_id, CASE kind WHEN 'vip_purchase' THEN amount ELSE 0 END, CASE kind WHEN 'vip_refund' THEN amount ELSE 0 END
				FROM entries WHERE kind IN ('vip_purchase', 'vip_refund')`),
		userRangeScope.compareSums(reconciliation.OrderTerms, []string{"level", "expires_at_ms", "membership_version"},
			"SELECT user_id, order_id, level, expires_at_ms, membership_version FROM vip_orders WHERE "+inUserRange,
			"SELECT user_id, order_id, level, expires_at_ms, version FROM user_vip_history WHERE cause = 'purchase' AND "+inUserRange),
	}
}
