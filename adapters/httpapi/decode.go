package httpapi

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"perkwallet/domain"
)

const (
	// maxBodyDepth leaves room for a domain.Object inside any request.
	maxBodyDepth = 2 * domain.MaxObjectDepth
	// maxBodyTokens is above the 240,000 or so of a hundred levels with two hundred benefits each.
	maxBodyTokens = 400_000
	// maxValidationErrors and maxValidationErrorLength bound an error message, whatever the request holds.
	maxValidationErrors      = 5
	maxValidationErrorLength = 300
)

// configureLibraries sets gin's and huma's global configuration.
var configureLibraries = sync.OnceFunc(func() {
	gin.SetMode(gin.ReleaseMode)
	huma.ValidateStrictCasing = true
	huma.DefaultArrayNullable = false
	huma.NewErrorWithContext = newValidationErrorReply
})

var jsonFormat = huma.Format{
	Marshal:   func(w io.Writer, value any) error { return json.MarshalWrite(w, value, replyOptions) },
	Unmarshal: decodeBody,
}

var (
	bodyUnmarshalers = json.UnmarshalFromFunc(decodeBenefit)
	decodeOptions    = json.WithUnmarshalers(bodyUnmarshalers)
)

// decodeBody is called twice for a body: into an any for validation, and then into its struct. Duplicate keys and
// invalid UTF-8 are errors, so that all parsers interpret an accepted body identically.
func decodeBody(body []byte, target any) error {
	if _, isValidationPass := target.(*any); isValidationPass {
		if err := checkTokens(body); err != nil {
			return err
		}
		return translateDecodeError(json.Unmarshal(body, target))
	}
	err := json.Unmarshal(body, target, decodeOptions)
	if isIntegerError(err) {
		err = json.Unmarshal(body, target, decimalIntegerOptions)
	}
	return translateDecodeError(err)
}

// checkTokens rejects NUL, which PostgreSQL cannot store, nesting beyond maxBodyDepth, and more than maxBodyTokens
// tokens. A cheap pre-check skips the tokenization for most bodies.
func checkTokens(body []byte) error {
	if len(body) < maxBodyTokens && !bytes.Contains(body, []byte(`\u0000`)) && bytes.Count(body, []byte("["))+bytes.Count(body, []byte("{")) <= maxBodyDepth {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body))
	for count := 0; ; count++ {
		token, err := decoder.ReadToken()
		switch {
		case err != nil:
			return nil //nolint:nilerr // At the end, or at a syntax error that Unmarshal will report.
		case count > maxBodyTokens:
			return newFieldError("", fmt.Sprintf("must have at most %d keys and values", maxBodyTokens))
		case decoder.StackDepth() > maxBodyDepth:
			return newFieldError(decoder.StackPointer(), fmt.Sprintf("must nest at most %d deep", domain.MaxObjectDepth))
		case token.Kind() == '"' && strings.ContainsRune(token.String(), 0):
			return newFieldError(decoder.StackPointer(), "must not contain NUL")
		}
	}
}

// translateDecodeError rewrites a decoding error to name the JSON field instead of a Go type.
func translateDecodeError(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return newFieldError(syntax.JSONPointer, fmt.Sprintf("is not valid JSON at byte %d: %v", syntax.ByteOffset, syntax.Err))
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case semantic.Err != nil:
		return newFieldError(semantic.JSONPointer, semantic.Err.Error())
	}
	return newFieldError(semantic.JSONPointer, "has the wrong type")
}

func newFieldError(pointer jsontext.Pointer, message string) error {
	if pointer == "" {
		return errors.New(message)
	}
	field := strings.ReplaceAll(strings.ReplaceAll(string(pointer[1:]), "/", "."), "\x00", `\u0000`)
	return fmt.Errorf("%.100s: %s", field, message)
}

// validationErrorReply is the envelope of a request that failed huma's validation.
type validationErrorReply struct {
	envelope
	status int
}

func (r *validationErrorReply) Error() string { return r.Message }

func (r *validationErrorReply) GetStatus() int { return r.status }

// formatValidationErrors formats huma's validation errors. It omits the invalid values, which may be secrets.
func formatValidationErrors(details []error) string {
	var messages []string
	for _, err := range details[:min(len(details), maxValidationErrors)] {
		if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			messages = append(messages, fmt.Sprintf("%.*s", maxValidationErrorLength, strings.TrimPrefix(detail.Location, "body.")+": "+detail.Message))
		}
	}
	return strings.Join(messages, "; ")
}

// newValidationErrorReply replaces huma's error format.
func newValidationErrorReply(ctx huma.Context, status int, message string, details ...error) huma.StatusError {
	message = cmp.Or(formatValidationErrors(details), message)
	domainErr := domain.ErrInvalid.WithMessagef("%s", message)
	switch {
	case status == http.StatusRequestEntityTooLarge:
		domainErr = domain.ErrTooLarge.WithMessagef("%s", message)
	case len(details) > 0 && errors.Is(details[0], errOverloaded):
		domainErr = errOverloaded
	}
	reply := &validationErrorReply{}
	reply.status, reply.envelope = getRequestState(ctx.Context()).prepareErrorReply(domainErr)
	return reply
}
