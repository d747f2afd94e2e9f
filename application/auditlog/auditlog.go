// Package auditlog records what operators and managers do.
//
// A record commits in the transaction of the change that it describes, and is never updated. The package
// knows no subject: a subject whose stored records may contain a secret supplies a Redactor.
package auditlog

import (
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/ports"
)

// Log appends audit records.
type Log struct {
	pipeline *pipeline.Pipeline
	store    ports.AuditStore
	log      *pipeline.AppendOnlyTable[audit.Record]
}

// New returns the service.
func New(p *pipeline.Pipeline, store ports.AuditStore) *Log {
	return &Log{pipeline: p, store: store, log: &pipeline.AppendOnlyTable[audit.Record]{Add: store.AddRecords}}
}

// RecordChange appends a record of a command's change to its user.
func (s *Log) RecordChange(tx *pipeline.Tx, action string, before, after any) {
	s.log.Append(tx, audit.NewRecord(pipeline.NewID(), tx.RequestContext, tx.Now, audit.Change{Action: action, Target: string(tx.User), Before: before, After: after}))
}

// RecordInBatch appends a record of a plain transaction's change.
func (s *Log) RecordInBatch(b ports.Batch, caller domain.RequestContext, change audit.Change) {
	s.store.AddRecords(b, []audit.Record{audit.NewRecord(pipeline.NewID(), caller, s.pipeline.Now(), change)})
}
