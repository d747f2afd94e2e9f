package ports

import (
	"perkwallet/domain/audit"
	"perkwallet/ports/paging"
)

// AuditStore persists the audit log, which is append-only.
type AuditStore interface {
	AddRecords(b Batch, records []audit.Record)
	ListRecords(b Batch, page paging.PageRequest, into *paging.Page[audit.Record])
}
