package tenant_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/app"
)

func TestAuthenticateKey(t *testing.T) {
	for name, test := range map[string]struct {
		getKey       func(*fixture) string
		expectedRole domain.Role
		expectedErr  error
	}{
		"app key":                                {getKey: func(f *fixture) string { return f.issueKey(domain.RoleViewer).Text }, expectedRole: domain.RoleViewer},
		"root key":                               {getKey: func(*fixture) string { return rootKey }, expectedRole: domain.RoleRoot},
		"unknown key":                            {getKey: func(*fixture) string { return "pwk_unknown" }, expectedErr: domain.ErrUnauthenticated},
		"stored root key when one is configured": {getKey: func(*fixture) string { return "pwr_stored" }, expectedErr: domain.ErrUnauthenticated},
		"session token":                          {getKey: func(f *fixture) string { return f.createSession(rootKey) }, expectedErr: domain.ErrUnauthenticated},
		"revoked after it was cached": {expectedErr: domain.ErrUnauthenticated, getKey: func(f *fixture) string {
			key := f.issueKey(domain.RoleAdmin)
			f.createSession(key.Text)
			f.revokeKey(key)
			return key.Text
		}},
		"the store fails": {expectedErr: domain.ErrUnavailable, getKey: func(f *fixture) string {
			f.Stub(f.Mocks.Credentials.EXPECT().FindKey, func(context.Context, app.KeyHash) (app.Key, error) { return app.Key{}, errConnectionLost })
			return f.issueKey(domain.RoleAdmin).Text
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			caller, err := f.Authenticator.AuthenticateKey(t.Context(), test.getKey(f))
			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, test.expectedRole, caller.Role)
		})
	}
}

func TestKeyChangesAreAuditedWithoutTheKey(t *testing.T) {
	f := newFixture(t)
	key := f.issueKey(domain.RoleAdmin)
	f.revokeKey(key)
	f.revokeKey(key)
	_, err := f.Keys.RevokeKey(t.Context(), applicationtest.Admin, pipeline.NewID())
	require.ErrorIs(t, err, app.ErrKeyNotFound)
	require.Equal(t, []string{"key.create", "key.revoke"}, f.ListAuditActions())
	require.NotContains(t, string(domain.EncodeJSON(f.Tables.AuditRecords.GetRows())), key.Text)
}

// requireBoundedLookups sends unknown credentials, and then a valid one that is not cached.
func (f *fixture) requireBoundedLookups(prefix, valid string, authenticate func(context.Context, string) (domain.RequestContext, error)) {
	const maxMissesPerSecond = 20
	startedAt := time.Now()
	for i := range 500 {
		_, err := authenticate(f.t.Context(), prefix+strconv.Itoa(i))
		require.ErrorIs(f.t, err, domain.ErrUnauthenticated)
	}
	require.LessOrEqual(f.t, f.lookupCount.Load(), maxMissesPerSecond*int64(1+time.Since(startedAt)/time.Second))
	_, err := authenticate(f.t.Context(), valid)
	require.NoError(f.t, err)
}

func TestUnknownKeysCauseBoundedQueries(t *testing.T) {
	f := newFixture(t)
	f.requireBoundedLookups("pwk_", f.issueKey(domain.RoleAdmin).Text, f.Authenticator.AuthenticateKey)
}

func TestResolveApp(t *testing.T) {
	f, root := newFixture(t), domain.RequestContext{Role: domain.RoleRoot}
	for name, test := range map[string]struct {
		caller       domain.RequestContext
		requestedApp domain.AppCode
		expectedErr  error
	}{
		"app key":              {applicationtest.Admin, "", nil},
		"app key, another app": {applicationtest.Admin, "other", domain.ErrForbidden},
		"root":                 {root, applicationtest.App, nil},
		"root, no app":         {root, "", domain.ErrInvalid},
		"root, unknown app":    {root, "other", app.ErrNotFound},
	} {
		caller, err := f.Authenticator.ResolveApp(t.Context(), test.caller, test.requestedApp)
		require.ErrorIs(t, err, test.expectedErr, name)
		if err == nil {
			require.Equal(t, applicationtest.App, caller.App, name)
		}
	}
}

func TestAuthenticateUser(t *testing.T) {
	for name, test := range map[string]struct {
		appCode                domain.AppCode
		identity               app.Identity
		verifyErr, expectedErr error
		expectedUser           domain.UserID
	}{
		"valid token":          {appCode: applicationtest.App, identity: app.Identity{Subject: "alice"}, expectedUser: "alice"},
		"unknown app":          {appCode: "other", identity: app.Identity{Subject: "alice"}, expectedErr: domain.ErrUnauthenticated},
		"another app's token":  {appCode: applicationtest.App, identity: app.Identity{Subject: "alice", AppCode: new("other")}, expectedErr: domain.ErrUnauthenticated},
		"anonymous user":       {appCode: applicationtest.App, identity: app.Identity{Subject: "alice", IsAnonymous: true}, expectedErr: domain.ErrForbidden},
		"provider unavailable": {appCode: applicationtest.App, verifyErr: domain.ErrUnavailable, expectedErr: domain.ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Stub(f.Mocks.TokenVerifier.EXPECT().Verify, func(context.Context, app.Auth, string) (app.Identity, error) { return test.identity, test.verifyErr })
			caller, err := f.Authenticator.AuthenticateUser(t.Context(), "token", test.appCode)
			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, test.expectedUser, caller.User)
		})
	}
}

func TestRateLimitedUserGetsRetryAfter(t *testing.T) {
	f, alice := newFixture(t), applicationtest.NewUserContext("alice")
	for _, countRequest := range []func(context.Context, domain.RequestContext) error{f.Authenticator.CountUserWrite, f.Authenticator.CountUserRead} {
		f.setRetryAfter(0)
		require.NoError(t, countRequest(t.Context(), alice))
		f.setRetryAfter(3 * time.Second)
		err := countRequest(t.Context(), alice)
		require.ErrorIs(t, err, domain.ErrRateLimited)
		require.Equal(t, 3*time.Second, domain.AsError(err).RetryAfter)
	}
}
