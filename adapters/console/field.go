package console

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"uuid"

	"perkwallet/domain"
)

// fieldKind selects a field's input control and JSON type.
type fieldKind string

const (
	kindText       fieldKind = ""
	kindSecret     fieldKind = "secret"
	kindInteger    fieldKind = "integer"
	kindDays       fieldKind = "days"      // becomes milliseconds
	kindTimestamp  fieldKind = "timestamp" // UTC; becomes epoch milliseconds
	kindCheckbox   fieldKind = "checkbox"
	kindObject     fieldKind = "object"
	kindStringList fieldKind = "string-list" // becomes an array of strings
)

const timestampLayout = "2006-01-02T15:04:05"

// field is one input of a form.
type field struct {
	// Name is the field's path in the request: auth.issuer, items.0.resource_id.
	Name, Label, Hint string
	Kind              fieldKind
	Value             string
	Options           []option
	// A field with no Label is hidden. An empty Value is omitted from the request, unless isClearable is set.
	Required, IsHalfWidth, isClearable bool
	// SecretPending means that a secret was entered and is not saved. A reply never contains a secret,
	// so the operator must enter it again or discard it.
	SecretPending bool
}

// readPostedValue replaces the field's default with its value in form.
func (f *field) readPostedValue(form url.Values) {
	f.Value = form.Get(f.Name)
	f.SecretPending = f.Kind == kindSecret && (f.Value != "" || form.Has(f.Name+".pending") && !form.Has(f.Name+".discard"))
}

// option is one choice of a select input. IsUserText means that Label is the app's data, and is not translated.
type option struct {
	Value, Label string
	IsUserText   bool
}

// newIdempotencyKeyField returns a hidden UUID, generated when the form is rendered, so a resubmission is a replay.
func newIdempotencyKeyField(name string) field { return field{Name: name, Value: uuid.New().String()} }

func formatDays(duration domain.Duration) string {
	return strconv.FormatFloat(float64(duration)/float64(domain.OneDay), 'f', -1, 64)
}

func formatCheckbox(isChecked bool) string {
	if isChecked {
		return "on"
	}
	return ""
}

// toJSONValue converts Value by Kind. An unparsable Value stays a string, so that the validator reports it.
func (f field) toJSONValue() any {
	switch f.Kind {
	case kindInteger:
		if number, err := strconv.ParseInt(f.Value, 10, 64); err == nil {
			return number
		}
	case kindDays:
		if count, err := strconv.ParseFloat(f.Value, 64); err == nil && math.Abs(count) < 1e9 {
			return int64(math.Round(count * float64(domain.OneDay)))
		}
	case kindTimestamp:
		// Browsers omit the seconds if they are zero.
		if timestamp, err := time.Parse(timestampLayout[:min(len(timestampLayout), max(len(f.Value), 16))], f.Value); err == nil {
			return timestamp.UnixMilli()
		}
	case kindCheckbox:
		return f.Value != ""
	case kindObject:
		if f.Value == "" {
			return struct{}{}
		} else if value := jsontext.Value(f.Value); value.IsValid() {
			return value
		}
	case kindStringList:
		return strings.Fields(strings.ReplaceAll(f.Value, ",", " "))
	}
	return f.Value
}

// decodeFields encodes fields as the API's JSON, and decodes that into target.
func (req *pageRequest) decodeFields(fields []field, target any) error {
	root := jsonNode{}
	for _, f := range fields {
		if f.Value = strings.TrimSpace(f.Value); f.Value != "" || f.isClearable || f.Kind == kindCheckbox {
			root.setPath(f.Name, f.toJSONValue())
		}
	}
	body, err := json.Marshal(root)
	if err != nil {
		return domain.NewInvalidError("form", "must be UTF-8")
	}
	return req.console.api.DecodeRequest(body, target)
}

// jsonNode is a JSON object, or an array if its keys are numbers.
type jsonNode map[string]any

func (n jsonNode) setPath(path string, value any) {
	key, rest, nested := strings.Cut(path, ".")
	if !nested {
		n[key] = value
		return
	}
	if n[key] == nil {
		n[key] = jsonNode{}
	}
	n[key].(jsonNode).setPath(rest, value)
}

func (n jsonNode) MarshalJSON() ([]byte, error) {
	items := map[int]any{}
	for key, value := range n {
		if i, err := strconv.Atoi(key); err == nil {
			items[i] = value
		}
	}
	if len(items) == 0 {
		return json.Marshal(map[string]any(n))
	}
	var array []any
	for _, i := range slices.Sorted(maps.Keys(items)) {
		array = append(array, items[i])
	}
	return json.Marshal(array)
}
