package gormstore

import (
	"cmp"
	"slices"

	"perkwallet/domain"
	"perkwallet/ports"
)

// idempotencyTable is one of the two tables of idempotency records. vip_command_locks holds ports.NamespaceVip only.
type idempotencyTable struct {
	*table[ports.IdempotencyRecord]
	byKey *lookup[ports.IdempotencyKey, ports.IdempotencyRecord]
}

func newIdempotencyTable(t *table[ports.IdempotencyRecord]) idempotencyTable {
	return idempotencyTable{t, newLookup[ports.IdempotencyKey](t, "WHERE app_code = $1 AND space = $2 AND owner_id = $3 AND command_id = $4")}
}

var (
	idempotencyRecords    = newIdempotencyTable(newTable(newIdempotencyRecordModel, idempotencyRecordModel.toDomain))
	vipIdempotencyRecords = newIdempotencyTable(idempotencyRecords.cloneAs("vip_command_locks"))
)

// IdempotencyRecords implements ports.IdempotencyStore.
type IdempotencyRecords struct{}

func (IdempotencyRecords) LoadIdempotencyRecords(b ports.Batch, keys []ports.IdempotencyKey, found func(ports.IdempotencyRecord)) {
	vip, others := splitByTable(keys, func(key ports.IdempotencyKey) ports.IdempotencyNamespace { return key.Space })
	vipIdempotencyRecords.byKey.load(b, vip, found)
	idempotencyRecords.byKey.load(b, others, found)
}

// AddIdempotencyRecords inserts in key order, so two transactions that race for the same keys cannot deadlock.
func (IdempotencyRecords) AddIdempotencyRecords(b ports.Batch, records []ports.IdempotencyRecord) {
	vip, others := splitByTable(records, func(r ports.IdempotencyRecord) ports.IdempotencyNamespace { return r.Space })
	byKey := func(a, b ports.IdempotencyRecord) int {
		return cmp.Or(cmp.Compare(a.CommandID, b.CommandID), cmp.Compare(a.Space, b.Space))
	}
	slices.SortFunc(vip, byKey)
	slices.SortFunc(others, byKey)
	vipIdempotencyRecords.insert(b, vip...)
	idempotencyRecords.insert(b, others...)
}

// PruneIdempotencyRecords deletes a range of the expiry index. A list of keys would be a join, which an empty
// table's statistics turn into a scan of every record.
func (IdempotencyRecords) PruneIdempotencyRecords(b ports.Batch, now domain.Millis, limit int, pruned *int) {
	unwrapTx(b).queueQuery(rankAfterRows, `DELETE FROM command_receipts WHERE app_code = $1 AND expires_at_ms <= (
		SELECT max(expires_at_ms) FROM (
			SELECT expires_at_ms FROM command_receipts WHERE app_code = $1 AND expires_at_ms <= $2 ORDER BY expires_at_ms LIMIT $3) AS due
	) RETURNING 1`, countInto(pruned), int64(now), limit)
}

func splitByTable[T any](all []T, getNamespace func(T) ports.IdempotencyNamespace) (vip, others []T) {
	for _, item := range all {
		if getNamespace(item) == ports.NamespaceVip {
			vip = append(vip, item)
		} else {
			others = append(others, item)
		}
	}
	return vip, others
}

const missingRecordDetail = "its idempotency record is missing"

// buildMissingCondition returns the SQL condition that the table has no record with a key, whose parts are
// SQL expressions. OFFSET 0 keeps PostgreSQL from answering it by reading the whole table.
func (t idempotencyTable) buildMissingCondition(namespace, owner, commandID string) string {
	return "NOT EXISTS (SELECT 1 FROM " + t.name + " r WHERE r.command_id = " + commandID +
		" AND r.app_code = $1 AND r.space = " + namespace + " AND r.owner_id = " + owner + " LIMIT 1 OFFSET 0)"
}
