package e2e

import (
	"crypto/ed25519"
	"encoding/base64"
	"net/http"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// newEd25519Signer returns a public JWK, and a function that signs the default claims with edits applied.
func newEd25519Signer(t *testing.T, kid string) (publicKey body, signToken func(edits body) string) {
	publicBytes, privateText, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	return body{"kty": "OKP", "crv": "Ed25519", "kid": kid, "x": base64.RawURLEncoding.EncodeToString(publicBytes)}, func(edits body) string {
		token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, newClaims(edits))
		token.Header["kid"] = kid
		signed, err := token.SignedString(privateText)
		require.NoError(t, err)
		return signed
	}
}

func TestMalformedJWKDoesNotDisableOtherKeys(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		provider := newIdentityProvider(t)
		validKey, signWithValidKey := newEd25519Signer(t, "valid")
		otherKey, signWithOtherKey := newEd25519Signer(t, "other")
		provider.keySet.Store(encodeJSON(body{"keys": []any{
			body{"kty": "RSA", "kid": "no-modulus"}, body{"kty": 7}, mergeFields(otherKey, body{"x5t": "!", "x5c": []string{"!"}}), validKey,
		}}))
		app := startInstance(t, store).newApp("app", body{"auth": provider.auth})
		app.authenticateToken(signWithValidKey(nil)).requireOK()
		app.authenticateToken(signWithOtherKey(nil)).requireOK()
	})
}

func TestProviderSpecificClaims(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s, secret := startInstance(t, store), secretPrefix+"app"
		app := s.newApp("app", body{"auth": body{"hs256_secret": secret, "audience": "authenticated"}})
		authenticate := func(edits body) apiResponse {
			return client{t: t, url: s.url, credential: signJWT(t, secret, newClaims(edits))}.withApp("app").get(mePath)
		}
		authenticate(body{"aud": nil, "client_id": "authenticated"}).requireOK()
		authenticate(body{"aud": nil, "client_id": "other"}).requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")
		authenticate(body{"aud": "other", "client_id": "authenticated"}).requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")
		authenticate(body{"sub": int64(9007199254740993)}).requireFields("user_id", "9007199254740993")

		anonymous := body{"sub": "guest", "firebase": body{"sign_in_provider": "anonymous"}}
		authenticate(anonymous).requireStatus(http.StatusForbidden, "FORBIDDEN")
		app.backend.get("/internal/v1/users/guest/points").requireStatus(http.StatusNotFound, "USER_NOT_FOUND")
		authenticate(body{"firebase": body{"sign_in_provider": "password"}}).requireOK()
		authenticate(body{"firebase": true, "client_id": 7}).requireOK()
		s.root.put("/v1/admin/apps/app", body{"auth": body{"allow_anonymous": true}}).requireOK()
		authenticate(anonymous).requireOK()
	})
}

func TestJWKSRequiresAnIssuerOrAudience(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s, provider := startInstance(t, store), newIdentityProvider(t)
		key, signToken := newEd25519Signer(t, "key")
		provider.keySet.Store(encodeJSON(body{"keys": []body{key}}))
		putAuth := func(auth body) apiResponse {
			return s.root.put("/v1/admin/apps/new", body{"name": "New", "auth": auth})
		}
		putAuth(body{"jwks_url": provider.auth["jwks_url"]}).requireInvalidArgument("auth.issuer or auth.audience")
		putAuth(body{"jwks_url": "https://appleid.apple.com/auth/keys", "issuer": "https://appleid.apple.com"}).requireInvalidArgument("auth.audience")

		// The stored app has neither issuer nor audience, as storage format 1 allows.
		s.newApp("scoped", body{"auth": provider.auth})
		putAuth(body{"jwks_url": provider.auth["jwks_url"], "issuer": "issuer"}).requireInvalidArgument("auth.audience")
		stored := s.newApp("stored", nil)
		s.stop()
		_, err := store.OpenSQL(t).ExecContext(t.Context(), "UPDATE apps SET hs256_secret = '', jwks_url = $1 WHERE app_code = 'stored'", provider.auth["jwks_url"])
		require.NoError(t, err)
		stored = stored.withInstance(startInstance(t, store))

		stored.authenticateToken(signToken(body{"aud": "any"})).requireOK()
		stored.authenticateToken(signToken(body{"aud": "authenticated"})).requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")
		for _, issuer := range []string{
			"https://securetoken.google.com/project", "accounts.google.com", "https://appleid.apple.com",
			"https://login.microsoftonline.com/tenant/v2.0", "https://sts.windows.net/tenant/",
		} {
			stored.authenticateToken(signToken(body{"iss": issuer, "aud": "any"})).requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")
		}
		stored.instance.root.put("/v1/admin/apps/stored", body{"auth": body{"audience": "project"}}).requireOK()
		stored.authenticateToken(signToken(body{"iss": "https://securetoken.google.com/project", "aud": "project"})).requireOK()
	})
}
