package tenant

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/audit"
	"perkwallet/ports"
)

// maxApps bounds the tenants, each of which has its own queues and caches.
const maxApps = 1000

// AppSettings changes an app's settings. An omitted field keeps its value, and a zero value clears it.
type AppSettings struct {
	Name          string             `json:"name,omitzero" minLength:"1" maxLength:"100" doc:"Required to create an app."`
	Preset        string             `json:"preset,omitzero" enum:"none,legacy_timed,tiered_privilege_v1" doc:"Counts only when the app is created."`
	WelcomePoints *domain.Amount     `json:"welcome_points,omitzero" doc:"Given to each user once, at registration."`
	Auth          *AuthSettings      `json:"auth,omitzero" doc:"Required to create an app."`
	ProfileWrites *app.ProfileWriter `json:"profile_writes,omitzero" enum:"user,backend," doc:"backend keeps users from changing their own name, avatar and bio. The default is user."`
	CorsOrigins   []string           `json:"cors_origins,omitzero" maxItems:"50" maxLength:"300" doc:"Web origins that may call /api/v1. https://*.example.com matches subdomains."`

	// These are ignored. They are here so that what GET returns can be sent back.
	AppCode     domain.AppCode `json:"app_code,omitzero" readOnly:"true"`
	CreatedAtMs domain.Millis  `json:"created_at_ms,omitzero" readOnly:"true"`
}

// AuthSettings changes an app's sign-in settings. Setting hs256_secret or jwks_url clears the other, if that is omitted.
type AuthSettings struct {
	Hs256Secret    *string `json:"hs256_secret,omitzero" maxLength:"512" writeOnly:"true" doc:"At least 32 bytes. It replaces jwks_url."`
	JwksURL        *string `json:"jwks_url,omitzero" maxLength:"2048" doc:"The identity provider's public keys. It replaces hs256_secret, and requires issuer or audience."`
	Issuer         *string `json:"issuer,omitzero" maxLength:"512" doc:"If set, a token's iss must equal it."`
	Audience       *string `json:"audience,omitzero" maxLength:"512" doc:"If set, a token's aud must hold it."`
	AllowAnonymous *bool   `json:"allow_anonymous,omitzero" doc:"Admit the tokens of anonymous sign-ins."`
}

func (r AppSettings) applyToApp(current app.App) app.App {
	next := current
	next.Name = cmp.Or(r.Name, current.Name)
	next.WelcomePoints = *cmp.Or(r.WelcomePoints, &current.WelcomePoints)
	next.ProfileWrites = cmp.Or(*cmp.Or(r.ProfileWrites, &current.ProfileWrites), app.UserWrites)
	next.Auth = domain.ValueOrZero(r.Auth).applyToAuth(current.Auth)
	if r.CorsOrigins != nil {
		next.CorsOrigins = r.CorsOrigins
	}
	return next
}

func (r AuthSettings) applyToAuth(current app.Auth) app.Auth {
	if domain.ValueOrZero(r.Hs256Secret) != "" || domain.ValueOrZero(r.JwksURL) != "" {
		current.Secret, current.JwksURL = "", ""
	}
	return app.Auth{
		Secret: *cmp.Or(r.Hs256Secret, &current.Secret), JwksURL: *cmp.Or(r.JwksURL, &current.JwksURL),
		Issuer: *cmp.Or(r.Issuer, &current.Issuer), Audience: *cmp.Or(r.Audience, &current.Audience),
		AllowAnonymous: *cmp.Or(r.AllowAnonymous, &current.AllowAnonymous),
	}
}

// PutApp creates caller.App, with its preset's program, or changes its settings.
func (s *Apps) PutApp(ctx context.Context, caller domain.RequestContext, settings AppSettings) (app.App, error) {
	return s.PutAppIf(ctx, caller, settings, pipeline.AcceptAny)
}

// PutAppIf is PutApp with a precondition on the stored app. It is not checked if the app does not exist.
func (s *Apps) PutAppIf(ctx context.Context, caller domain.RequestContext, settings AppSettings, precondition pipeline.Precondition[app.App]) (saved app.App, err error) {
	if err := caller.App.Validate("app_code"); err != nil {
		return saved, err
	}
	err = s.pipeline.RunConfigTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx) error {
		var apps []app.App
		s.store.LockAllApps(tx)
		s.store.LoadApps(tx, &apps)
		if err := tx.Flush(ctx); err != nil {
			return err
		}
		change := audit.Change{Action: "app.put", Target: string(caller.App)}
		current := app.App{Code: caller.App, Preset: cmp.Or(settings.Preset, "none"), CreatedAtMs: s.pipeline.Now()}
		switch i := slices.IndexFunc(apps, func(a app.App) bool { return a.Code == caller.App }); {
		case i >= 0:
			if err := precondition(apps[i]); err != nil {
				return err
			}
			current, change.Before = apps[i], toAuditedApp(apps[i], false)
		case settings.Name == "":
			return domain.NewInvalidError("name", "is required to create an app")
		case len(apps) >= maxApps:
			return domain.ErrLimitExceeded.WithMessagef("there can be at most %d apps", maxApps)
		default:
			s.initializer.InitializeApp(tx, current.Preset)
		}
		saved = settings.applyToApp(current)
		change.After = toAuditedApp(saved, saved.Secret != current.Secret)
		s.store.SaveApp(tx, saved)
		s.audit.RecordInBatch(tx, caller, change)
		return saved.Validate(apps)
	})
	s.appCache.invalidate(caller.App)
	s.appListCache.invalidate(struct{}{})
	return saved, err
}

// auditedApp shows that a secret changed without showing it.
type auditedApp struct {
	app.App
	SecretChanged bool `json:"secret_changed"`
}

// toAuditedApp also drops the JWKS URL's query, which may hold the provider's API key.
func toAuditedApp(stored app.App, secretChanged bool) auditedApp {
	stored.JwksURL, _, _ = strings.Cut(stored.JwksURL, "?")
	return auditedApp{App: stored, SecretChanged: secretChanged}
}
