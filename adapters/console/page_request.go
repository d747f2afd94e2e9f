package console

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"

	"perkwallet/application"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/ports/paging"
)

// pageRequest is the state and the context of one request. Templates read its exported fields and methods.
type pageRequest struct {
	context.Context
	console     *Console
	services    *application.Services
	writer      http.ResponseWriter
	httpRequest *http.Request
	query, form url.Values
	loggedErr   error
	keyNames    map[string]string
	// isReplay means that the posted form had already created its item.
	isReplay bool

	RequestID string
	Language  *language
	Caller    domain.RequestContext
	App       app.App
	Menu      []*page
	Page      *page
	// Data is the result of the page's loadData.
	Data any
	// ActionResult is an action's output, such as a new key. It appears only in this response.
	ActionResult   any
	Dialog         *dialog
	DisplayedError *domain.Error
	// Conflict is set if DisplayedError is an edit conflict, and the form has been merged with the stored values.
	Conflict *conflict
}

// readForm parses a URL-encoded or multipart body of up to limit bytes, in memory.
func (req *pageRequest) readForm(limit int64) error {
	req.httpRequest.Body = http.MaxBytesReader(req.writer, req.httpRequest.Body, limit)
	err := req.httpRequest.ParseForm()
	if err == nil {
		err = req.httpRequest.ParseMultipartForm(limit) //nolint:gosec // The body is bounded above.
	}
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		return domain.ErrTooLarge.WithMessagef("the form must be at most %d bytes", limit)
	}
	if errors.Is(err, domain.ErrUnavailable) {
		return err
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return domain.NewInvalidError("form", "is not valid URL-encoded or multipart data")
	}
	req.form = req.httpRequest.PostForm
	return nil
}

// parsePagination returns the page request for the query parameter cursor.
func (req *pageRequest) parsePagination() (paging.PageRequest, error) {
	const pageSize = 25
	return paging.NewPageRequest(pageSize, req.query.Get("cursor"))
}

// setError records err for the access log and the error banner.
func (req *pageRequest) setError(err error) {
	req.loggedErr, req.DisplayedError = err, domain.AsError(err)
}

// renderError renders the error page, or the sign-in page if err is ErrUnauthenticated.
func (req *pageRequest) renderError(err error) {
	req.setError(err)
	req.Dialog = nil
	name, data := "error", ""
	if errors.Is(err, domain.ErrUnauthenticated) {
		name, data = "sign_in", req.BuildCurrentURL()
		if req.getCookie(sessionCookie) == "" {
			req.DisplayedError = nil
		}
	}
	if err := req.renderTemplate(name, data); err != nil {
		req.loggedErr = err
		http.Error(req.writer, domain.ErrInternal.Message, http.StatusInternalServerError)
	}
}

// renderTemplate buffers the output, so that a template error does not send a partial page.
func (req *pageRequest) renderTemplate(name string, data any) error {
	req.Data = data
	var html bytes.Buffer
	if err := req.Language.templates[name].Execute(&html, req); err != nil {
		return err
	}
	req.writer.Header().Set("Content-Type", "text/html; charset=utf-8")
	if req.loggedErr != nil {
		req.writer.WriteHeader(req.console.api.GetHTTPStatus(req.loggedErr))
	}
	_, _ = html.WriteTo(req.writer) // A write error means that the client has disconnected.
	return nil
}

func (req *pageRequest) redirectTo(link string) error {
	http.Redirect(req.writer, req.httpRequest, link, http.StatusSeeOther) //nolint:gosec // link is built by this package, or checked by sanitizeRedirectURL.
	return nil
}

// IsRoot reports whether the caller is authenticated with the root key.
func (req *pageRequest) IsRoot() bool { return req.Caller.RequirePermission(domain.RootOnly) == nil }

// CanWrite reports whether the caller has the AdminWrite permission.
func (req *pageRequest) CanWrite() bool {
	return req.Caller.RequirePermission(domain.AdminWrite) == nil
}

// GetQueryParam returns a query parameter of the request.
func (req *pageRequest) GetQueryParam(name string) string { return req.query.Get(name) }

// BuildAppURL returns the URL of one of the app's pages. pairs alternates query parameter names and values.
func (req *pageRequest) BuildAppURL(name string, pairs ...any) string {
	return buildURL(appsPath+"/"+string(req.Caller.App)+"/"+name, url.Values{}, pairs)
}

// BuildCurrentURL returns this page's URL without its action parameters, and with the parameters in pairs replaced.
func (req *pageRequest) BuildCurrentURL(pairs ...any) string {
	query := url.Values{}
	for _, name := range []string{"id", "tab", "q", "cursor", "from", "days"} {
		query.Set(name, req.query.Get(name))
	}
	if req.Page == nil && req.httpRequest.Method != http.MethodGet {
		return buildURL(Prefix, query, pairs)
	}
	return buildURL(req.httpRequest.URL.EscapedPath(), query, pairs)
}

func buildURL(path string, query url.Values, pairs []any) string {
	for i := 0; i < len(pairs); i += 2 {
		query.Set(formatText(pairs[i]), formatText(pairs[i+1]))
	}
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// pagination is the links to a list's first and next pages.
type pagination struct{ FirstURL, NextURL string }

// BuildPagination returns the links for a page whose next cursor is next.
func (req *pageRequest) BuildPagination(next string) (links pagination) {
	if req.query.Get("cursor") != "" {
		links.FirstURL = req.BuildCurrentURL("cursor", "")
	}
	if next != "" {
		links.NextURL = req.BuildCurrentURL("cursor", next)
	}
	return links
}
