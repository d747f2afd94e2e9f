package gormstore

import (
	"perkwallet/domain/audit"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var (
	auditLog = newTable(newAuditRecordModel, auditRecordModel.toDomain, apps)
	// Ids are UUIDv7, so their order is that of real time.
	auditOrder = newDescendingOrder(func(r audit.Record) paging.Position { return paging.Position{ID: r.ID} }, "id")
)

// Audit implements ports.AuditStore.
type Audit struct{}

func (Audit) AddRecords(b ports.Batch, records []audit.Record) { auditLog.insert(b, records...) }

func (Audit) ListRecords(b ports.Batch, page paging.PageRequest, into *paging.Page[audit.Record]) {
	auditLog.loadPage(b, auditLog.newQuery(b), auditOrder, page, into)
}
