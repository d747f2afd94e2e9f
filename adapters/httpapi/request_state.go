package httpapi

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"runtime/debug"
	"strings"
	"time"
	"unicode/utf8"
	"uuid"

	"github.com/gin-gonic/gin"
	"github.com/sirupsen/logrus"

	"perkwallet/domain"
)

// maxLoggedMethodBytes truncates an arbitrary HTTP method, which can be as long as the headers.
const maxLoggedMethodBytes = 16

var requestIDPattern = regexp.MustCompile(`^[\w.:=+/@-]{1,128}$`)

// requestState is the state of one request. It is also the request's context.Context.
type requestState struct {
	context.Context
	gin       *gin.Context
	capacity  capacity
	caller    domain.RequestContext
	requestID string
	startedAt time.Time
	err       *domain.Error
}

type requestStateKey struct{}

func (state *requestState) Value(key any) any {
	if key == (requestStateKey{}) {
		return state
	}
	return state.Context.Value(key)
}

func getRequestState(ctx context.Context) *requestState {
	return ctx.Value(requestStateKey{}).(*requestState)
}

// trackRequest is the outermost middleware: it assigns the request id, recovers from panics, and records the
// metrics and the log line.
func (a *API) trackRequest(c *gin.Context) {
	state := &requestState{Context: c.Request.Context(), gin: c, capacity: a.capacity, startedAt: time.Now(), requestID: resolveRequestID(c.Request.Header.Get(requestIDHeader))}
	c.Request = c.Request.WithContext(state)
	c.Writer.Header()[requestIDHeader] = []string{state.requestID}
	defer func() {
		if value := recover(); value != nil {
			state.writeError(fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
		}
		duration := time.Since(state.startedAt)
		a.observeRequest(state, duration)
		a.logRequest(state, duration)
	}()
	if err := checkURL(c.Request.URL); err != nil {
		state.writeError(err)
		return
	}
	c.Next()
}

// resolveRequestID returns the caller's id if it matches requestIDPattern, and otherwise generates one.
func resolveRequestID(header string) string {
	if !requestIDPattern.MatchString(header) {
		return uuid.New().String()
	}
	return header
}

// checkURL rejects NUL and invalid UTF-8, and an encoded slash in the path, which would be routed as a separator.
func checkURL(u *url.URL) error {
	if !isStorableText(u.Path) || strings.Contains(strings.ToUpper(u.RawPath), "%2F") {
		return domain.NewInvalidError("path", "must be UTF-8, with no NUL and no encoded /")
	}
	if u.RawQuery == "" {
		return nil
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return domain.NewInvalidError("query", "is not URL-encoded")
	}
	for name, values := range query {
		if !isStorableText(name + strings.Join(values, "")) {
			return domain.NewInvalidError("query", "%.64q must be UTF-8, with no NUL", name)
		}
	}
	return nil
}

func isStorableText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsRune(text, 0)
}

// logRequest logs the route's pattern and not the URL, whose query may hold a user's text.
func (a *API) logRequest(state *requestState, duration time.Duration) {
	status := state.gin.Writer.Status()
	method := state.gin.Request.Method
	fields := logrus.Fields{
		"request_id": state.requestID, "method": method[:min(len(method), maxLoggedMethodBytes)], "route": state.gin.FullPath(), "status": status,
		"duration_us": duration.Microseconds(), "app": string(state.caller.App), "user": string(state.caller.User),
	}
	level := logrus.InfoLevel
	if state.err != nil {
		fields["code"] = state.err.Code
	}
	if state.err != nil && status >= http.StatusInternalServerError {
		level, fields["error"] = logrus.ErrorLevel, state.err.Error()
	}
	(&logrus.Entry{Logger: a.log, Data: fields}).Log(level, "request")
}
