package tenant

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/audit"
	"perkwallet/ports"
)

// KeyRequest describes a key to create.
type KeyRequest struct {
	Name string      `json:"name" minLength:"1" maxLength:"100"`
	Role domain.Role `json:"role" enum:"viewer,service,admin"`
}

// IssuedKey is a new key, with the only copy of its text.
type IssuedKey struct {
	app.Key
	Text string `json:"key" doc:"Shown only here. The service keeps its hash."`
}

// IssueKey creates a key for caller.App.
func (s *Keys) IssueKey(ctx context.Context, caller domain.RequestContext, request KeyRequest) (IssuedKey, error) {
	plaintext := appKeyPrefix + NewSecret()
	hash := app.HashKey(plaintext)
	key := app.Key{KeyID: pipeline.NewID(), Name: request.Name, Role: request.Role, KeyHash: hash[:], CreatedAtMs: s.pipeline.Now()}
	return IssuedKey{Key: key, Text: plaintext}, s.pipeline.RunTx(ctx, caller.App, func(_ context.Context, tx ports.Tx) error {
		s.store.SaveKey(tx, key)
		s.audit.RecordInBatch(tx, caller, audit.Change{Action: "key.create", Target: key.KeyID.String(), After: key})
		return nil
	})
}

// IssueRootKey creates the root key. It returns "" if there is one already and replace is false.
func (s *Keys) IssueRootKey(ctx context.Context, replace bool) (string, error) {
	plaintext := rootKeyPrefix + NewSecret()
	if saved, err := s.credentials.SaveRootKey(ctx, app.HashKey(plaintext), replace); err != nil || !saved {
		return "", err
	}
	return plaintext, nil
}
