// Package importer applies the rows of bulk files.
//
// The invariants:
//
//   - Each row is one command, applied atomically and at most once for each batch and user.
//   - A batch's audit record commits before its first row.
//   - A dry run evaluates every rule and writes nothing.
package importer

import (
	"context"

	"perkwallet/application/auditlog"
	"perkwallet/application/fulfillment"
	"perkwallet/application/membership"
	"perkwallet/application/pipeline"
	"perkwallet/application/users"
	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// errDryRun fails a valid row of a dry run, so that the pipeline rolls back its writes.
var errDryRun = domain.NewConflictError("DRY_RUN", "the row would be applied")

// Service applies the rows of bulk files, one command for each row.
type Service struct {
	pipeline    *pipeline.Pipeline
	users       *users.Service
	fulfillment *fulfillment.Service
	memberships *membership.Service
	audit       *auditlog.Log
	batches     ports.BatchStore
}

// New returns the service.
func New(p *pipeline.Pipeline, users *users.Service, fulfillment *fulfillment.Service, memberships *membership.Service, audit *auditlog.Log, batches ports.BatchStore) *Service {
	return &Service{pipeline: p, users: users, fulfillment: fulfillment, memberships: memberships, audit: audit, batches: batches}
}

// ListBatches returns a page of the batches that have run, newest first.
func (s *Service) ListBatches(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[bulk.BatchRecord], error) {
	return s.pipeline.ListForApp(ctx, caller, page, s.batches.ListBatches)
}
