// Package console is the operators' web interface: server-rendered pages from embedded templates.
//
// It has no business logic and no state. A page calls the same use cases as the API, with the same
// permissions, and a form is converted to the API's JSON and checked by the API's validator. Every
// request is authenticated from the session token in its cookie and names its app in its path, so
// browser tabs on different apps are independent.
package console

import (
	"context"
	"embed"
	"net/http"
	"net/url"

	"perkwallet/application"
	"perkwallet/domain"
)

// Prefix is where the console is mounted.
const Prefix = "/console"

const (
	appsPath              = Prefix + "/apps"
	maxFormBytes          = 1 << 20
	contentSecurityPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

//go:embed static templates zh.json
var embeddedFiles embed.FS

// APIFunctions holds the HTTP API's functions that the console reuses.
type APIFunctions struct {
	// DecodeRequest decodes JSON into a request, with the validation of that request's route.
	DecodeRequest func(body []byte, target any) error
	// GetHTTPStatus maps an error to its HTTP status code.
	GetHTTPStatus func(error) int
}

// Console serves everything under Prefix.
type Console struct {
	services       application.Services
	api            APIFunctions
	mux            *http.ServeMux
	csrfProtection http.CrossOriginProtection
}

// newAppPages returns the pages of one app, in menu order. A page with a ParentName is not in the menu.
func newAppPages() []*page {
	return []*page{
		newOverviewPage(), newUsersPage(), newUserPage(), newBulkPage(),
		newProgramPage(), newLevelsPage(), newResourcesPage(), newGroupsPage(), newPricesPage(),
		newManagersPage(), newKeysPage(), newSinksPage(), newAuditPage(), newReconciliationPage(),
	}
}

// New registers the handler of every page.
func New(services application.Services, api APIFunctions) *Console {
	c := &Console{services: services, api: api, mux: http.NewServeMux()}
	c.registerHandler("GET "+Prefix+"/static/{file}", (*pageRequest).serveStatic)
	c.registerHandler("POST "+Prefix+"/sign-in", (*pageRequest).signIn)
	c.registerHandler("POST "+Prefix+"/sign-out", (*pageRequest).signOut)
	c.registerHandler(Prefix, (*pageRequest).redirectToHome)
	c.registerHandler(Prefix+"/{$}", (*pageRequest).redirectToHome)
	c.registerHandler(Prefix+"/", func(*pageRequest) error { return domain.ErrNotFound.WithMessagef("no such page") })
	c.registerHandler(appsPath, newAppsPage().serveRequest)
	c.registerHandler("GET "+appsPath+"/{app}/ledger.csv", (*pageRequest).exportLedger)
	menu := newAppPages()
	for _, p := range menu {
		c.registerHandler(appsPath+"/{app}/"+p.name, func(req *pageRequest) error {
			req.Menu = menu
			return p.serveRequest(req)
		})
	}
	return c
}

type pageRequestKey struct{}

func (c *Console) registerHandler(pattern string, serve func(*pageRequest) error) {
	c.mux.HandleFunc(pattern, func(_ http.ResponseWriter, r *http.Request) {
		req := r.Context().Value(pageRequestKey{}).(*pageRequest)
		req.httpRequest = r
		if err := serve(req); err != nil {
			req.renderError(err)
		}
	})
}

// Serve handles a request, and returns its caller and error for the access log.
func (c *Console) Serve(w http.ResponseWriter, r *http.Request, requestID string) (domain.RequestContext, error) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	req := &pageRequest{Context: r.Context(), console: c, services: &c.services, writer: w, httpRequest: r, query: r.URL.Query(), form: url.Values{}, keyNames: map[string]string{}, RequestID: requestID}
	req.selectLanguage()
	if c.csrfProtection.Check(r) != nil {
		req.renderError(domain.ErrForbidden.WithMessagef("the form was sent from another site"))
	} else {
		c.mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), pageRequestKey{}, req)))
	}
	return req.Caller, req.loggedErr
}

func (req *pageRequest) serveStatic() error {
	req.writer.Header().Set("Cache-Control", "max-age=300")
	http.ServeFileFS(req.writer, req.httpRequest, embeddedFiles, "static/"+req.httpRequest.PathValue("file")) //nolint:gosec // The files are embedded, and none is secret.
	return nil
}
