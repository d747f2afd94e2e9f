package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/bulk"
)

type bulkBatchModel struct {
	BatchID     domain.CommandID `gorm:"column:batch_id;type:text"`
	FoldedID    string           `gorm:"column:folded_id;primaryKey;type:text"`
	Variant     int              `gorm:"column:variant;primaryKey;type:bigint"`
	Kind        bulk.Kind        `gorm:"column:kind;type:text"`
	OperatorID  string           `gorm:"column:operator_id;type:text"`
	CreatedAtMs domain.Millis    `gorm:"column:created_at_ms;type:bigint"`
}

func (bulkBatchModel) TableName() string { return "bulk_batches" }

func newBulkBatchModel(row bulk.BatchRecord) bulkBatchModel { return bulkBatchModel(row) }

func (m bulkBatchModel) toDomain() bulk.BatchRecord { return bulk.BatchRecord(m) }
