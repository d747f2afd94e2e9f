package ports

import (
	"context"
	"time"

	"perkwallet/domain"
	"perkwallet/domain/app"
)

// TokenVerifier checks users' JWTs.
type TokenVerifier interface {
	// Verify checks a token's signature, expiry, issuer and audience against auth. It fails with
	// UNAUTHENTICATED, or with UNAVAILABLE if the provider's keys cannot be fetched.
	Verify(ctx context.Context, auth app.Auth, token string) (app.Identity, error)
}

// TokenSigner makes tokens for apps that have a shared secret.
type TokenSigner interface {
	Sign(issuer app.App, user domain.UserID, lifetime time.Duration) (string, error)
}
