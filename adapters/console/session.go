package console

import (
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"perkwallet/application/tenant"
	"perkwallet/domain"
)

const (
	// sessionCookie holds the token of a tenant.ConsoleSessions session.
	sessionCookie = "perkwallet_session"
	// maxSignInBytes limits the body of an unauthenticated request.
	maxSignInBytes = 4 << 10
)

func (req *pageRequest) setCookie(name, value string, ttl time.Duration) {
	http.SetCookie(req.writer, &http.Cookie{ //nolint:gosec // Over plain HTTP a browser would drop a Secure cookie.
		Name: name, Value: value, Path: Prefix, MaxAge: int(ttl.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: req.httpRequest.TLS != nil || strings.HasPrefix(req.httpRequest.Header.Get("Origin"), "https://"),
	})
}

func (req *pageRequest) getCookie(name string) string {
	cookie, err := req.httpRequest.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// authenticateSession sets Caller from the session cookie, scoped to the app in the path if there is one.
func (req *pageRequest) authenticateSession() error {
	caller, err := req.services.ConsoleSessions.AuthenticateToken(req, req.getCookie(sessionCookie))
	if err != nil {
		return err
	}
	req.Caller, req.Caller.RequestID = caller, req.RequestID
	if req.httpRequest.PathValue("app") == "" {
		return nil
	}
	caller, err = req.services.Authenticator.ResolveApp(req, req.Caller, domain.AppCode(req.httpRequest.PathValue("app")))
	if err != nil {
		return err
	}
	req.Caller = caller
	req.App, err = req.services.Apps.GetApp(req, caller.App)
	return err
}

func (req *pageRequest) signIn() error {
	if err := req.readForm(maxSignInBytes); err != nil {
		return err
	}
	key, next := strings.TrimSpace(req.form.Get("key")), sanitizeRedirectURL(req.form.Get("next"))
	token, err := req.services.ConsoleSessions.SignIn(req, key)
	if err != nil {
		req.setError(err)
		return req.renderTemplate("sign_in", next)
	}
	req.setCookie(sessionCookie, token, tenant.ConsoleSessionTTL)
	return req.redirectTo(next)
}

// sanitizeRedirectURL returns link if it is under appsPath, or else Prefix. It prevents an open redirect.
func sanitizeRedirectURL(link string) string {
	target, err := url.Parse(link)
	if err != nil || !strings.HasPrefix(path.Clean(target.Path), appsPath+"/") {
		return Prefix
	}
	return (&url.URL{Path: path.Clean(target.Path), RawQuery: target.RawQuery}).String()
}

func (req *pageRequest) signOut() error {
	if err := req.services.ConsoleSessions.SignOut(req, req.getCookie(sessionCookie)); err != nil {
		return err
	}
	req.setCookie(sessionCookie, "", -time.Second)
	return req.redirectTo(Prefix)
}

// HasUnsavedForm reports whether the request posted a page's form, so that the sign-in page can warn that it was not saved.
func (req *pageRequest) HasUnsavedForm() bool {
	return req.Page != nil && req.httpRequest.Method == http.MethodPost
}

func (req *pageRequest) redirectToHome() error {
	if err := req.authenticateSession(); err != nil {
		return err
	}
	if req.IsRoot() {
		return req.redirectTo(appsPath)
	}
	return req.redirectTo(req.BuildAppURL("overview"))
}
