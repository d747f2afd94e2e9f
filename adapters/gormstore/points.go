package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/points"
	"perkwallet/domain/reconciliation"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var (
	pointAccounts      = newTable(newPointAccountModel, pointAccountModel.toDomain, profiles)
	pointAccountByUser = newLookup[domain.UserID](pointAccounts, "WHERE app_code = $1 AND user_id = $2")
	pointEntries       = newTable(newPointEntryModel, pointEntryModel.toDomain, messages)
	pointEntryOrder    = newDescendingOrder(func(e points.Entry) paging.Position { return paging.Position{Number: e.Version} }, "version")

	holds    = newTable(newHoldModel, holdModel.toDomain, pointAccounts)
	holdByID = newLookup[domain.RowKey[uuid.UUID]](holds, "WHERE app_code = $1 AND user_id = $2 AND hold_id = $3")
	// The ORDER BY is for the planner: it makes the index of open holds the cheaper one on an empty table.
	dueHoldsByUser = newLookup[domain.RowKey[domain.Millis]](holds,
		"WHERE app_code = $1 AND user_id = $2 AND status = 'open' AND expires_at_ms <= $3 ORDER BY expires_at_ms")
)

// Points implements ports.PointStore.
type Points struct{}

func (Points) LoadAccounts(b ports.Batch, users []domain.UserID, found func(points.Account)) {
	pointAccountByUser.load(b, users, found)
}

func (Points) SaveAccounts(b ports.Batch, accounts []points.Account) {
	pointAccounts.upsert(b, accounts...)
}

func (Points) AddEntries(b ports.Batch, entries []points.Entry) { pointEntries.insert(b, entries...) }

func (Points) ListEntries(b ports.Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[points.Entry]) {
	pointEntries.loadPage(b, pointEntries.newQueryWhere(b, "user_id = ?", string(user)), pointEntryOrder, page, into)
}

// Holds implements ports.HoldStore.
type Holds struct{}

func (Holds) LoadHolds(b ports.Batch, keys []domain.RowKey[uuid.UUID], found func(points.Hold)) {
	holdByID.load(b, keys, found)
}

func (Holds) LoadDueHolds(b ports.Batch, users []domain.UserID, deadline domain.Millis, found func(points.Hold)) {
	deadlines := make([]domain.RowKey[domain.Millis], len(users))
	for i, user := range users {
		deadlines[i] = domain.RowKey[domain.Millis]{User: user, Key: deadline}
	}
	dueHoldsByUser.load(b, deadlines, found)
}

func (Holds) ScanDueHolds(b ports.Batch, after domain.UserID, deadline domain.Millis, limit int, into *[]points.Hold) {
	due := holds.newQueryWhere(b, "status = 'open' AND user_id > ? AND expires_at_ms <= ?", string(after), int64(deadline))
	holds.loadAll(b, due.Order("user_id").Limit(limit), into)
}

func (Holds) SaveHolds(b ports.Batch, saved []points.Hold) { holds.upsert(b, saved...) }

// pointLedgerScope gives its checks the users' point entries, as entries.
var pointLedgerScope = newLedgerScope("points_ledger", "id, change_type, charge_message_id, event_space, event_id")

func (Points) listChecks(*tx) []check {
	return append(listLedgerChecks(pointLedgerScope, "user_points", reconciliation.PointBalance, reconciliation.PointChain),
		pointLedgerScope.reportRows(reconciliation.IdempotencyRecords, missingRecordDetail,
			"SELECT user_id, id FROM entries e WHERE change_type <> 'register' AND "+idempotencyRecords.buildMissingCondition("e.event_space", "e.user_id", "e.event_id")),
		userRangeScope.compareSums(reconciliation.FrozenPoints, []string{"frozen_balance", "open_holds"},
			"SELECT user_id, '', frozen_balance, open_holds FROM user_points WHERE "+inUserRange,
			"SELECT user_id, '', amount, 1 FROM point_holds WHERE status = 'open' AND "+inUserRange),
		// A charge with keep_hold increments the version and leaves no row, so this is a lower bound.
		appScope.reportRows(reconciliation.AccountVersion, "the version of the point account is below its count of changes", `SELECT user_id, '' FROM (
			SELECT user_id, version AS changes FROM user_points WHERE app_code = $1
			UNION ALL SELECT user_id, -count(*) FROM points_ledger WHERE app_code = $1 GROUP BY user_id
			UNION ALL SELECT user_id, -sum(CASE status WHEN 'open' THEN 1 ELSE 2 END) FROM point_holds WHERE app_code = $1 GROUP BY user_id
			) AS sides GROUP BY user_id HAVING sum(changes) < 0`))
}
