package e2e

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"
	"uuid"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// body is a JSON object. A string payload is sent verbatim instead.
type body = map[string]any

var (
	transport  = &http.Transport{MaxIdleConnsPerHost: 128}
	httpClient = &http.Client{Transport: transport, Timeout: 2 * time.Minute}
)

// client sends requests to one instance with one credential.
type client struct {
	t          *testing.T
	url        string
	credential string
	headers    map[string]string
}

func (c client) withHeader(header, value string) client {
	c.headers = maps.Clone(c.headers)
	if c.headers == nil {
		c.headers = map[string]string{}
	}
	c.headers[header] = value
	return c
}

func (c client) withApp(code string) client { return c.withHeader("X-App-Code", code) }

func (c client) get(path string) apiResponse    { return c.sendRequest(http.MethodGet, path, nil) }
func (c client) delete(path string) apiResponse { return c.sendRequest(http.MethodDelete, path, nil) }
func (c client) post(path string, payload any) apiResponse {
	return c.sendRequest(http.MethodPost, path, payload)
}
func (c client) put(path string, payload any) apiResponse {
	return c.sendRequest(http.MethodPut, path, payload)
}
func (c client) patch(path string, payload any) apiResponse {
	return c.sendRequest(http.MethodPatch, path, payload)
}

// sendRequest never fails the test, so any goroutine may call it. A transport error is returned as status 0.
func (c client) sendRequest(method, path string, payload any) apiResponse {
	return c.doWithContext(context.Background(), method, path, payload)
}

func (c client) doWithContext(ctx context.Context, method, path string, payload any) apiResponse {
	r := apiResponse{t: c.t, request: method + " " + path}
	text, isText := payload.(string)
	if !isText && payload != nil {
		text = encodeJSON(payload)
	}
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, strings.NewReader(text))
	if err != nil {
		panic(err)
	}
	if c.credential != "" {
		request.Header.Set("Authorization", "Bearer "+c.credential)
	}
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		r.text = err.Error()
		return r
	}
	defer func() { _ = response.Body.Close() }()
	if received, err := io.ReadAll(response.Body); err == nil {
		r.status, r.header, r.text = response.StatusCode, response.Header, string(received)
	}
	return r
}

// listAllPages returns the items of every page. path must have a query string.
func (c client) listAllPages(path string) (items []gjson.Result) {
	c.t.Helper()
	for cursor := ""; ; {
		page := c.get(path + "&cursor=" + cursor).requireOK()
		items = append(items, page.getField("items").Array()...)
		if cursor = page.getString("next_cursor"); cursor == "" {
			return items
		}
	}
}

func encodeJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func newID() string { return uuid.New().String() }

// apiResponse is an HTTP response. Its methods take gjson paths relative to the envelope's data.
type apiResponse struct {
	t       *testing.T
	request string
	status  int
	header  http.Header
	text    string
}

func (r apiResponse) getCode() string                   { return gjson.Get(r.text, "code").String() }
func (r apiResponse) getData() string                   { return gjson.Get(r.text, "data").Raw }
func (r apiResponse) getField(path string) gjson.Result { return gjson.Get(r.text, "data."+path) }
func (r apiResponse) getString(path string) string      { return r.getField(path).String() }
func (r apiResponse) getInt(path string) int64          { return r.getField(path).Int() }
func (r apiResponse) isReplayed() bool                  { return r.header.Get("Idempotent-Replayed") == "true" }

func (r apiResponse) requireOK() apiResponse {
	r.t.Helper()
	return r.requireStatus(http.StatusOK, "OK")
}

func (r apiResponse) requireStatus(status int, code string) apiResponse {
	r.t.Helper()
	require.Equal(r.t, []any{status, code}, []any{r.status, r.getCode()}, "%s: %.2000s", r.request, r.text)
	return r
}

// requireConflict requires status 409 with the error code.
func (r apiResponse) requireConflict(code string) apiResponse {
	r.t.Helper()
	return r.requireStatus(http.StatusConflict, code)
}

// requireInvalidArgument requires status 400 with a message that contains field.
func (r apiResponse) requireInvalidArgument(field string) apiResponse {
	r.t.Helper()
	r.requireStatus(http.StatusBadRequest, "INVALID_ARGUMENT")
	require.Contains(r.t, gjson.Get(r.text, "message").String(), field, r.request)
	return r
}

// requireFields requires status 200 and the expected value at each path. pairs alternate path and value.
func (r apiResponse) requireFields(pairs ...any) apiResponse {
	r.t.Helper()
	r.requireOK()
	for i := 0; i < len(pairs); i += 2 {
		found := r.getField(pairs[i].(string))
		require.True(r.t, found.Exists(), "%s: no %s in %.2000s", r.request, pairs[i], r.text)
		require.JSONEq(r.t, encodeJSON(pairs[i+1]), found.Raw, "%s: %s in %.2000s", r.request, pairs[i], r.text)
	}
	return r
}

// runConcurrently calls send from n goroutines, and returns the responses by index.
func runConcurrently(n int, send func(i int) apiResponse) []apiResponse {
	responses := make([]apiResponse, n)
	var waitGroup sync.WaitGroup
	for i := range responses {
		waitGroup.Go(func() { responses[i] = send(i) })
	}
	waitGroup.Wait()
	return responses
}

// countByCode counts responses by code.
func countByCode(responses []apiResponse) map[string]int {
	counts := map[string]int{}
	for _, r := range responses {
		counts[r.getCode()]++
	}
	return counts
}
