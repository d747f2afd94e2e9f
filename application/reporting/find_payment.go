package reporting

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// FindPayment returns the latest coin entries, of any user, whose external_ref is the one given.
func (s *Stats) FindPayment(ctx context.Context, caller domain.RequestContext, externalRef string) ([]ledger.CoinEntry, error) {
	return s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: caller}, func(b ports.Batch, into *[]ledger.CoinEntry) {
		s.payments.FindPayment(b, externalRef, paging.DefaultPageSize, into)
	})
}
