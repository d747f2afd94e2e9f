package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"perkwallet/e2e/testenv"
)

const feedRoute = "GET /internal/v1/events"

// Each round requests every route four times, in random order, on a newly seeded app.
func TestGeneratedRequestsCauseNo500AndResponsesMatchOpenAPI(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) }))
		t.Cleanup(receiver.Close)
		s := startInstance(t, store, "PERKWALLET_SINK_ALLOW_CIDRS=127.0.0.1/32")
		g := &requestGenerator{openAPIDocument: s.loadOpenAPIDocument(), random: rand.New(rand.NewPCG(testenv.GetSeed(t), 0)), loopbackURL: receiver.URL}
		statuses, succeeded := map[int]int{}, map[string]bool{}
		for round := range testenv.SelectSize(2, 40) {
			app := g.seedApp(s, fmt.Sprint("app", round))
			routes := slices.Repeat(g.listRoutes(), 4)
			g.random.Shuffle(len(routes), func(i, j int) { routes[i], routes[j] = routes[j], routes[i] })
			if round%2 == 0 {
				slices.SortStableFunc(routes, func(a, b string) int { return rankDestructiveness(a) - rankDestructiveness(b) })
			}
			for _, route := range routes {
				r := g.sendGeneratedRequest(app, route)
				statuses[r.status]++
				succeeded[route] = succeeded[route] || r.status == http.StatusOK
			}
			require.NoError(t, g.validateResponse(feedRoute, app.backend.get("/internal/v1/events?limit=1000").requireOK()))
			s.root.withApp(app.code).get(reconciliationPath).requireFields("ok", true)
		}
		unreachedRoutes := slices.DeleteFunc(g.listRoutes(), func(route string) bool { return succeeded[route] })
		require.Less(t, len(unreachedRoutes), len(g.listRoutes())/4, "too few routes were reached: %v", unreachedRoutes)
		t.Logf("%d routes; by status: %v; never successful: %v", len(g.listRoutes()), statuses, unreachedRoutes)
	})
}

// rankDestructiveness ranks routes by how much seeded data they invalidate. Even rounds sort by it.
func rankDestructiveness(route string) int {
	method, _, _ := strings.Cut(route, " ")
	return slices.Index([]string{http.MethodPatch, http.MethodPut, http.MethodDelete}, method)
}

// seedApp creates an app in which alice has data of every kind, and adds the ids to knownValues.
func (g *requestGenerator) seedApp(s *instance, code string) tenant {
	s.setClock(epoch)
	app := s.newVipApp(code, tieredPreset)
	app.backend = s.root.withApp(code) // A generated request may revoke a key, but not this one.
	app.newFundedUser("bob", 0)
	alice := app.newFundedUser("alice", 100_000)
	app.admin.put("/v1/admin/managers/alice", nil).requireOK()
	app.admin.put(modelPricesPath, body{"models": []body{newModelPrice("m", 2, 1000, 3000)}}).requireOK()
	responses := []apiResponse{
		app.admin.post(sinksPath, body{"kind": "webhook", "url": g.loopbackURL}), alice.purchaseVip(9), alice.postPoints("grants", body{"amount": 1000}),
		alice.postPoints("holds", body{"amount": 10}), app.newChatUser("alice").postAssistantMessage(body{}),
		app.admin.post("/v1/admin/resources", body{"resource_type": "medal", "name": "medal"}),
		app.admin.post("/v1/admin/activity/vip-trial-card-grants", body{"command_id": "card", "user_id": "alice", "level": 9}),
	}
	app.runJob("daily-rebate")
	app.runJob("deliver-events")
	g.knownValues = map[string][]any{
		"user_id": {"alice", "alice", "alice", "bob"}, "app_code": {"other"}, "model_code": {"m"}, "cost": {"0.25", "999999.999999"},
		"name": {"daily-rebate", "expire-holds", "deliver-events"}, "hs256_secret": {secretPrefix + "other"},
		"from_ms": {epoch}, "to_ms": {epoch + day}, "seq": {4, 5, 6}, "level": {9}, "expires_at_ms": {epoch + day},
	}
	for _, r := range append(responses, alice.get(currentRebatePath)) {
		g.collectKnownValues(gjson.Parse(r.requireOK().getData()))
	}
	return app
}

// sendGeneratedRequest sends one generated request. Half of the requests contain no edge-case value.
func (g *requestGenerator) sendGeneratedRequest(app tenant, route string) apiResponse {
	g.invalidValueOneIn = pickRandom(g, 0, 0, 3, 8)
	method, _, _ := strings.Cut(route, " ")
	path, sent := g.generateRequest(route)
	caller := app.backend
	if strings.HasPrefix(path, "/api/") {
		caller = app.newUser("alice").client
	}
	r := caller.sendRequest(method, path, sent)
	failureMessage := fmt.Sprintf("%s=%d: %s %.300s %.1000v\n%.1000s", testenv.SeedVariable, testenv.GetSeed(app.t), method, path, sent, r.text)
	assert.True(app.t, r.status >= http.StatusOK && r.status < http.StatusInternalServerError && r.getCode() != "", failureMessage)
	if r.status != http.StatusOK {
		return r
	}
	assert.NoError(app.t, g.validateResponse(route, r), failureMessage)
	g.collectKnownValues(gjson.Parse(r.getData()))
	// Revert the effects that would make most of the round's remaining requests fail.
	switch route {
	case "PUT /v1/admin/test-clock":
		app.instance.setClock(epoch)
	case "DELETE /api/v1/users/me", "DELETE /internal/v1/users/{user_id}":
		app.backend.put("/internal/v1/users/alice", body{"restore": true}).requireOK()
	}
	return r
}
