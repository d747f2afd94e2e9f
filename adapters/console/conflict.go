package console

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"reflect"
	"strings"

	"perkwallet/domain"
	"perkwallet/domain/vip"
)

// baselineInput is the hidden input that holds a form's baseline.
const baselineInput = "baseline"

var errEditConflict = vip.ErrVersionConflict.WithMessagef("the stored values differ from the form's baseline")

// baseline is the stored values that a form was rendered from, by field name. Empty values are omitted.
type baseline map[string]string

// conflict is the changes that another request saved between a form's rendering and its submission.
type conflict struct{ Changes []change }

func encodeBaseline(stored []field) string {
	values := baseline{}
	for _, f := range stored {
		if f.Label != "" && f.Value != "" {
			values[f.Name] = f.Value
		}
	}
	return string(domain.EncodeJSON(values))
}

// parseBaseline reports false if the posted form has no valid baseline.
func (req *pageRequest) parseBaseline() (values baseline, found bool) {
	err := domain.JSON(req.form.Get(baselineInput)).Decode(&values)
	return values, err == nil
}

// digestSecret returns the stored Value of a secret field: 32 bits, which detect a replacement and do not reveal the secret.
func digestSecret(value string) string {
	if value == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:4])
}

// hasValue reports whether value produces the same request as f.Value.
func (f field) hasValue(value string) bool {
	other := f
	f.Value, other.Value = strings.TrimSpace(f.Value), strings.TrimSpace(value)
	return reflect.DeepEqual(f.toJSONValue(), other.toJSONValue())
}

// buildPrecondition returns the check that a use case runs on the stored T under the app's lock. It
// fails if a stored value differs from both the baseline and the posted value, so a resubmission passes.
func (req *pageRequest) buildPrecondition[T any](toFields func(T) []field) func(T) error {
	original, found := req.parseBaseline()
	return func(stored T) error {
		for _, f := range toFields(stored) {
			posted := req.form.Get(f.Name)
			if f.Kind == kindSecret {
				posted = digestSecret(strings.TrimSpace(posted))
			}
			if found && !f.hasValue(original[f.Name]) && !f.hasValue(posted) {
				return errEditConflict
			}
		}
		return nil
	}
}

func isEditConflict(err error) bool {
	return errors.Is(err, vip.ErrVersionConflict) || errors.Is(err, vip.ErrMembershipChanged)
}

// mergeConflict is a three-way merge into the posted form: an edited field keeps the operator's value,
// and any other takes the stored one. The stored values become the baseline, so the form can be saved again.
func (req *pageRequest) mergeConflict(pageAction *action) error {
	original, found := req.parseBaseline()
	loadStored := pageAction.loadStoredFields
	if loadStored == nil {
		loadStored = pageAction.loadFields
	}
	if !found || loadStored == nil {
		return nil
	}
	stored, err := loadStored(req)
	if err != nil {
		return err
	}
	req.Conflict = &conflict{}
	for _, current := range stored {
		before := current
		before.Value = original[current.Name]
		if current.Label != "" && !before.hasValue(current.Value) {
			req.Conflict.Changes = append(req.Conflict.Changes, req.describeChange(before, current))
		}
		edited := current.Label != "" && !before.hasValue(req.form.Get(current.Name))
		removed := current.Required && current.Value == ""
		if !edited && !removed && current.Kind != kindSecret {
			req.setFormValue(current)
		}
	}
	req.form.Set(baselineInput, encodeBaseline(stored))
	req.Dialog, err = pageAction.openDialog(req, true)
	return err
}

// setFormValue stores f in the posted form as a browser would send it: a cleared checkbox is absent.
func (req *pageRequest) setFormValue(f field) {
	req.form.Set(f.Name, f.Value)
	if f.Kind == kindCheckbox && f.Value == "" {
		req.form.Del(f.Name)
	}
}

func (req *pageRequest) describeChange(before, after field) change {
	name := req.Language.translate(after.Label)
	if after.Kind == kindSecret {
		return change{Name: name, After: req.Language.translate("Changed")}
	}
	return change{Name: name, Before: req.FormatFieldValue(before), After: req.FormatFieldValue(after)}
}
