package tenant_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"perkwallet/application/tenant"
	"perkwallet/domain"
)

func TestSignIn(t *testing.T) {
	for name, test := range map[string]struct {
		role        domain.Role
		retryAfter  time.Duration
		expectedErr error
	}{
		"viewer":       {role: domain.RoleViewer},
		"service key":  {role: domain.RoleService, expectedErr: domain.ErrForbidden},
		"rate limited": {role: domain.RoleAdmin, retryAfter: time.Second, expectedErr: domain.ErrRateLimited},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.setRetryAfter(test.retryAfter)
			_, err := f.ConsoleSessions.SignIn(t.Context(), f.issueKey(test.role).Text)
			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, err == nil, len(f.sessions.GetRows()) == 1)
		})
	}
}

func TestSessionExpiresByTheDatabaseClock(t *testing.T) {
	for name, test := range map[string]struct {
		elapsed     domain.Duration
		expectedErr error
	}{
		"before the expiry":       {12*domain.Hour - 1, nil},
		"at the expiry":           {12 * domain.Hour, domain.ErrUnauthenticated},
		"small clock skew":        {-10 * domain.Second, nil},
		"created on a fast clock": {-365 * domain.OneDay, domain.ErrUnauthenticated},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			token := f.createSession(rootKey)
			require.Equal(t, f.Now()+domain.Millis(12*domain.Hour), f.sessions.GetRows()[0].ExpiresAtMs)
			f.AdvanceTime(test.elapsed)
			_, err := f.ConsoleSessions.AuthenticateToken(t.Context(), token)
			require.ErrorIs(t, err, test.expectedErr)
		})
	}
}

func TestSessionEndsAtOnce(t *testing.T) {
	for name, endSession := range map[string]func(f *fixture, key tenant.IssuedKey, token string){
		"sign-out": func(f *fixture, _ tenant.IssuedKey, token string) {
			require.NoError(f.t, f.ConsoleSessions.SignOut(f.t.Context(), token))
		},
		"revocation": func(f *fixture, key tenant.IssuedKey, _ string) { f.revokeKey(key) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			key := f.issueKey(domain.RoleViewer)
			token := f.createSession(key.Text)
			caller, err := f.ConsoleSessions.AuthenticateToken(t.Context(), token)
			require.NoError(t, err)
			require.Equal(t, domain.RoleViewer, caller.Role)
			endSession(f, key, token)
			_, err = f.ConsoleSessions.AuthenticateToken(t.Context(), token)
			require.ErrorIs(t, err, domain.ErrUnauthenticated)
		})
	}
}

func TestUnknownTokensCauseBoundedQueries(t *testing.T) {
	f := newFixture(t)
	f.requireBoundedLookups("pws_", f.createSession(rootKey), f.ConsoleSessions.AuthenticateToken)
}
