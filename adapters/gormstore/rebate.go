package gormstore

import (
	"gorm.io/gorm"

	"perkwallet/domain"
	"perkwallet/domain/rebate"
	"perkwallet/domain/reconciliation"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var (
	rebateRuns  = newTable(newRebateRunModel, rebateRunModel.toDomain, apps)
	rebates     = newTable(newRebateModel, rebateModel.toDomain, profiles)
	rebateByDay = newLookup[domain.RowKey[domain.Day]](rebates, "WHERE app_code = $1 AND user_id = $2 AND day = $3")
	rebateOrder = newDescendingOrder(func(r rebate.Rebate) paging.Position { return paging.Position{Number: int64(r.Day)} }, "day")
)

// Rebates implements ports.RebateStore.
type Rebates struct{}

func (Rebates) LoadRebates(b ports.Batch, keys []domain.RowKey[domain.Day], found func(rebate.Rebate)) {
	rebateByDay.load(b, keys, found)
}

func (Rebates) SaveRebates(b ports.Batch, saved []rebate.Rebate) { rebates.upsert(b, saved...) }

func (Rebates) ListRebates(b ports.Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[rebate.Rebate]) {
	rebates.loadPage(b, rebates.newQueryWhere(b, "user_id = ?", string(user)), rebateOrder, page, into)
}

func (Rebates) DeleteUnclaimedRebates(b ports.Batch, user domain.UserID, firstDay domain.Day) {
	rebates.delete(b, "user_id = ? AND day >= ? AND claimed_at_ms IS NULL", string(user), int64(firstDay))
}

func (Rebates) LoadLastRunDay(b ports.Batch, into *domain.Day) {
	unwrapTx(b).queueQuery(0, "SELECT coalesce(max(day), 0) FROM vip_daily_coin_rebate_runs WHERE app_code = $1", scanInto(into))
}

func (Rebates) LoadLastRun(b ports.Batch, until domain.Day, found func(rebate.Run)) {
	rebateRuns.find(b, rebateRuns.newQueryWhere(b, "day <= ? AND NOT invalidated", int64(until)).Order("day DESC").Limit(1), found)
}

func (Rebates) LoadLastFinishedDays(b ports.Batch, today domain.Day, found func(domain.AppCode, domain.Day)) {
	const sql = `SELECT p.app_code, coalesce((
			SELECT CASE WHEN r.finished_at_ms IS NULL THEN r.day - 1 ELSE r.day END FROM vip_daily_coin_rebate_runs r
			WHERE r.app_code = p.app_code AND r.day <= $1 AND NOT r.invalidated ORDER BY r.day DESC LIMIT 1), $1 - 1)
		FROM vip_program_configs p WHERE p.status = 'active'`
	readRow := func(row rowScanner) error {
		var app domain.AppCode
		var day domain.Day
		if err := row.Scan(&app, &day); err != nil {
			return err
		}
		found(app, day)
		return nil
	}
	unwrapTx(b).queueGORM(0, func(db *gorm.DB) error { return readRows(db.Raw(sql, int64(today)), readRow) })
}

func (Rebates) AddRun(b ports.Batch, run rebate.Run) {
	rebateRuns.delete(b, "day = ? AND invalidated", int64(run.Day))
	rebateRuns.create(b, run)
}

func (Rebates) InvalidateRuns(b ports.Batch, firstDay domain.Day) {
	rebateRuns.update(b, map[string]any{"invalidated": true}, "day >= ? AND NOT invalidated", int64(firstDay))
}

func (Rebates) AdvanceRun(b ports.Batch, run rebate.Run) {
	unwrapTx(b).queueExec(rebateRuns.rank, `UPDATE vip_daily_coin_rebate_runs SET last_user_id = $3, finished_at_ms = $4
		WHERE app_code = $1 AND day = $2 AND last_user_id <= $3 AND finished_at_ms IS NULL`,
		int64(run.Day), string(run.LastUserID), (*int64)(run.FinishedAtMs))
}

func (Rebates) listChecks(t *tx) []check {
	return []check{
		coinLedgerScope.compareSums(reconciliation.RebateCoins, []string{"the amount claimed"},
			"SELECT user_id, rebate_id, coin_amount FROM vip_daily_coin_rebates WHERE claimed_at_ms IS NOT NULL AND "+inUserRange,
			"SELECT user_id, ref_id, amount FROM entries WHERE kind = 'rebate'"),
		// A rebate must match its run, and the membership schedule at the start of its day.
		userRangeScope.reportRows(reconciliation.RebateAmount, "its level or coin_amount is not what the run of its day gives",
			`SELECT user_id, rebate_id FROM vip_daily_coin_rebates r WHERE `+inUserRange+` AND (
				coin_amount IS DISTINCT FROM (
					SELECT CAST(amounts ->> CAST(r.level AS text) AS bigint) FROM vip_daily_coin_rebate_runs u WHERE u.app_code = $1 AND u.day = r.day)
				OR level IS DISTINCT FROM (
					SELECT CASE WHEN h.expires_at_ms > r.day * 86400000 THEN h.level
						ELSE (SELECT queued_level FROM `+t.selectQueuedTerms()+` WHERE queued_from <= r.day * 86400000 AND queued_until > r.day * 86400000) END
					FROM user_vip_history h WHERE h.app_code = $1 AND h.user_id = r.user_id AND h.created_at_ms <= r.day * 86400000 ORDER BY h.version DESC LIMIT 1))`),
		// DeleteUnclaimedRebates removes a rebate that was issued on a clock that was ahead. The feed then has a later
		// event with a time before the rebate's day, so such a rebate is not expected.
		appScope.reportMissing(reconciliation.RebateAmount, "its event is in the feed, and the rebate is not stored",
			`SELECT user_id, `+t.parseJSON("rebate_data")+` ->> 'rebate_id' FROM (
				SELECT user_id, occurred_at_ms, CASE type WHEN 'VipDailyCoinRebateAvailable' THEN data END AS rebate_data,
					min(occurred_at_ms) OVER (ORDER BY seq DESC ROWS UNBOUNDED PRECEDING) AS min_later_ms
				FROM events WHERE app_code = $1) AS feed
			WHERE rebate_data IS NOT NULL AND min_later_ms / 86400000 = occurred_at_ms / 86400000`,
			"SELECT CAST(rebate_id AS text) FROM vip_daily_coin_rebates WHERE app_code = $1"),
	}
}
