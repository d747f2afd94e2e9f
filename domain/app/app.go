// Package app is a tenant: its settings, its users' authentication, and its API keys. No two apps accept the same
// token, and an app's JSON never includes a secret.
package app

import (
	"fmt"

	"perkwallet/domain"
)

// MinSecretBytes is the shortest HS256 secret, and the shortest root key.
const MinSecretBytes = 32

// ErrNotFound means that no app has the code.
var ErrNotFound = domain.NewNotFoundError("app")

// ProfileWriter is who may change a user's name, avatar and bio.
type ProfileWriter string

// The profile writers.
const (
	UserWrites    ProfileWriter = "user"
	BackendWrites ProfileWriter = "backend"
)

// App is one tenant.
type App struct {
	Code          domain.AppCode `json:"app_code"`
	Name          string         `json:"name"`
	Preset        string         `json:"preset" doc:"The preset that the app was created with."`
	WelcomePoints domain.Amount  `json:"welcome_points"`
	Auth          `json:"auth"`
	ProfileWrites ProfileWriter `json:"profile_writes" enum:"user,backend"`
	CorsOrigins   []string      `json:"cors_origins"`
	CreatedAtMs   domain.Millis `json:"created_at_ms"`
}

// Validate returns the first validation error in the app's settings, given all the apps that exist.
func (a App) Validate(existing []App) error {
	if err := a.validate(); err != nil {
		return err
	}
	for i, origin := range a.CorsOrigins {
		if !isValidOrigin(origin) {
			return domain.NewInvalidError(fmt.Sprintf("cors_origins[%d]", i),
				"must be *, or an ASCII origin with no path, such as https://app.example.com or https://*.example.com")
		}
	}
	for _, other := range existing {
		switch {
		case other.Code == a.Code:
		case a.Secret != "" && a.Secret == other.Secret:
			return domain.NewInvalidError("auth.hs256_secret", "another app has this secret, so its users could sign in here")
		case a.overlapsJWKS(other.Auth):
			return domain.NewInvalidError("auth.jwks_url", "another app has this URL, so each needs its own auth.audience")
		}
	}
	return nil
}
