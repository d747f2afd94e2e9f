package app_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/app"
)

const (
	jwksURL            = "https://auth.example.com/jwks.json"
	multiTenantJwksURL = "https://www.googleapis.com/oauth2/v3/certs"
)

var secret = strings.Repeat("s", app.MinSecretBytes)

func TestValidateAuth(t *testing.T) {
	for name, row := range map[string]struct {
		auth, otherAuth app.Auth
		invalidField    string
	}{
		"secret":                        {auth: app.Auth{Secret: secret}},
		"short secret":                  {auth: app.Auth{Secret: secret[1:]}, invalidField: "auth.hs256_secret"},
		"neither secret nor URL":        {invalidField: "auth"},
		"both secret and URL":           {auth: app.Auth{Secret: secret, JwksURL: jwksURL}, invalidField: "auth"},
		"URL with audience":             {auth: app.Auth{JwksURL: jwksURL, Audience: "a"}},
		"URL with issuer":               {auth: app.Auth{JwksURL: jwksURL, Issuer: "a"}},
		"URL alone":                     {auth: app.Auth{JwksURL: jwksURL}, invalidField: "auth.jwks_url"},
		"URL that is not HTTP":          {auth: app.Auth{JwksURL: "ftp://example.com", Audience: "a"}, invalidField: "auth.jwks_url"},
		"multi-tenant with issuer":      {auth: app.Auth{JwksURL: multiTenantJwksURL, Issuer: "a"}, invalidField: "auth.audience"},
		"multi-tenant with audience":    {auth: app.Auth{JwksURL: multiTenantJwksURL, Audience: "a"}},
		"multi-tenant in upper case":    {auth: app.Auth{JwksURL: "https://APPLEID.APPLE.COM./keys", Issuer: "a"}, invalidField: "auth.audience"},
		"suffix of another domain":      {auth: app.Auth{JwksURL: "https://pineapple.com/keys", Issuer: "a"}},
		"shared secret":                 {app.Auth{Secret: secret}, app.Auth{Secret: secret}, "auth.hs256_secret"},
		"shared URL, other audience":    {app.Auth{JwksURL: jwksURL, Audience: "a"}, app.Auth{JwksURL: jwksURL, Audience: "b"}, ""},
		"shared URL and audience":       {app.Auth{JwksURL: jwksURL, Audience: "a"}, app.Auth{JwksURL: jwksURL, Audience: "a"}, "auth.jwks_url"},
		"shared URL, only one audience": {app.Auth{JwksURL: jwksURL, Audience: "a"}, app.Auth{JwksURL: jwksURL, Issuer: "b"}, "auth.jwks_url"},
	} {
		t.Run(name, func(t *testing.T) {
			validated := app.App{Code: "fami", Auth: row.auth}
			err := validated.Validate([]app.App{validated, {Code: "lalu", Auth: row.otherAuth}})
			if row.invalidField == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, "INVALID_ARGUMENT: "+row.invalidField+": ")
			}
		})
	}
}

func TestValidateCorsOrigins(t *testing.T) {
	for origin, isValid := range map[string]bool{
		"*": true, "https://App.example.com": true, "https://*.example.com": true, "http://[::1]:3000": true, "capacitor://localhost": true,
		"": false, "example.com": false, "https://example.com/": false, "https://*": false, "https://a.*.example.com": false, "https://例子.com": false,
	} {
		err := app.App{Secret: secret, CorsOrigins: []string{"*", origin}}.Validate(nil)
		if isValid {
			require.NoError(t, err, origin)
		} else {
			require.ErrorContains(t, err, "cors_origins[1]: ", origin)
		}
	}
}

func TestAuthorizeIdentity(t *testing.T) {
	sharedSecret, anyAudience := app.Auth{Secret: secret}, app.Auth{JwksURL: jwksURL, Issuer: "issuer"}
	allApps := []app.App{{Code: "lalu", JwksURL: jwksURL, Audience: "lalu"}}
	for name, row := range map[string]struct {
		auth        app.Auth
		identity    app.Identity
		expectedErr error
	}{
		"valid subject":           {sharedSecret, app.Identity{Subject: "alice"}, nil},
		"empty subject":           {sharedSecret, app.Identity{}, domain.ErrUnauthenticated},
		"subject with a slash":    {sharedSecret, app.Identity{Subject: "a/b"}, domain.ErrUnauthenticated},
		"matching app_code":       {sharedSecret, app.Identity{Subject: "alice", AppCode: new("fami")}, nil},
		"another app_code":        {sharedSecret, app.Identity{Subject: "alice", AppCode: new("lalu")}, domain.ErrUnauthenticated},
		"anonymous by default":    {sharedSecret, app.Identity{Subject: "alice", IsAnonymous: true}, domain.ErrForbidden},
		"anonymous allowed":       {app.Auth{Secret: secret, AllowAnonymous: true}, app.Identity{Subject: "alice", IsAnonymous: true}, nil},
		"audience of no app":      {anyAudience, app.Identity{Subject: "alice", Audiences: []string{"web"}}, nil},
		"audience of another app": {anyAudience, app.Identity{Subject: "alice", Audiences: []string{"web", "lalu"}}, domain.ErrUnauthenticated},
		"multi-tenant issuer":     {anyAudience, app.Identity{Subject: "alice", Issuer: "accounts.google.com"}, domain.ErrUnauthenticated},
		"multi-tenant URL":        {app.Auth{JwksURL: multiTenantJwksURL}, app.Identity{Subject: "alice"}, domain.ErrUnauthenticated},
	} {
		user, err := app.App{Code: "fami", Auth: row.auth}.AuthorizeIdentity(row.identity, allApps)
		require.ErrorIs(t, err, row.expectedErr, name)
		require.Equal(t, row.expectedErr == nil, user == "alice", name)
	}
}

func TestJSONOmitsSecrets(t *testing.T) {
	require.NotContains(t, domain.EncodeJSON(app.App{Secret: secret}), secret)
	require.Equal(t, domain.EncodeJSON(app.Key{}), domain.EncodeJSON(app.Key{KeyHash: []byte(secret)}))
}
