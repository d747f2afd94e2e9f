package tenant

import (
	"context"
	"crypto/rand"
	"uuid"

	"perkwallet/application/auditlog"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// The prefixes of the keys that the service generates. Secret scanners and Authenticator recognize a key by them.
const (
	appKeyPrefix  = "pwk_"
	rootKeyPrefix = "pwr_"
)

// Keys manages the credentials of backends and operators.
type Keys struct {
	pipeline    *pipeline.Pipeline
	store       ports.KeyStore
	credentials ports.Credentials
	audit       *auditlog.Log

	keyCache ttlCache[app.KeyHash, app.Key]
}

// NewKeys returns the service.
func NewKeys(p *pipeline.Pipeline, store ports.KeyStore, credentials ports.Credentials, audit *auditlog.Log) *Keys {
	findKey := limitCacheMisses(credentials.FindKey, app.ErrKeyNotFound, credentials.ListKeyHashes)
	return &Keys{pipeline: p, store: store, credentials: credentials, audit: audit, keyCache: newTTLCache(findKey)}
}

// NewSecret returns 260 random bits as text.
func NewSecret() string { return rand.Text() + rand.Text() }

// GetName returns a key's name, even if it is revoked, or "" if the app has no such key.
func (s *Keys) GetName(ctx context.Context, caller domain.RequestContext, id uuid.UUID) (string, error) {
	key, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: caller}, func(b ports.Batch, into *app.Key) { s.store.LoadKey(b, id, into) })
	return key.Name, err
}

// ListKeys returns a page of the unrevoked keys.
func (s *Keys) ListKeys(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[app.Key], error) {
	return s.pipeline.ListForApp(ctx, caller, page, s.store.ListKeys)
}
