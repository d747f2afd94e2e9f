package e2e

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"perkwallet/e2e/testenv"
)

const (
	modelPricesPath = "/v1/admin/model-prices"
	mePath          = "/api/v1/users/me"
	holdTTL         = hour / 6
)

// newChatApp creates an app with one model, m, that costs 2 points per message, 1 per 1,000
// input tokens and 3 per 1,000 output tokens.
func (s *instance) newChatApp(code string, welcome int64) tenant {
	s.t.Helper()
	a := s.newApp(code, body{"welcome_points": welcome})
	a.admin.put(modelPricesPath, body{"models": []body{newModelPrice("m", 2, 1000, 3000)}}).requireOK()
	return a
}

func newModelPrice(code string, perMessage, in, out int64) body {
	return body{"model_code": code, "points_per_message": perMessage, "input_points_per_mtok": in, "output_points_per_mtok": out}
}

// runChatTest runs test on each store, with the clock stopped at epoch and alice, who has 100 points, in a session.
func runChatTest(t *testing.T, test func(t *testing.T, app tenant, alice chatUser)) {
	t.Helper()
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newChatApp("eryao", 100)
		test(t, app, app.newChatUser("alice"))
	})
}

// chatUser is a user in one of their sessions.
type chatUser struct {
	user
	sessionID string
	// clientPath and backendPath are the session's paths in the user API and the backend API.
	clientPath, backendPath string
}

func (a tenant) newChatUser(id string) chatUser {
	a.t.Helper()
	u := a.newUser(id)
	session := u.post("/api/v1/sessions", body{}).requireOK().getString("id")
	return chatUser{user: u, sessionID: session, clientPath: "/api/v1/sessions/" + session, backendPath: u.path + "/sessions/" + session}
}

// withInstance returns the same user and session, with backend requests sent to s.
func (c chatUser) withInstance(s *instance) chatUser {
	c.app = c.app.withInstance(s)
	return c
}

// mergeFields returns a copy of defaults, overridden by fields.
func mergeFields(defaults, fields body) body {
	merged := maps.Clone(defaults)
	maps.Copy(merged, fields)
	return merged
}

// withEventID adds a new event_id, unless fields has one.
func withEventID(fields body) body { return mergeFields(body{"event_id": newID()}, fields) }

func (c chatUser) postUserMessage(content string) apiResponse {
	return c.post(c.clientPath+"/messages", withEventID(body{"content": content}))
}

// postAssistantMessage posts a message as the backend. The default model is m, which costs 2 points.
func (c chatUser) postAssistantMessage(fields body) apiResponse {
	return c.app.backend.post(c.backendPath+"/messages", withEventID(mergeFields(body{"role": "assistant", "content": "hello", "model_code": "m"}, fields)))
}

func (u user) getPoints() apiResponse { return u.app.backend.get(u.path + "/points") }

func (u user) getPointLedger() apiResponse { return u.app.backend.get(u.path + "/points/ledger") }

// postPoints posts to the user's grants, refunds or holds.
func (u user) postPoints(kind string, fields body) apiResponse {
	return u.app.backend.post(u.path+"/points/"+kind, withEventID(fields))
}

func (u user) adjustPoints(fields body) apiResponse {
	return u.app.admin.post("/v1/admin/users/"+u.id+"/points/adjustments", withEventID(mergeFields(body{"ticket_id": "T-1"}, fields)))
}

// placeHold freezes an amount, and returns the hold's id.
func (u user) placeHold(amount int64) string {
	u.t.Helper()
	return u.postPoints("holds", body{"amount": amount}).requireOK().getString("hold.hold_id")
}

func (u user) getHoldPath(id string) string { return u.path + "/points/holds/" + id }

func (u user) getHold(id string) apiResponse { return u.app.backend.get(u.getHoldPath(id)) }

func newExpectedCharge(points, shortfall int64, unpriced bool) body {
	return body{"points": points, "shortfall": shortfall, "unpriced": unpriced}
}

// requireReplayOf requires a replayed response whose data is byte-identical to first's.
func (r apiResponse) requireReplayOf(first apiResponse) {
	r.t.Helper()
	r.requireOK()
	require.Equal(r.t, first.getData(), r.getData())
	assert.True(r.t, r.isReplayed())
}

// collectField returns the value at path of each item, or nil for no items.
func collectField(items []gjson.Result, path string) (values []string) {
	for _, item := range items {
		values = append(values, item.Get(path).String())
	}
	return values
}
