package auditlog

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// Redactor removes secrets from one subject's stored records, and returns other records unchanged.
type Redactor func(audit.Record) audit.Record

// Reader lists the audit log.
type Reader struct {
	pipeline  *pipeline.Pipeline
	store     ports.AuditStore
	redactors []Redactor
}

// NewReader returns the service.
func NewReader(p *pipeline.Pipeline, store ports.AuditStore, redactors []Redactor) *Reader {
	return &Reader{pipeline: p, store: store, redactors: redactors}
}

// ListRecords returns a page of the log, after applying every redactor.
func (s *Reader) ListRecords(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[audit.Record], error) {
	records, err := s.pipeline.ListForApp(ctx, caller, page, s.store.ListRecords)
	for _, redact := range s.redactors {
		records = records.Map(redact)
	}
	return records, err
}
