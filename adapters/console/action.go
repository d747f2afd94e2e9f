package console

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"strings"
	"uuid"

	"perkwallet/domain"
)

// action declares an operation that an operator can run from a page. The query parameter item identifies its target.
type action struct {
	// shortTitle replaces Title on a table row's button. successMessage is displayed after run succeeds.
	Title, shortTitle, Description, successMessage string
	IsDestructive                                  bool
	// isInline means that the page renders the form itself, and a dialog opens only for the review.
	isInline bool
	// createsItem means that run creates an item in one plain transaction and has no command id. See submitForm.
	createsItem bool
	loadFields  func(*pageRequest) ([]field, error)
	// loadStoredFields returns the stored values that the action overwrites or deletes. It defaults to loadFields.
	loadStoredFields func(*pageRequest) ([]field, error)
	// previewChanges, if set, returns the diff that the operator must confirm before run.
	previewChanges func(*pageRequest) ([]change, error)
	run            func(*pageRequest) error
}

// dialog is the current state of an action's form.
type dialog struct {
	*action
	URL         string
	Fields      []field
	IsReviewing bool
	Changes     []change
	// PostedValues is posted again, as hidden inputs, when a review is confirmed.
	PostedValues url.Values
	// Baseline and FormID are set when the form is first rendered, and are posted back unchanged.
	Baseline, FormID string
}

// openDialog returns the form with its default or posted values. A resubmitted form therefore
// keeps its command id and its config_version.
func (a *action) openDialog(req *pageRequest, isPost bool) (d *dialog, err error) {
	d = &dialog{action: a, URL: req.BuildCurrentURL("do", req.query.Get("do"), "item", req.getItemParam()), PostedValues: req.form}
	if a.loadFields != nil {
		d.Fields, err = a.loadFields(req)
	}
	if !isPost {
		stored := d.Fields
		if err == nil && a.loadStoredFields != nil {
			stored, err = a.loadStoredFields(req)
		}
		d.Baseline, d.FormID = encodeBaseline(stored), uuid.New().String()
		return d, err
	}
	d.Baseline, d.FormID = req.form.Get(baselineInput), req.form.Get(formIDInput)
	for i := range d.Fields {
		d.Fields[i].readPostedValue(req.form)
	}
	return d, err
}

// formIDInput is the hidden input that identifies one rendering of a form.
const formIDInput = "form_id"

// submitForm runs pageAction on the posted form. If createsItem is set, it runs once for each FormID and set
// of values, so a reload creates nothing, and a resubmission with other values creates another item.
func (req *pageRequest) submitForm(pageAction *action) (err error) {
	values := url.Values{formIDInput: {req.Dialog.FormID}}
	for _, f := range req.Dialog.Fields {
		if f.SecretPending && strings.TrimSpace(f.Value) == "" {
			return domain.NewInvalidError(f.Name, "must be entered again, because the new secret was not saved")
		}
		values.Set(f.Name, f.Value)
	}
	if !pageAction.createsItem || req.Dialog.FormID == "" {
		return pageAction.run(req)
	}
	digest, requestContext := sha256.Sum256([]byte(values.Encode())), req.Context
	defer func() { req.Context = requestContext }()
	req.isReplay, err = req.services.ConsoleSessions.SubmitOnce(requestContext, req.Caller, domain.CommandID(hex.EncodeToString(digest[:])), func(ctx context.Context) error {
		req.Context = ctx
		return pageAction.run(req)
	})
	return err
}

func (req *pageRequest) getItemParam() string { return req.query.Get("item") }

func (req *pageRequest) parseItemID() (uuid.UUID, error) {
	id, err := uuid.Parse(req.getItemParam())
	if err != nil {
		return id, domain.NewInvalidError("item", "must be a UUID")
	}
	return id, nil
}

// newStaticFieldLoader returns a loadFields function that copies fields and reads no stored data.
func newStaticFieldLoader(fields ...field) func(*pageRequest) ([]field, error) {
	return func(*pageRequest) ([]field, error) { return append([]field(nil), fields...), nil }
}

// decodeForm decodes and validates the dialog's form as the API's request type R.
func (req *pageRequest) decodeForm[R any]() (r R, err error) {
	err = req.decodeFields(req.Dialog.Fields, &r)
	return r, err
}

// executeWithForm calls useCase with the decoded form.
func (req *pageRequest) executeWithForm[R, O any](caller domain.RequestContext, useCase func(context.Context, domain.RequestContext, R) (O, error)) error {
	r, err := req.decodeForm[R]()
	if err == nil {
		_, err = useCase(req, caller, r)
	}
	return err
}

// executeWithItemID calls useCase with the UUID in the query parameter item.
func (req *pageRequest) executeWithItemID[O any](caller domain.RequestContext, useCase func(context.Context, domain.RequestContext, uuid.UUID) (O, error)) error {
	id, err := req.parseItemID()
	if err == nil {
		_, err = useCase(req, caller, id)
	}
	return err
}

// button opens an action's dialog.
type button struct {
	URL, Label    string
	IsDestructive bool
}

// BuildButton returns the button of the named action, or nil if the caller has no write permission.
func (req *pageRequest) BuildButton(name string, item ...any) *button {
	if !req.CanWrite() {
		return nil
	}
	pageAction := req.Page.actions[name]
	return &button{URL: req.BuildCurrentURL("do", name, "item", formatText(item...)), Label: cmp.Or(pageAction.shortTitle, pageAction.Title), IsDestructive: pageAction.IsDestructive}
}

// HasReview reports whether submitting the form opens a review step.
func (a *action) HasReview() bool { return a.previewChanges != nil }
