package pipeline

import (
	"context"

	"perkwallet/domain"
	"perkwallet/ports"
)

// pendingRecordKey is the context key of the ports.IdempotencyRecord that RunTx commits with its work.
type pendingRecordKey struct{}

// RunOnce makes a use case that is one plain transaction idempotent. run must pass its context to
// exactly one RunTx or RunConfigTx of app, which commits key's idempotency record with its own writes. If that
// idempotency record exists, or a concurrent call commits it first, run has no effect and replayed is true.
func (p *Pipeline) RunOnce(ctx context.Context, app domain.AppCode, key Key, run func(context.Context) error) (replayed bool, err error) {
	if replayed, err = p.hasRecord(ctx, app, key); replayed || err != nil {
		return replayed, err
	}
	record := ports.IdempotencyRecord{IdempotencyKey: key.IdempotencyKey, Fingerprint: key.fingerprint, Reply: "{}"}
	if err = run(context.WithValue(ctx, pendingRecordKey{}, record)); err == nil {
		return false, nil
	}
	if found, lookupErr := p.hasRecord(ctx, app, key); found && lookupErr == nil {
		return true, nil
	}
	return false, err
}

func (p *Pipeline) hasRecord(ctx context.Context, app domain.AppCode, key Key) (found bool, err error) {
	err = p.RunReadOnlyTx(ctx, app, func(_ context.Context, tx ports.Tx) error {
		p.idempotency.store.LoadIdempotencyRecords(tx, []ports.IdempotencyKey{key.IdempotencyKey}, func(ports.IdempotencyRecord) { found = true })
		return nil
	})
	return found, err
}

// addPendingRecord returns work followed by the insertion of RunOnce's idempotency record, if the context has one.
func (p *Pipeline) addPendingRecord(work TxFunc) TxFunc {
	return func(ctx context.Context, tx ports.Tx) error {
		err := work(ctx, tx)
		if record, found := ctx.Value(pendingRecordKey{}).(ports.IdempotencyRecord); found && err == nil {
			p.idempotency.store.AddIdempotencyRecords(tx, []ports.IdempotencyRecord{record})
		}
		return err
	}
}
