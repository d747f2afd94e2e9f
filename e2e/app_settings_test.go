package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestPutAppKeepsOmittedFields(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		const path, secret = "/v1/admin/apps/app", secretPrefix + "app"
		app := s.newApp("app", body{
			"welcome_points": 5, "profile_writes": "backend", "cors_origins": []string{"https://app.example"},
			"auth": body{"hs256_secret": secret, "issuer": "issuer", "audience": "authenticated", "allow_anonymous": true},
		})
		expected := s.root.get(path).requireOK().getData()
		for _, unchanged := range []body{{"name": "app"}, {}, {"auth": body{}}, {"auth": body{"hs256_secret": secret}}} {
			require.JSONEq(t, expected, s.root.put(path, unchanged).requireOK().getData(), unchanged)
		}
		app.authenticateToken(signJWT(t, secret, newClaims(body{"aud": "other"}))).requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")

		s.root.put(path, body{"auth": body{"issuer": ""}}).requireFields("auth", body{"audience": "authenticated", "allow_anonymous": true})
		s.root.put(path, body{"welcome_points": 0, "profile_writes": "", "cors_origins": []string{}, "auth": body{"audience": "", "allow_anonymous": false}}).
			requireFields("name", "app", "welcome_points", 0, "profile_writes", "user", "cors_origins", []string{}, "auth", body{"allow_anonymous": false})
		app.authenticateToken(signJWT(t, secret, newClaims(body{"aud": "other"}))).requireOK()

		s.root.put(path, body{"auth": body{"hs256_secret": ""}}).requireInvalidArgument("auth")
		s.root.put(path, body{"auth": body{"jwks_url": s.url, "issuer": "issuer"}}).requireFields("auth.jwks_url", s.url)
		s.root.put(path, body{"auth": body{"hs256_secret": secret}}).requireFields("auth", body{"issuer": "issuer", "allow_anonymous": false})
		s.root.put("/v1/admin/apps/unnamed", body{"auth": body{"hs256_secret": secretPrefix}}).requireInvalidArgument("name")
	})
}

func TestConcurrentAppCreationStopsAtTheLimit(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		_, err := store.OpenSQL(t).ExecContext(t.Context(), `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 998)
			INSERT INTO apps (app_code, name, preset, welcome_points, hs256_secret, jwks_url, issuer, audience, allow_anonymous, profile_writes, cors_origins, created_at_ms)
			SELECT 'existing' || n, 'App', 'none', 0, 'secret' || n, '', '', '', false, 'user', '[]', 1 FROM numbers`)
		require.NoError(t, err)
		require.Equal(t, map[string]int{"OK": 2, "LIMIT_EXCEEDED": 6}, countByCode(runConcurrently(8, func(i int) apiResponse {
			return s.root.put(fmt.Sprint("/v1/admin/apps/new", i), body{"name": "New", "auth": body{"hs256_secret": fmt.Sprint(secretPrefix, i)}})
		})))
	})
}

func TestCORSMatchesWildcardsAndDefaultPorts(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.newApp("app", body{"cors_origins": []string{"https://*.example.com", "https://Shop.example:443", "http://localhost:80", "capacitor://localhost"}})
		sendPreflight := func(origin string) http.Header {
			return client{t: t, url: s.url}.withHeader("Origin", origin).withHeader("Access-Control-Request-Headers", "baggage,sentry-trace").
				sendRequest(http.MethodOptions, "/api/v1/vip/me", nil).header
		}
		for origin, isAllowed := range map[string]bool{
			"https://a.example.com": true, "https://a.b.example.com": true, "https://shop.example": true, "http://localhost": true, "capacitor://localhost": true,
			"https://example.com": false, "https://notexample.com": false, "http://a.example.com": false, "https://a.example.com:8443": false,
			"https://a.example.com.other.example": false, "http://shop.example": false,
		} {
			assert.Equal(t, isAllowed, sendPreflight(origin).Get("Access-Control-Allow-Origin") == origin, origin)
		}
		assert.Contains(t, sendPreflight("capacitor://localhost").Get("Access-Control-Allow-Headers"), "sentry-trace")
		for _, unmatchable := range []string{"https://*", "https://*example.com", "https://a.*.example.com", "https://bücher.example", "https://a.example:"} {
			s.root.put("/v1/admin/apps/app", body{"name": "App", "cors_origins": []string{unmatchable}}).requireInvalidArgument("cors_origins[0]")
		}
	})
}
