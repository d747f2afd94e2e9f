// Package tenant is apps and their credentials.
//
// Only hashes of keys and session tokens are stored. A change of a key or of an app's authentication
// takes effect on every instance within a second.
package tenant

import (
	"context"

	"perkwallet/application/auditlog"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// AppInitializer stores what a new app starts with, in the transaction that creates it.
type AppInitializer interface {
	InitializeApp(b ports.Batch, preset string)
}

// Apps manages the tenants.
type Apps struct {
	pipeline    *pipeline.Pipeline
	store       ports.AppStore
	initializer AppInitializer
	signer      ports.TokenSigner
	audit       *auditlog.Log

	// settingsCache is the app as commands see it, which is never stale.
	settingsCache *pipeline.ConfigCache[app.App]
	appCache      ttlCache[domain.AppCode, app.App]
	appListCache  ttlCache[struct{}, []app.App]
}

// NewApps returns the service.
func NewApps(p *pipeline.Pipeline, store ports.AppStore, initializer AppInitializer, signer ports.TokenSigner, audit *auditlog.Log) *Apps {
	s := &Apps{pipeline: p, store: store, initializer: initializer, signer: signer, audit: audit}
	s.settingsCache = &pipeline.ConfigCache[app.App]{Load: func(b ports.Batch) func() app.App {
		var found app.App
		store.LoadApp(b, &found)
		return func() app.App { return found }
	}}
	s.appCache = newTTLCache(limitCacheMisses(s.GetApp, app.ErrNotFound, s.ListCodes))
	s.appListCache = newTTLCache(func(ctx context.Context, _ struct{}) ([]app.App, error) { return s.ListAllApps(ctx) })
	return s
}

// DeclareSettings declares the read of GetSettings.
func (s *Apps) DeclareSettings(p *pipeline.ReadPlan) { s.settingsCache.Prefetch(p) }

// GetSettings returns the command's app, which is never stale.
func (s *Apps) GetSettings(tx *pipeline.Tx) app.App { return s.settingsCache.Get(tx) }

// GetApp returns one app.
func (s *Apps) GetApp(ctx context.Context, code domain.AppCode) (found app.App, err error) {
	err = s.pipeline.RunReadOnlyTx(ctx, code, func(_ context.Context, tx ports.Tx) error {
		s.store.LoadApp(tx, &found)
		return nil
	})
	if err == nil && found.Code == "" {
		err = app.ErrNotFound
	}
	return found, err
}

// ListAllApps returns every app.
func (s *Apps) ListAllApps(ctx context.Context) (apps []app.App, err error) {
	err = s.pipeline.RunReadOnlyTx(ctx, "", func(_ context.Context, tx ports.Tx) error {
		s.store.LoadApps(tx, &apps)
		return nil
	})
	return apps, err
}

// ListCodes returns the code of every app.
func (s *Apps) ListCodes(ctx context.Context) (codes []domain.AppCode, err error) {
	apps, err := s.ListAllApps(ctx)
	for _, existing := range apps {
		codes = append(codes, existing.Code)
	}
	return codes, err
}

// ListApps returns a page of the apps.
func (s *Apps) ListApps(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[app.App], error) {
	return s.pipeline.ListForApp(ctx, caller, page, s.store.ListApps)
}

// ListCorsOrigins returns the app's cors_origins. A preflight request names no app, so an empty code
// returns those of all apps.
func (s *Apps) ListCorsOrigins(ctx context.Context, code domain.AppCode) (origins []string) {
	apps, _ := s.appListCache.get(ctx, struct{}{})
	for _, a := range apps {
		if code == "" || a.Code == code {
			origins = append(origins, a.CorsOrigins...)
		}
	}
	return origins
}

// authorizeIdentity returns the user that a verified token identifies in tenant.
func (s *Apps) authorizeIdentity(ctx context.Context, tenant app.App, identity app.Identity) (_ domain.UserID, err error) {
	var allApps []app.App
	if tenant.AcceptsAnyAudience() {
		if allApps, err = s.appListCache.get(ctx, struct{}{}); err != nil {
			return "", err
		}
	}
	return tenant.AuthorizeIdentity(identity, allApps)
}
