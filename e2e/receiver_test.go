package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const (
	sinksPath     = "/v1/admin/sinks"
	allowLoopback = "PERKWALLET_SINK_ALLOW_CIDRS=127.0.0.1/32"
	withJobs      = "PERKWALLET_JOBS=true"
)

// webhookReceiver is a webhook endpoint with its own sink. It verifies every signature.
type webhookReceiver struct {
	id, secret string

	mu             sync.Mutex
	handler        func(events []gjson.Result) int
	attemptIDs     []string // the Webhook-Id of each request
	acceptedEvents []gjson.Result
}

func (a tenant) newReceiver(fields body) *webhookReceiver {
	a.t.Helper()
	r := &webhookReceiver{}
	r.setResponseStatus(http.StatusOK)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { w.WriteHeader(r.handleRequest(a.t, request)) }))
	a.t.Cleanup(server.Close)
	fields["kind"], fields["url"] = "webhook", server.URL+"/hook?token="+secretPrefix
	r.mu.Lock()
	defer r.mu.Unlock()
	created := a.admin.post(sinksPath, fields).requireOK()
	r.id, r.secret = created.getString("sink_id"), created.getString("secret")
	return r
}

func (r *webhookReceiver) handleRequest(t *testing.T, request *http.Request) (status int) {
	text, err := io.ReadAll(request.Body)
	if err != nil {
		return http.StatusRequestTimeout
	}
	events := []gjson.Result{gjson.ParseBytes(text)}
	if items := events[0].Get("items"); items.Exists() {
		events = items.Array()
	}
	r.mu.Lock()
	handler := r.handler
	r.attemptIDs = append(r.attemptIDs, request.Header.Get("Webhook-Id"))
	verifier, err := standardwebhooks.NewWebhook(r.secret)
	r.mu.Unlock()
	if assert.NoError(t, err) {
		assert.NoError(t, verifier.Verify(text, request.Header))
	}
	if status = handler(events); status == http.StatusOK {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.acceptedEvents = append(r.acceptedEvents, events...)
	}
	return status
}

func (r *webhookReceiver) setHandler(handler func(events []gjson.Result) int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handler = handler
}

func (r *webhookReceiver) setResponseStatus(status int) {
	r.setHandler(func([]gjson.Result) int { return status })
}

func (r *webhookReceiver) listEvents() []gjson.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.acceptedEvents)
}

func (r *webhookReceiver) listAttemptIDs() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.attemptIDs)
}

// pluckField returns one field of each item, as text.
func pluckField(items []gjson.Result, path string) []string {
	found := []string{}
	for _, item := range items {
		found = append(found, item.Get(path).String())
	}
	return found
}

// getSink returns the sink's item of the sink list.
func (a tenant) getSink(id string) gjson.Result {
	return a.admin.get(sinksPath).getField(`items.#(sink_id=="` + id + `")`)
}

// waitUntil polls condition, and fails the test after one minute.
func waitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 10*time.Millisecond, description)
}

func (a tenant) waitForSinkCatchUp(id string) {
	a.t.Helper()
	waitUntil(a.t, "the sink catches up", func() bool { return a.getSink(id).Get("lag").Raw == "0" })
}
