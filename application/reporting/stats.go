// Package reporting is the overview's figures, and reconciliation.
//
// All its data is derived: it takes no lock, and no command depends on it. The daily totals commit with
// their checkpoint, so each event and each cost is counted once.
package reporting

import (
	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/ports"
)

// maxRowsPerRead bounds the events, the costs and the memberships that the overview reads, so that it
// takes no longer on a large database.
const maxRowsPerRead = 50_000

// Stats serves the operators' overview and the payment search.
type Stats struct {
	pipeline *pipeline.Pipeline
	store    ports.StatsStore
	payments ports.PaymentStore
	outbox   *outbox.Outbox
}

// NewStats returns the service.
func NewStats(p *pipeline.Pipeline, store ports.StatsStore, payments ports.PaymentStore, events *outbox.Outbox) *Stats {
	return &Stats{pipeline: p, store: store, payments: payments, outbox: events}
}
