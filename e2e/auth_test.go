package e2e

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func (a tenant) authenticateToken(token string) apiResponse {
	return client{t: a.t, url: a.instance.url, credential: token}.withApp(a.code).get("/api/v1/vip/me")
}

// newClaims returns valid claims with edits applied. A nil value deletes the claim.
func newClaims(edits body) jwt.MapClaims {
	merged := jwt.MapClaims{"sub": "alice", "exp": time.Now().Add(time.Hour).Unix(), "iss": "issuer", "aud": []string{"x", "authenticated"}}
	maps.Copy(merged, edits)
	maps.DeleteFunc(merged, func(_ string, value any) bool { return value == nil })
	return merged
}

func TestSharedSecretTokens(t *testing.T) {
	t.Parallel()
	s := startInstance(t, testenv.NewSQLiteStore(t))
	secret := secretPrefix + "app"
	app := s.newApp("app", body{"auth": body{"hs256_secret": secret, "issuer": "issuer", "audience": "authenticated"}})
	s.setClock(epoch) // Token expiry uses the wall clock.
	for _, validEdits := range []body{nil, {"aud": "authenticated"}, {"app_code": "app"}, {"is_anonymous": false}} {
		app.authenticateToken(signJWT(t, secret, newClaims(validEdits))).requireOK()
	}
	for _, invalidEdits := range []body{
		{"exp": nil}, {"exp": time.Now().Unix() - 1}, {"nbf": time.Now().Unix() + 600}, {"sub": nil}, {"sub": "a/b"}, {"sub": 7.5},
		{"iss": nil}, {"iss": "other"}, {"aud": nil}, {"aud": "other"}, {"app_code": "other"}, {"is_anonymous": "true"},
	} {
		app.authenticateToken(signJWT(t, secret, newClaims(invalidEdits))).requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")
	}
	unsigned, err := jwt.NewWithClaims(jwt.SigningMethodNone, newClaims(nil)).SignedString(jwt.UnsafeAllowNoneSignatureType)
	require.NoError(t, err)
	for _, token := range []string{"", "junk", unsigned, signJWT(t, secret+"x", newClaims(nil)), rootKey, app.admin.credential} {
		app.authenticateToken(token).requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")
	}

	anonymous := signJWT(t, secret, newClaims(body{"is_anonymous": true}))
	app.authenticateToken(anonymous).requireStatus(http.StatusForbidden, "FORBIDDEN")
	saved := s.root.put("/v1/admin/apps/app", body{"name": "App", "auth": body{"allow_anonymous": true}}).requireOK()
	app.authenticateToken(anonymous).requireOK()
	s.root.put("/v1/admin/apps/app", saved.getData()).requireOK()
	s.root.put("/v1/admin/apps/app", body{"name": "App", "auth": body{"hs256_secret": secret + "2", "allow_anonymous": true}}).requireOK()
	app.authenticateToken(anonymous).requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")
	require.NotContains(t, saved.text+s.root.get("/v1/admin/apps").text+app.admin.get("/v1/admin/audit-log").text, secretPrefix)
}

func TestAppSettings(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		app := s.newApp("app", nil)
		putApp := func(fields body) apiResponse {
			fields["name"] = "New"
			return s.root.put("/v1/admin/apps/new", fields)
		}
		putApp(body{}).requireInvalidArgument("auth")
		putApp(body{"auth": body{"hs256_secret": "short"}}).requireInvalidArgument("auth.hs256_secret")
		putApp(body{"auth": body{"hs256_secret": secretPrefix + "app"}}).requireInvalidArgument("auth.hs256_secret")
		putApp(body{"auth": body{"hs256_secret": secretPrefix, "jwks_url": "https://id.example"}}).requireInvalidArgument("auth")
		putApp(body{"auth": body{"jwks_url": "http://127.0.0.1:99999"}}).requireInvalidArgument("port")
		putApp(body{"auth": body{"jwks_url": "file:///keys"}}).requireInvalidArgument("auth.jwks_url")
		putApp(body{"auth": body{"hs256_secret": secretPrefix}, "cors_origins": []string{"https://app.example/"}}).requireInvalidArgument("cors_origins[0]")
		s.root.put("/v1/admin/apps/New", body{"name": "New"}).requireInvalidArgument("app_code")
		s.root.get("/v1/admin/apps").requireFields("items.#.app_code", []string{"app"})
		s.root.withApp("new").get(programPath).requireStatus(http.StatusNotFound, "APP_NOT_FOUND")
		s.root.get(programPath).requireInvalidArgument("X-App-Code")

		s.root.put("/v1/admin/apps/app", body{"name": "App", "preset": tieredPreset}).requireFields("preset", "none")
		app.admin.get(programPath).requireFields("program_type", legacyPreset, "status", "disabled")
		s.root.put("/v1/admin/apps/app", body{"name": "App", "auth": body{"jwks_url": s.url + "/keys?apikey=hunter2", "audience": "app"}}).requireOK()
		app.admin.get("/v1/admin/audit-log").requireFields("items.0.after.auth.jwks_url", s.url+"/keys")
	})
}

func TestRevokedKeyIsRejectedByEveryInstance(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		p := startInstancePair(t, store, legacyPreset)
		p[0].backend.get("/internal/v1/events").requireOK()
		p[1].backend.get("/internal/v1/events").requireOK()
		keys := p[0].admin.get("/v1/admin/keys").requireFields("items.#.role", []string{"service", "admin"})
		require.NotContains(t, keys.text, "pwk_")
		path := "/v1/admin/keys/" + keys.getString("items.0.key_id")
		p[0].instance.newApp("other", nil).admin.delete(path).requireStatus(http.StatusNotFound, "KEY_NOT_FOUND")

		p[0].admin.delete(path).requireOK()
		p[0].backend.get("/internal/v1/events").requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")
		time.Sleep(time.Second) // the documented revocation delay
		p[1].backend.get("/internal/v1/events").requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")
		p[0].admin.get("/v1/admin/audit-log").requireFields("items.0.action", "key.revoke", "items.0.operator_id", keys.getString("items.1.key_id"))
	})
}

func TestCORS(t *testing.T) {
	t.Parallel()
	s := startInstance(t, testenv.NewSQLiteStore(t))
	const origin = "https://app.example"
	corsApp, noCORSApp := s.newApp("open", body{"cors_origins": []string{origin}}), s.newApp("closed", nil)
	getAllowedOrigin := func(r apiResponse) string { return r.header.Get("Access-Control-Allow-Origin") }
	browser := client{t: t, url: s.url}.withHeader("Access-Control-Request-Method", "POST")
	preflight := browser.withHeader("Origin", origin).sendRequest(http.MethodOptions, "/api/v1/vip/purchase", nil)
	require.Equal(t, []any{http.StatusNoContent, origin}, []any{preflight.status, getAllowedOrigin(preflight)})
	require.Contains(t, preflight.header.Get("Access-Control-Allow-Headers"), "X-App-Code")
	require.Equal(t, origin, getAllowedOrigin(corsApp.newUser("alice").withHeader("Origin", origin).post("/api/v1/vip/purchase", "{}")), "error responses have CORS headers")

	require.Empty(t, getAllowedOrigin(browser.withHeader("Origin", "https://other.example").sendRequest(http.MethodOptions, "/api/v1/vip/purchase", nil)))
	require.Empty(t, getAllowedOrigin(noCORSApp.newUser("alice").withHeader("Origin", origin).get("/api/v1/vip/me")))
	require.Empty(t, getAllowedOrigin(corsApp.admin.withHeader("Origin", origin).get(programPath)))
}

func TestUserWritesAreRateLimited(t *testing.T) {
	t.Parallel()
	app := startInstance(t, testenv.NewSQLiteStore(t), "PERKWALLET_USER_RATE_LIMIT=1").newVipApp("app", legacyPreset)
	alice, bob := app.newFundedUser("alice", 100_000), app.newFundedUser("bob", 100)
	acceptedCount, last := 0, alice.purchaseVip(1)
	for ; last.status == http.StatusOK; last = alice.purchaseVip(1) {
		acceptedCount++
	}
	require.GreaterOrEqual(t, acceptedCount, 5)
	require.Equal(t, "1", last.requireStatus(http.StatusTooManyRequests, "RATE_LIMITED").header.Get("Retry-After"))
	alice.getVip().requireOK()
	alice.creditCoins(1).requireOK()
	bob.purchaseVip(1).requireOK()
}
