package pipeline

import (
	"context"

	"perkwallet/domain"
	"perkwallet/ports"
)

// PruneIdempotencyRecords deletes up to limit of the app's expired idempotency records, and returns their count.
func (p *Pipeline) PruneIdempotencyRecords(ctx context.Context, app domain.AppCode, limit int) (count int, err error) {
	err = p.RunTx(ctx, app, func(_ context.Context, tx ports.Tx) error {
		p.idempotency.store.PruneIdempotencyRecords(tx, p.Now(), limit, &count)
		return nil
	})
	return count, err
}
