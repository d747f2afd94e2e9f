// Package jwtauth verifies and signs users' JWTs.
package jwtauth

import (
	"context"
	"crypto/sha256"
	"errors"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/maypok86/otter/v2"
	"github.com/sirupsen/logrus"

	"perkwallet/domain"
	"perkwallet/domain/app"
)

const (
	maxTokenBytes = 16 << 10
	// verifiedTokenTTL is how long a verified token is cached, and so the maximum delay before a provider's removal of
	// a key takes effect. A change of the app's own settings applies immediately.
	verifiedTokenTTL  = time.Minute
	maxVerifiedTokens = 50_000
	// clockSkewLeeway accepts a token whose nbf is slightly ahead, from a provider with a fast clock.
	clockSkewLeeway = 30 * time.Second
)

// An app accepts one family of algorithms, so a public key can never be taken for an HMAC secret.
var (
	hmacMethods       = []string{"HS256"}
	asymmetricMethods = []string{"ES256", "ES384", "ES512", "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "EdDSA"}
)

// Verifier implements ports.TokenVerifier.
type Verifier struct {
	providers *providerCache
	// verifiedTokens is keyed by a hash of the token and the settings that it passed under.
	verifiedTokens interface {
		GetIfPresent(key [sha256.Size]byte) (verifiedToken, bool)
		Set(key [sha256.Size]byte, token verifiedToken) (verifiedToken, bool)
	}
}

type verifiedToken struct {
	identity  app.Identity
	expiresAt time.Time
}

// NewVerifier returns a verifier, and a function that stops its JWKS refreshes.
func NewVerifier(log logrus.FieldLogger) (verifier *Verifier, stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	return &Verifier{
		providers: newProviderCache(ctx, log),
		verifiedTokens: otter.Must(&otter.Options[[sha256.Size]byte, verifiedToken]{
			MaximumSize: maxVerifiedTokens, ExpiryCalculator: otter.ExpiryWriting[[sha256.Size]byte, verifiedToken](verifiedTokenTTL),
		}),
	}, stop
}

// Verify implements ports.TokenVerifier.
func (v *Verifier) Verify(ctx context.Context, auth app.Auth, token string) (app.Identity, error) {
	if len(token) > maxTokenBytes {
		return app.Identity{}, domain.ErrUnauthenticated.WithMessagef("the token is longer than %d bytes", maxTokenBytes)
	}
	key := sha256.Sum256([]byte(strings.Join([]string{auth.Secret, auth.JwksURL, auth.Issuer, auth.Audience, token}, "\x00")))
	cached, ok := v.verifiedTokens.GetIfPresent(key)
	if !ok {
		var err error
		if cached, err = v.parseToken(ctx, auth, token); err != nil {
			return app.Identity{}, err
		}
		v.verifiedTokens.Set(key, cached)
	}
	if !time.Now().Before(cached.expiresAt) {
		return app.Identity{}, toAuthError(jwt.ErrTokenExpired)
	}
	return cached.identity, nil
}

func (v *Verifier) parseToken(ctx context.Context, auth app.Auth, token string) (verifiedToken, error) {
	methods, getKey := hmacMethods, func(*jwt.Token) (any, error) { return []byte(auth.Secret), nil }
	if auth.JwksURL != "" {
		methods, getKey = asymmetricMethods, func(t *jwt.Token) (any, error) { return v.providers.getKey(ctx, auth.JwksURL, t) }
	}
	options := []jwt.ParserOption{jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkewLeeway), jwt.WithIssuer(auth.Issuer)}
	if auth.Audience != "" {
		options = append(options, jwt.WithAudience(auth.Audience))
	}
	var parsed claims
	if _, err := jwt.ParseWithClaims(token, &parsed, getKey, options...); err != nil {
		return verifiedToken{}, toAuthError(err)
	}
	return verifiedToken{identity: parsed.toIdentity(), expiresAt: parsed.ExpiresAt.Time}, nil
}

// safeTokenErrors are the library's fixed texts. Its full messages can quote parts of the token.
var safeTokenErrors = []error{
	jwt.ErrTokenMalformed, jwt.ErrTokenSignatureInvalid, jwt.ErrTokenExpired, jwt.ErrTokenNotValidYet,
	jwt.ErrTokenInvalidIssuer, jwt.ErrTokenInvalidAudience, jwt.ErrTokenRequiredClaimMissing,
}

func toAuthError(err error) error {
	if errors.Is(err, domain.ErrUnavailable) {
		return domain.AsError(err)
	}
	for _, reason := range safeTokenErrors {
		if errors.Is(err, reason) {
			return domain.ErrUnauthenticated.WithMessagef("%s", reason)
		}
	}
	return domain.ErrUnauthenticated.WithMessagef("token is not signed with a key that the app's provider publishes")
}
