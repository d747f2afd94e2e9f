package tenant

import (
	"context"
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/audit"
	"perkwallet/ports"
)

// RevokeKey invalidates a key: on this instance at once, and on the others within a second.
func (s *Keys) RevokeKey(ctx context.Context, caller domain.RequestContext, id uuid.UUID) (key app.Key, err error) {
	err = s.pipeline.RunTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx) error {
		s.store.LoadKey(tx, id, &key)
		switch err := tx.Flush(ctx); {
		case err != nil || key.RevokedAtMs != nil:
			return err
		case key.KeyHash == nil:
			return app.ErrKeyNotFound
		}
		before := key
		key.RevokedAtMs = new(s.pipeline.Now())
		s.store.SaveKey(tx, key)
		s.audit.RecordInBatch(tx, caller, audit.Change{Action: "key.revoke", Target: id.String(), Before: before, After: key})
		return nil
	})
	if err == nil {
		s.keyCache.invalidate(app.KeyHash(key.KeyHash))
	}
	return key, err
}
