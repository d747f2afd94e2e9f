package metering

import (
	"context"

	"perkwallet/application/auditlog"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports"
)

// Prices manages each app's table of model prices, in points.
type Prices struct {
	pipeline *pipeline.Pipeline
	store    ports.PriceStore
	table    *pipeline.ConfigCache[chat.PriceTable]
	audit    *auditlog.Log
}

// NewPrices returns the service.
func NewPrices(p *pipeline.Pipeline, store ports.PriceStore, audit *auditlog.Log) *Prices {
	load := func(b ports.Batch) func() chat.PriceTable {
		var table chat.PriceTable
		store.LoadPrices(b, &table)
		return func() chat.PriceTable { return table }
	}
	return &Prices{pipeline: p, store: store, audit: audit, table: &pipeline.ConfigCache[chat.PriceTable]{Load: load}}
}

// GetPrices returns the app's price table.
func (s *Prices) GetPrices(ctx context.Context, caller domain.RequestContext) (chat.PriceTable, error) {
	return s.table.Query(ctx, s.pipeline, caller)
}
