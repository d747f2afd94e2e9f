package app

import (
	"net/url"
	"slices"
	"strings"

	"perkwallet/domain"
)

// Auth configures the verification of the tokens of the app's users. Exactly one of Secret and JwksURL is set.
type Auth struct {
	Secret         string `json:"-"`
	JwksURL        string `json:"jwks_url,omitzero" maxLength:"2048" doc:"Where the identity provider publishes its public keys."`
	Issuer         string `json:"issuer,omitzero" maxLength:"512" doc:"If set, a token's iss must equal it."`
	Audience       string `json:"audience,omitzero" maxLength:"512" doc:"If set, a token's aud must hold it."`
	AllowAnonymous bool   `json:"allow_anonymous" required:"false" doc:"Admit the tokens of anonymous sign-ins."`
}

func (a Auth) validate() error {
	switch {
	case (a.Secret == "") == (a.JwksURL == ""):
		return domain.NewInvalidError("auth", "needs exactly one of hs256_secret and jwks_url")
	case a.JwksURL != "":
		return a.validateJWKS()
	case len(a.Secret) < MinSecretBytes:
		return domain.NewInvalidError("auth.hs256_secret", "must be at least %d bytes", MinSecretBytes)
	}
	return nil
}

func (a Auth) validateJWKS() error {
	if err := domain.ValidateWebURL("auth.jwks_url", a.JwksURL); err != nil || a.Audience != "" {
		return err
	}
	if isMultiTenantProvider(a.JwksURL) {
		return domain.NewInvalidError("auth.audience", "is required: the keys at this jwks_url sign the tokens of all the provider's customers")
	}
	if a.Issuer == "" {
		return domain.NewInvalidError("auth.jwks_url", "requires auth.issuer or auth.audience")
	}
	return nil
}

// overlapsJWKS reports whether both settings use one key set, and neither audience nor issuer separates their tokens.
func (a Auth) overlapsJWKS(other Auth) bool {
	areDistinct := func(x, y string) bool { return x != "" && y != "" && x != y }
	return a.JwksURL != "" && a.JwksURL == other.JwksURL &&
		(a.Audience == other.Audience || !areDistinct(a.Audience, other.Audience) && !areDistinct(a.Issuer, other.Issuer))
}

// multiTenantDomains belong to the providers that sign all their customers' tokens with one key set:
// Google and Firebase, Apple, and Microsoft. Only aud says which customer a token was issued for.
var multiTenantDomains = []string{
	"googleapis.com", "google.com", "apple.com",
	"microsoftonline.com", "microsoftonline.us", "microsoftonline.cn", "microsoft.com", "ciamlogin.com",
	"login.live.com", "login.windows.net", "sts.windows.net", "login.chinacloudapi.cn", "sts.chinacloudapi.cn",
}

// isMultiTenantProvider takes a URL, or a bare host name as in Google's iss claim.
func isMultiTenantProvider(address string) bool {
	host := address
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		host = parsed.Hostname()
	}
	host = "." + strings.TrimSuffix(strings.ToLower(host), ".")
	return slices.ContainsFunc(multiTenantDomains, func(name string) bool { return strings.HasSuffix(host, "."+name) })
}

// Identity is the claims of a verified token.
type Identity struct {
	Subject     string
	Issuer      string
	Audiences   []string
	AppCode     *string // the app_code claim, if there is one
	IsAnonymous bool
}

// AcceptsAnyAudience reports whether the app trusts a provider's keys without checking aud.
func (a Auth) AcceptsAnyAudience() bool { return a.JwksURL != "" && a.Audience == "" }

// AuthorizeIdentity returns the user that a verified token identifies in this app. allApps is read only if the
// app AcceptsAnyAudience.
func (a App) AuthorizeIdentity(identity Identity, allApps []App) (domain.UserID, error) {
	user := domain.UserID(identity.Subject)
	isTokenAudience := func(other App) bool {
		return other.Code != a.Code && other.JwksURL == a.JwksURL && slices.Contains(identity.Audiences, other.Audience) &&
			(other.Issuer == "" || other.Issuer == identity.Issuer)
	}
	switch {
	case a.AcceptsAnyAudience() && (isMultiTenantProvider(a.JwksURL) || isMultiTenantProvider(identity.Issuer)):
		return "", domain.ErrUnauthenticated.WithMessagef("the app must set auth.audience: this provider's keys sign the tokens of all its customers")
	case a.AcceptsAnyAudience() && slices.ContainsFunc(allApps, isTokenAudience):
		return "", domain.ErrUnauthenticated.WithMessagef("the token's aud is the auth.audience of another app")
	case user.Validate("sub") != nil:
		return "", domain.ErrUnauthenticated.WithMessagef("the token's sub must be %s", domain.IDRule)
	case identity.AppCode != nil && *identity.AppCode != string(a.Code):
		return "", domain.ErrUnauthenticated.WithMessagef("the token's app_code is not the app in X-App-Code")
	case identity.IsAnonymous && !a.AllowAnonymous:
		return "", domain.ErrForbidden.WithMessagef("this app does not allow anonymous users")
	}
	return user, nil
}
