package console

import (
	"cmp"
	"context"
	"net/http"

	"perkwallet/domain"
	"perkwallet/ports/paging"
)

// page declares one page. Its name is its last path segment, and the name of its template.
type page struct {
	name string
	// Title and Description form the page's heading. MenuGroup, if set, starts a section of the menu.
	Title, Description, MenuGroup string
	// ParentName is the menu entry to highlight for a page that is not in the menu.
	ParentName string
	// If set, permission overrides domain.AdminRead, and maxFormBytes overrides the package's default.
	permission   domain.Permission
	maxFormBytes int64
	loadData     func(*pageRequest) (any, error)
	actions      map[string]*action
}

// Name returns the page's name.
func (p *page) Name() string { return p.name }

// serveRequest renders the page, with the dialog of the action in the query parameter do. A POST runs that action.
func (p *page) serveRequest(req *pageRequest) error {
	req.Page = p
	if err := req.authenticateSession(); err != nil {
		return err
	}
	if p.permission != nil {
		if err := req.Caller.RequirePermission(p.permission); err != nil {
			return err
		}
	}
	if pageAction := p.actions[req.query.Get("do")]; pageAction != nil {
		if shouldRedirect, err := req.handleAction(pageAction); err != nil {
			return err
		} else if shouldRedirect {
			return req.redirectTo(req.BuildCurrentURL("done", req.query.Get("do"), "cursor", "", "replayed", formatCheckbox(req.isReplay)))
		}
	}
	data, err := p.loadData(req)
	if err != nil {
		return err
	}
	return req.renderTemplate(p.name, data)
}

// handleAction opens an action's dialog, or reviews or submits its form. shouldRedirect means that it succeeded with no ActionResult.
func (req *pageRequest) handleAction(pageAction *action) (shouldRedirect bool, err error) {
	if err := req.Caller.RequirePermission(domain.AdminWrite); err != nil {
		return false, err
	}
	isPost := req.httpRequest.Method == http.MethodPost
	if isPost {
		if err := req.readForm(cmp.Or(req.Page.maxFormBytes, maxFormBytes)); err != nil {
			return false, err
		}
	}
	if req.Dialog, err = pageAction.openDialog(req, isPost); err != nil {
		return false, err
	}
	switch {
	case !isPost || req.form.Has("edit"):
	case pageAction.previewChanges != nil && !req.form.Has("confirm"):
		req.Dialog.Changes, err = pageAction.previewChanges(req)
		req.Dialog.IsReviewing = err == nil
	default:
		err = req.submitForm(pageAction)
		shouldRedirect = err == nil && req.ActionResult == nil
	}
	if err != nil {
		req.setError(err)
	}
	if isEditConflict(err) {
		if err := req.mergeConflict(pageAction); err != nil {
			return false, err
		}
	}
	if req.ActionResult != nil || pageAction.isInline && !req.Dialog.IsReviewing {
		req.Dialog = nil
	}
	return shouldRedirect, nil
}

// GetSuccessMessage returns the message of the action in the query parameter done, or "".
func (req *pageRequest) GetSuccessMessage() string {
	if req.Page == nil || req.Page.actions[req.query.Get("done")] == nil {
		return ""
	}
	if req.query.Has("replayed") {
		return "This form was already submitted, so nothing was created again. A secret is shown only once: if you did not copy it, remove the item and create another."
	}
	return req.Page.actions[req.query.Get("done")].successMessage
}

// loadListPage calls list with the cursor in the query.
func (req *pageRequest) loadListPage[T any](caller domain.RequestContext, list func(context.Context, domain.RequestContext, paging.PageRequest) (paging.Page[T], error)) (paging.Page[T], error) {
	request, err := req.parsePagination()
	if err != nil {
		return paging.Page[T]{}, err
	}
	return list(req, caller, request)
}
