package httpapi

import (
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"perkwallet/domain"
)

// mountedWriteTimeout is long enough for a mounted page to reconcile or to export a ledger.
const mountedWriteTimeout = 15 * time.Minute

// Mount serves another adapter under prefix, with a request id and a log line like any route. serve returns the
// authenticated caller and the request's error, if any.
func (a *API) Mount(prefix string, serve func(w http.ResponseWriter, r *http.Request, requestID string) (domain.RequestContext, error)) {
	handler := func(c *gin.Context) {
		state := getRequestState(c.Request.Context())
		// The caller is not known yet, so all mounted pages together have one app's share.
		if !a.capacity.requests.tryAcquire(budgetOwner{}, 1) {
			state.writeError(errOverloaded)
			return
		}
		defer a.capacity.requests.release(budgetOwner{}, 1)
		state.extendWriteDeadline(mountedWriteTimeout)
		defer a.capacity.meterBody(state)()
		var err error
		if state.caller, err = serve(c.Writer, c.Request, state.requestID); err != nil {
			state.err = domain.AsError(err)
		}
	}
	a.engine.Any(prefix, handler)
	a.engine.Any(prefix+"/*page", handler)
}

// GetStatusCode returns the HTTP status of an error.
func GetStatusCode(err error) int { return statusByKind[domain.AsError(err).Kind] }

// NewDecoder returns a function that decodes JSON into a request struct, with the same validation as a route that
// takes that struct.
func NewDecoder() func(body []byte, target any) error {
	configureLibraries()
	registry := newRegistry()
	var registryMu sync.Mutex // The registry gains each type's schema at its first use.
	validate := func(value any, targetType reflect.Type) []error {
		registryMu.Lock()
		defer registryMu.Unlock()
		var result huma.ValidateResult
		huma.Validate(registry, registry.Schema(targetType, true, ""), huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, value, &result)
		return result.Errors
	}
	return func(body []byte, target any) error {
		var value any
		err := decodeBody(body, &value)
		if err == nil {
			if messages := validate(value, reflect.TypeOf(target)); len(messages) > 0 {
				return domain.ErrInvalid.WithMessagef("%s", formatValidationErrors(messages))
			}
			err = decodeBody(body, target)
		}
		if err != nil {
			return domain.ErrInvalid.WithMessagef("%s", err)
		}
		return nil
	}
}
