package gormstore

import (
	"gorm.io/gorm/clause"

	"perkwallet/domain/bulk"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var (
	bulkBatches    = newTable(newBulkBatchModel, bulkBatchModel.toDomain, apps)
	bulkBatchOrder = newDescendingOrder(func(r bulk.BatchRecord) paging.Position {
		return paging.Position{Number: int64(r.CreatedAtMs), Text: string(r.BatchID)}
	}, "created_at_ms", "batch_id")
)

// Batches implements ports.BatchStore.
type Batches struct{}

func (Batches) AddBatchIfAbsent(b ports.Batch, record bulk.BatchRecord) {
	bulkBatches.createWithClauses(b, []bulk.BatchRecord{record}, clause.OnConflict{DoNothing: true})
}

func (Batches) LoadBatches(b ports.Batch, foldedID string, into *[]bulk.BatchRecord) {
	bulkBatches.loadAll(b, bulkBatches.newQueryWhere(b, "folded_id = ?", foldedID).Order("variant"), into)
}

// ListBatches repeats the predicate of ix_bulk_batches_created, which keeps LoadBatches from planning on that index.
func (Batches) ListBatches(b ports.Batch, page paging.PageRequest, into *paging.Page[bulk.BatchRecord]) {
	bulkBatches.loadPage(b, bulkBatches.newQueryWhere(b, "batch_id <> ''"), bulkBatchOrder, page, into)
}
