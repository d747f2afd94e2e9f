package tenant

import (
	"context"
	"crypto/subtle"
	"errors"
	"strings"
	"time"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/ports"
)

const (
	// ConsoleSessionTTL is how long a sign-in to the console lasts.
	ConsoleSessionTTL = 12 * time.Hour
	sessionTTLMs      = domain.Millis(ConsoleSessionTTL / time.Millisecond)
	// maxSessionsPerKey bounds one key's sessions. A further sign-in ends the oldest.
	maxSessionsPerKey = 100
	// sessionTokenPrefix differs from every key's prefix, so the API rejects a token without a query.
	sessionTokenPrefix = "pws_"
	// consoleFormNamespace is the idempotency namespace of the console's creating forms.
	consoleFormNamespace ports.IdempotencyNamespace = "console"
)

var (
	signInRate      = ports.Rate{Count: 120, Period: time.Minute, Burst: 120}
	errSessionEnded = domain.ErrUnauthenticated.WithMessagef("the session has expired or was signed out, or its key was revoked")
)

// ConsoleSessions exchanges keys for opaque tokens that only the console accepts.
type ConsoleSessions struct {
	pipeline      *pipeline.Pipeline
	store         ports.ConsoleSessionStore
	authenticator *Authenticator
	cache         ttlCache[app.KeyHash, app.ConsoleSession]
}

// NewConsoleSessions returns the service.
func NewConsoleSessions(p *pipeline.Pipeline, store ports.ConsoleSessionStore, authenticator *Authenticator) *ConsoleSessions {
	s := &ConsoleSessions{pipeline: p, store: store, authenticator: authenticator}
	s.cache = newTTLCache(limitCacheMisses(s.loadSession, app.ErrKeyNotFound, authenticator.keys.credentials.ListKeyHashes))
	return s
}

// SignIn returns the token of a new session for key, which needs domain.AdminRead. It also prunes the
// expired sessions of all keys, so the table grows only with the sessions of the last ConsoleSessionTTL.
func (s *ConsoleSessions) SignIn(ctx context.Context, key string) (token string, err error) {
	caller, err := s.authenticator.AuthenticateKey(ctx, key)
	if err == nil {
		err = caller.RequirePermission(domain.AdminRead)
	}
	if err == nil {
		err = enforceRateLimit(ctx, s.authenticator.limiter, "sign-ins", caller.ForUser(domain.UserID(caller.OperatorID)), signInRate)
	}
	if err != nil {
		return "", err
	}
	token, now := sessionTokenPrefix+NewSecret(), s.pipeline.GetDatabaseTime()
	session := app.ConsoleSession{
		TokenHash: app.HashKey(token), KeyHash: app.HashKey(key), IsRoot: caller.Role == domain.RoleRoot,
		ExpiresAtMs: now + sessionTTLMs,
	}
	return token, s.pipeline.RunTx(ctx, "", func(_ context.Context, tx ports.Tx) error {
		s.store.PruneConsoleSessions(tx, now)
		s.store.AddConsoleSession(tx, session, maxSessionsPerKey)
		return nil
	})
}

// AuthenticateToken returns the caller of the session's key, which is checked again for each request.
func (s *ConsoleSessions) AuthenticateToken(ctx context.Context, token string) (caller domain.RequestContext, err error) {
	session, err := s.findSession(ctx, token)
	if err == nil {
		caller, err = s.authenticateSessionKey(ctx, session)
	}
	switch {
	case errors.Is(err, app.ErrKeyNotFound):
		return domain.RequestContext{}, errSessionEnded
	case err != nil:
		return domain.RequestContext{}, domain.ErrUnavailable.WithCause(err)
	}
	return caller, nil
}

// SignOut ends token's session: on this instance at once, and on the others within a second.
func (s *ConsoleSessions) SignOut(ctx context.Context, token string) error {
	session, err := s.findSession(ctx, token)
	if errors.Is(err, app.ErrKeyNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	defer s.cache.invalidate(session.TokenHash)
	return s.pipeline.RunTx(ctx, "", func(_ context.Context, tx ports.Tx) error {
		s.store.DeleteConsoleSession(tx, session.TokenHash)
		return nil
	})
}

// SubmitOnce runs create at most once for each submissionID in caller.App, on any instance. create must
// pass its context to one use case that is a single plain transaction, such as Keys.IssueKey.
func (s *ConsoleSessions) SubmitOnce(ctx context.Context, caller domain.RequestContext, submissionID domain.CommandID, create func(context.Context) error) (replayed bool, err error) {
	return s.pipeline.RunOnce(ctx, caller.App, pipeline.NewKey(consoleFormNamespace, submissionID, "submit_form", "", struct{}{}), create)
}

// findSession returns app.ErrKeyNotFound unless token has an unexpired session.
func (s *ConsoleSessions) findSession(ctx context.Context, token string) (app.ConsoleSession, error) {
	if !strings.HasPrefix(token, sessionTokenPrefix) {
		return app.ConsoleSession{}, app.ErrKeyNotFound
	}
	return s.cache.get(ctx, app.HashKey(token))
}

func (s *ConsoleSessions) loadSession(ctx context.Context, tokenHash app.KeyHash) (session app.ConsoleSession, err error) {
	err = s.pipeline.RunReadOnlyTx(ctx, "", func(_ context.Context, tx ports.Tx) error {
		s.store.LoadConsoleSession(tx, tokenHash, &session)
		return nil
	})
	// An expiry beyond the TTL was written by a fast clock, and must not extend the session.
	remaining := session.ExpiresAtMs - s.pipeline.GetDatabaseTime()
	if err == nil && (remaining <= 0 || remaining > sessionTTLMs+pipeline.MaxClockSkew) {
		err = app.ErrKeyNotFound
	}
	return session, err
}

// authenticateSessionKey returns app.ErrKeyNotFound if the session's key was revoked or replaced.
func (s *ConsoleSessions) authenticateSessionKey(ctx context.Context, session app.ConsoleSession) (domain.RequestContext, error) {
	rootCaller := domain.RequestContext{Role: domain.RoleRoot, OperatorID: rootOperatorID}
	switch {
	case !session.IsRoot:
		key, err := s.authenticator.keys.keyCache.get(ctx, session.KeyHash)
		return domain.RequestContext{App: key.App, Role: key.Role, OperatorID: key.KeyID.String()}, err
	case s.authenticator.configuredRootHash == nil:
		_, err := s.authenticator.storedRootCache.get(ctx, session.KeyHash)
		return rootCaller, err
	case subtle.ConstantTimeCompare(session.KeyHash[:], s.authenticator.configuredRootHash[:]) == 1:
		return rootCaller, nil
	}
	return domain.RequestContext{}, app.ErrKeyNotFound
}
