package tenant

import (
	"context"
	"crypto/subtle"
	"errors"
	"strings"
	"time"

	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/ports"
)

// rootOperatorID is the operator_id of the root key.
const rootOperatorID = "root"

var errUnknownKey = domain.ErrUnauthenticated.WithMessagef("the key is missing, unknown or revoked")

// AccessPolicy is the process's settings for authentication and rate limits.
type AccessPolicy struct {
	// RootKey, if set, is the root key, and the stored one does not work.
	RootKey string
	// UserWritesPerSecond limits each app user's writes, and scales their limit on reads. Zero is no limit.
	UserWritesPerSecond int
}

// Authenticator turns credentials into a domain.RequestContext.
type Authenticator struct {
	apps    *Apps
	keys    *Keys
	tokens  ports.TokenVerifier
	limiter ports.RateLimiter

	configuredRootHash *app.KeyHash
	storedRootCache    ttlCache[app.KeyHash, struct{}]
	userWriteRate      ports.Rate
}

// NewAuthenticator returns the service.
func NewAuthenticator(policy AccessPolicy, apps *Apps, keys *Keys, tokens ports.TokenVerifier, limiter ports.RateLimiter) *Authenticator {
	s := &Authenticator{apps: apps, keys: keys, tokens: tokens, limiter: limiter}
	s.userWriteRate = ports.Rate{Count: policy.UserWritesPerSecond, Period: time.Second, Burst: 5 * policy.UserWritesPerSecond}
	if policy.RootKey != "" {
		s.configuredRootHash = new(app.HashKey(policy.RootKey))
	}
	s.storedRootCache = newTTLCache(limitCacheMisses(func(ctx context.Context, hash app.KeyHash) (struct{}, error) {
		matches, err := keys.credentials.IsRootKey(ctx, hash)
		if err == nil && !matches {
			err = app.ErrKeyNotFound
		}
		return struct{}{}, err
	}, app.ErrKeyNotFound, keys.credentials.ListKeyHashes))
	return s
}

// AuthenticateKey returns the caller that a key identifies. The root key's caller has no App.
func (s *Authenticator) AuthenticateKey(ctx context.Context, plaintext string) (domain.RequestContext, error) {
	hash, caller := app.HashKey(plaintext), domain.RequestContext{Role: domain.RoleRoot, OperatorID: rootOperatorID}
	var err error
	switch {
	case s.configuredRootHash != nil && subtle.ConstantTimeCompare(hash[:], s.configuredRootHash[:]) == 1:
	case s.configuredRootHash == nil && strings.HasPrefix(plaintext, rootKeyPrefix):
		_, err = s.storedRootCache.get(ctx, hash)
	case strings.HasPrefix(plaintext, appKeyPrefix):
		var key app.Key
		key, err = s.keys.keyCache.get(ctx, hash)
		caller = domain.RequestContext{App: key.App, Role: key.Role, OperatorID: key.KeyID.String()}
	default:
		err = app.ErrKeyNotFound
	}
	if errors.Is(err, app.ErrKeyNotFound) {
		return domain.RequestContext{}, errUnknownKey
	}
	if err != nil {
		return domain.RequestContext{}, domain.ErrUnavailable.WithCause(err)
	}
	return caller, nil
}

// ResolveApp determines the app of a key's request. requestedApp is the caller's X-App-Code, if any.
func (s *Authenticator) ResolveApp(ctx context.Context, caller domain.RequestContext, requestedApp domain.AppCode) (domain.RequestContext, error) {
	if caller.Role != domain.RoleRoot {
		if requestedApp != "" && requestedApp != caller.App {
			return caller, domain.ErrForbidden.WithMessagef("the key does not belong to the app in X-App-Code")
		}
		return caller, nil
	}
	if requestedApp == "" {
		return caller, domain.NewInvalidError("X-App-Code", "is needed with the root key")
	}
	if err := requestedApp.Validate("X-App-Code"); err != nil {
		return caller, err
	}
	_, err := s.apps.appCache.get(ctx, requestedApp)
	caller.App = requestedApp
	return caller, err
}

// AuthenticateUser returns the caller that a user's token identifies.
func (s *Authenticator) AuthenticateUser(ctx context.Context, token string, code domain.AppCode) (domain.RequestContext, error) {
	if token == "" {
		return domain.RequestContext{}, domain.ErrUnauthenticated.WithMessagef("Authorization must hold Bearer and a JWT")
	}
	tenant, err := app.App{}, error(app.ErrNotFound)
	if code.Validate("") == nil {
		tenant, err = s.apps.appCache.get(ctx, code)
	}
	if errors.Is(err, app.ErrNotFound) {
		return domain.RequestContext{}, domain.ErrUnauthenticated.WithMessagef("X-App-Code must name an app")
	}
	if err != nil {
		return domain.RequestContext{}, err
	}
	identity, err := s.tokens.Verify(ctx, tenant.Auth, token)
	if err != nil {
		return domain.RequestContext{}, err
	}
	user, err := s.apps.authorizeIdentity(ctx, tenant, identity)
	return domain.RequestContext{App: code, User: user, Role: domain.RoleUser}, err
}
