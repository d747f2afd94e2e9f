package httpapi

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"

	"perkwallet/domain"
)

// Header names, as net/http spells them.
const (
	requestIDHeader = "X-Request-Id"
	appCodeHeader   = "X-App-Code"
	replayedHeader  = "Idempotent-Replayed"
)

// envelope is every reply.
type envelope struct {
	Code      string `json:"code"`
	Message   string `json:"message"`
	RequestID string `json:"request_id"`
	Data      any    `json:"data"`
}

var statusByKind = map[domain.ErrorKind]int{
	domain.KindInternal:        http.StatusInternalServerError,
	domain.KindInvalid:         http.StatusBadRequest,
	domain.KindUnauthenticated: http.StatusUnauthorized,
	domain.KindForbidden:       http.StatusForbidden,
	domain.KindNotFound:        http.StatusNotFound,
	domain.KindConflict:        http.StatusConflict,
	domain.KindTooLarge:        http.StatusRequestEntityTooLarge,
	domain.KindRateLimited:     http.StatusTooManyRequests,
	domain.KindUnavailable:     http.StatusServiceUnavailable,
}

// writeResult replies with a use case's data, or with err if that is not nil.
func (state *requestState) writeResult(data any, err error) {
	if err != nil {
		state.writeError(err)
		return
	}
	if idempotent, ok := data.(interface{ Replayed() bool }); ok && idempotent.Replayed() {
		state.gin.Header(replayedHeader, "true")
	}
	state.writeEnvelope(http.StatusOK, envelope{Code: "OK", Message: "ok", RequestID: state.requestID, Data: data})
}

// writeError replies with an error, and runs no further handler.
func (state *requestState) writeError(err error) {
	state.gin.Abort()
	state.writeEnvelope(state.prepareErrorReply(err))
}

// prepareErrorReply records err for the log, sets its response headers, and returns its status and envelope.
func (state *requestState) prepareErrorReply(err error) (int, envelope) {
	state.err = domain.AsError(err)
	if state.err.RetryAfter > 0 {
		state.gin.Header("Retry-After", strconv.Itoa(int(math.Ceil(state.err.RetryAfter.Seconds()))))
	}
	if state.err.Kind == domain.KindUnauthenticated {
		state.gin.Header("WWW-Authenticate", "Bearer")
	}
	return statusByKind[state.err.Kind], envelope{Code: state.err.Code, Message: state.err.Message, RequestID: state.requestID}
}

// maxPooledBufferBytes stops bufferPool from retaining the buffer of a large reply.
const maxPooledBufferBytes = 256 << 10

var (
	bufferPool      = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	jsonContentType = []string{"application/json"}
	noStore         = []string{"no-store"}
	noSniff         = []string{"nosniff"}
)

// writeEnvelope buffers the encoded reply, so that it has a Content-Length and takes one write.
func (state *requestState) writeEnvelope(status int, reply envelope) {
	buffer := bufferPool.Get().(*bytes.Buffer)
	buffer.Reset()
	if err := json.MarshalWrite(buffer, &reply, replyOptions); err != nil {
		state.writeError(err)
		return
	}
	release, err := state.capacity.meterReply(state, buffer.Len())
	if err != nil {
		state.writeError(err)
		return
	}
	defer release()
	if time.Since(state.startedAt) > time.Second {
		state.extendWriteDeadline(WriteTimeout)
	}
	header := state.gin.Writer.Header()
	header["Content-Type"], header["Cache-Control"], header["X-Content-Type-Options"] = jsonContentType, noStore, noSniff
	header["Content-Length"] = []string{strconv.Itoa(buffer.Len())}
	state.gin.Writer.WriteHeader(status)
	_, _ = state.gin.Writer.Write(buffer.Bytes()) // An error means that the client has disconnected.
	if buffer.Cap() <= maxPooledBufferBytes {
		bufferPool.Put(buffer)
	}
}

// WriteTimeout is the time allowed for writing a reply. The server measures it from the start of the request, so
// it is reset after a slow use case, such as a job run.
const WriteTimeout = time.Minute

func (state *requestState) extendWriteDeadline(limit time.Duration) {
	_ = http.NewResponseController(state.gin.Writer).SetWriteDeadline(time.Now().Add(limit))
}

// replyOptions skip the check for duplicate keys, which the service's own types cannot have, and allow invalid
// UTF-8, which an error message may quote.
var replyOptions = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.WithMarshalers(cachedMarshalers))
