package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// identityProvider publishes a key set, which starts empty.
type identityProvider struct {
	keySet atomic.Value
	delay  atomic.Int64
	auth   body
}

func newIdentityProvider(t *testing.T) *identityProvider {
	p := &identityProvider{}
	p.keySet.Store(`{"keys":[]}`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(time.Duration(p.delay.Load()))
		_, _ = w.Write([]byte(p.keySet.Load().(string)))
	}))
	t.Cleanup(server.Close)
	p.auth = body{"jwks_url": server.URL, "audience": "authenticated"}
	return p
}

// newSigningKey returns a token, and the key set that verifies it. An empty kid is omitted from the token.
func newSigningKey(t *testing.T, kid string) (token, jwks string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	point, err := key.PublicKey.Bytes()
	require.NoError(t, err)
	unsigned := jwt.NewWithClaims(jwt.SigningMethodES256, newClaims(nil))
	if kid != "" {
		unsigned.Header["kid"] = kid
	}
	token, err = unsigned.SignedString(key)
	require.NoError(t, err)
	encodeBase64 := base64.RawURLEncoding.EncodeToString
	return token, encodeJSON(body{"keys": []body{{"kty": "EC", "crv": "P-256", "alg": "ES256", "kid": kid, "x": encodeBase64(point[1:33]), "y": encodeBase64(point[33:])}}})
}

func TestJWKSTokens(t *testing.T) {
	t.Parallel()
	provider, s := newIdentityProvider(t), startInstance(t, testenv.NewSQLiteStore(t))
	app := s.newApp("app", body{"auth": provider.auth})
	first, jwks := newSigningKey(t, "first")
	tokenWithoutKID, _ := newSigningKey(t, "")
	app.authenticateToken(first).requireStatus(http.StatusServiceUnavailable, "UNAVAILABLE")
	app.authenticateToken(tokenWithoutKID).requireStatus(http.StatusServiceUnavailable, "UNAVAILABLE")
	provider.keySet.Store(jwks)
	app.authenticateToken(first).requireOK()

	forged, _ := newSigningKey(t, "first")
	unknown, _ := newSigningKey(t, "unknown")
	for _, token := range []string{forged, unknown, tokenWithoutKID, signJWT(t, jwks, newClaims(nil))} {
		app.authenticateToken(token).requireStatus(http.StatusUnauthorized, "UNAUTHENTICATED")
	}
	s.root.put("/v1/admin/apps/twin", body{"name": "Twin", "auth": provider.auth}).requireInvalidArgument("auth.jwks_url")
}

func TestJWKSRotationRejectsNoValidToken(t *testing.T) {
	t.Parallel()
	provider := newIdentityProvider(t)
	app := startInstance(t, testenv.NewSQLiteStore(t)).newApp("app", body{"auth": provider.auth})
	first, jwks := newSigningKey(t, "first")
	provider.keySet.Store(jwks)
	app.authenticateToken(first).requireOK()

	rotated, jwks := newSigningKey(t, "second")
	provider.keySet.Store(jwks)
	provider.delay.Store(int64(1200 * time.Millisecond)) // longer than the timeout of the JWKS refresh rate limiter
	require.Equal(t, map[string]int{"OK": 20}, countByCode(runConcurrently(20, func(int) apiResponse { return app.authenticateToken(rotated) })))
}
