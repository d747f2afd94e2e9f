package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// The audiences of routes.
const (
	userRoutes = iota
	backendReadRoutes
	backendWriteRoutes
	operatorReadRoutes
	operatorWriteRoutes
	rootRoutes
	publicRoutes
)

// authorized matches any response that is produced after authorization succeeds.
const authorized = 0

// expectedStatusesByCredential has the expected status for each audience, in the order above.
var expectedStatusesByCredential = map[string][7]int{
	"none":                                 {401, 401, 401, 401, 401, 401, authorized},
	"malformed":                            {401, 401, 401, 401, 401, 401, authorized},
	"revoked":                              {401, 401, 401, 401, 401, 401, authorized},
	"user token":                           {authorized, 401, 401, 401, 401, 401, authorized},
	"another app's token":                  {401, 401, 401, 401, 401, 401, authorized},
	"viewer":                               {401, authorized, 403, authorized, 403, 403, authorized},
	"service":                              {401, authorized, authorized, 403, 403, 403, authorized},
	"admin":                                {401, authorized, authorized, authorized, authorized, 403, authorized},
	"another app's admin, with X-App-Code": {401, 403, 403, 403, 403, 403, authorized},
	"another app's admin, no X-App-Code":   {401, authorized, authorized, authorized, authorized, 403, authorized},
	"root":                                 {401, authorized, authorized, authorized, authorized, authorized, authorized},
}

// routesByAudience lists every route. It is written from the API's contract, independently of the authorization code.
var routesByAudience = map[int]string{
	userRoutes: `
		GET,PATCH,DELETE /api/v1/users/me
		GET /api/v1/users/me/resources
		POST /api/v1/users/me/resources/{entitlement_id}/equip
		DELETE /api/v1/users/me/resources/equipped/{resource_type}
		GET /api/v1/users/me/system-messages
		GET /api/v1/vip/me
		GET /api/v1/vip/packages
		POST /api/v1/vip/purchase
		GET /api/v1/vip/orders
		GET,PATCH /api/v1/vip/settings
		POST /api/v1/vip/online-notice
		POST /api/v1/vip/trial-cards/{entitlement_id}/equip
		DELETE /api/v1/vip/trial-cards/equipped
		GET /api/v1/vip/coin-rebates/current
		POST /api/v1/vip/coin-rebates/statuses
		POST /api/v1/vip/coin-rebates/{rebate_id}/claim
		POST /api/v1/manager-center/vip-grants
		GET /api/v1/wallet/coins
		GET /api/v1/wallet/coins/entries
		GET /api/v1/points/me
		GET /api/v1/points/ledger
		GET /api/v1/model-prices
		GET,POST /api/v1/sessions
		GET,PATCH,DELETE /api/v1/sessions/{id}
		GET,POST /api/v1/sessions/{id}/messages
		DELETE /api/v1/sessions/{id}/messages/{message_id}`,
	backendReadRoutes: `
		GET /internal/v1/events
		GET /internal/v1/model-prices
		GET /internal/v1/users/{user_id}
		GET /internal/v1/users/{user_id}/vip
		GET /internal/v1/users/{user_id}/vip/benefits/{benefit_code}
		GET /internal/v1/users/{user_id}/vip/orders
		GET /internal/v1/users/{user_id}/vip/history
		GET /internal/v1/users/{user_id}/vip/coin-rebates
		GET /internal/v1/users/{user_id}/resources
		GET /internal/v1/users/{user_id}/coins
		GET /internal/v1/users/{user_id}/coins/entries
		GET /internal/v1/users/{user_id}/points
		GET /internal/v1/users/{user_id}/points/ledger
		GET /internal/v1/users/{user_id}/points/holds/{hold_id}
		GET /internal/v1/users/{user_id}/sessions
		GET /internal/v1/users/{user_id}/sessions/{id}
		GET /internal/v1/users/{user_id}/sessions/{id}/messages`,
	backendWriteRoutes: `
		POST /internal/v1/vip/states
		POST /internal/v1/rooms/{room_id}/authorize
		POST /internal/v1/rooms/{room_id}/joins
		PUT,DELETE /internal/v1/users/{user_id}
		POST /internal/v1/users/{user_id}/coins/credits
		POST /internal/v1/users/{user_id}/coins/debits
		POST /internal/v1/users/{user_id}/points/grants
		POST /internal/v1/users/{user_id}/points/refunds
		POST /internal/v1/users/{user_id}/points/holds
		DELETE /internal/v1/users/{user_id}/points/holds/{hold_id}
		POST /internal/v1/users/{user_id}/sessions
		PATCH,DELETE /internal/v1/users/{user_id}/sessions/{id}
		POST /internal/v1/users/{user_id}/sessions/{id}/messages
		DELETE /internal/v1/users/{user_id}/sessions/{id}/messages/{message_id}`,
	operatorReadRoutes: `
		GET /v1/admin/keys
		GET /v1/admin/activity/vip-program
		GET /v1/admin/activity/vip-levels
		GET /v1/admin/resources
		GET /v1/admin/resource-groups
		GET /v1/admin/model-prices
		GET /v1/admin/managers
		GET /v1/admin/sinks
		GET /v1/admin/sinks/{sink_id}/parked-events
		GET /v1/admin/reconciliation
		GET /v1/admin/audit-log
		GET /v1/admin/users
		GET /v1/admin/costs`,
	operatorWriteRoutes: `
		POST /v1/admin/keys
		DELETE /v1/admin/keys/{key_id}
		PUT /v1/admin/activity/vip-program
		PUT /v1/admin/activity/vip-levels
		POST /v1/admin/activity/vip-grants
		POST /v1/admin/activity/vip-trial-card-grants
		POST /v1/admin/resources
		PATCH /v1/admin/resources/{resource_id}
		POST /v1/admin/resource-groups
		PUT /v1/admin/model-prices
		PUT,DELETE /v1/admin/managers/{user_id}
		POST /v1/admin/sinks
		DELETE /v1/admin/sinks/{sink_id}
		POST /v1/admin/sinks/{sink_id}/pause
		POST /v1/admin/sinks/{sink_id}/resume
		DELETE /v1/admin/sinks/{sink_id}/parked-events
		DELETE /v1/admin/sinks/{sink_id}/parked-events/{seq}
		POST /v1/admin/sinks/{sink_id}/parked-events/resend
		POST /v1/admin/sinks/{sink_id}/parked-events/{seq}/resend
		POST /v1/admin/jobs/{name}/run
		POST /v1/admin/bulk/{batch_id}
		POST /v1/admin/users/{user_id}/coins/adjustments
		POST /v1/admin/users/{user_id}/points/adjustments
		POST /v1/admin/users/{user_id}/vip/adjustments
		POST /v1/admin/users/{user_id}/vip/orders/{order_id}/refund
		POST /v1/admin/users/{user_id}/resources
		DELETE /v1/admin/users/{user_id}/resources/{entitlement_id}`,
	rootRoutes: `
		GET /v1/admin/apps
		GET,PUT /v1/admin/apps/{app_code}
		PUT /v1/admin/test-clock`,
	publicRoutes: `
		GET /healthz
		GET /readyz`,
}

func indexAudienceByRoute() map[string]int {
	byRoute := map[string]int{}
	for audience, lines := range routesByAudience {
		for pair := range slices.Chunk(strings.Fields(lines), 2) {
			for method := range strings.SplitSeq(pair[0], ",") {
				byRoute[method+" "+pair[1]] = audience
			}
		}
	}
	return byRoute
}

var pathParameterPattern = regexp.MustCompile(`\{\w+\}`)

func TestAuthorizationMatrixWhoMayCallWhat(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s, table := startInstance(t, store), indexAudienceByRoute()
		for _, route := range s.loadOpenAPIDocument().listRoutes() {
			_, isListed := table[route]
			require.True(t, isListed, "%s is missing from routesByAudience", route)
		}
		app, other := s.newApp("app", nil), s.newApp("other", nil)
		const privateText = "known-only-to-app"
		app.backend.put("/internal/v1/users/alice", body{"username": privateText}).requireOK()
		app.backend.post("/internal/v1/users/alice/coins/credits", body{"command_id": "c", "amount": 5, "reason": privateText}).requireOK()
		callers := newClientsByCredential(app, other)

		for i, route := range slices.Sorted(maps.Keys(table)) {
			method, path, _ := strings.Cut(route, " ")
			callers["user token"] = app.newUser(fmt.Sprint("user", i)).client
			for kind, expected := range expectedStatusesByCredential {
				// Requests target alice unless they could delete her. The body is malformed, so nothing else changes.
				subject := "alice"
				if method != http.MethodGet && !strings.HasPrefix(kind, "another") && expected[table[route]] == authorized {
					subject = "nobody"
				}
				concretePath := strings.NewReplacer("{user_id}", subject, "{app_code}", "app").Replace(path)
				r := callers[kind].sendRequest(method, pathParameterPattern.ReplaceAllString(concretePath, newID()), "{")
				actual := r.status
				if slices.Contains([]int{http.StatusOK, http.StatusBadRequest, http.StatusNotFound}, actual) && r.getCode() != "NOT_FOUND" {
					actual = authorized
				}
				assert.Equal(t, expected[table[route]], actual, "%s: %s: %.300s", kind, route, r.text)
				if strings.HasPrefix(kind, "another") {
					assert.NotContains(t, r.text, privateText, "%s: %s", kind, route)
				}
			}
		}
		app.backend.get("/internal/v1/users/alice").requireFields("username", privateText)
		app.admin.get("/v1/admin/managers").requireFields("items.#", 0)
	})
}

// newClientsByCredential returns a client of app for each kind of credential except a valid user token.
func newClientsByCredential(app, other tenant) map[string]client {
	revoked := app.admin.post("/v1/admin/keys", body{"name": "old", "role": "admin"}).requireOK()
	app.admin.delete("/v1/admin/keys/" + revoked.getString("key_id")).requireOK()
	newClient := func(credential string) client {
		return client{t: app.t, url: app.instance.url, credential: credential}.withApp(app.code)
	}
	return map[string]client{
		"none": newClient(""), "malformed": newClient("pwk_JUNK"), "revoked": newClient(revoked.getString("key")),
		"another app's token": other.newUser("alice").withApp(app.code),
		"viewer":              app.newKey("viewer").withApp(app.code), "service": app.backend.withApp(app.code), "admin": app.admin.withApp(app.code),
		"another app's admin, with X-App-Code": other.admin.withApp(app.code), "another app's admin, no X-App-Code": other.admin,
		"root": newClient(rootKey),
	}
}
