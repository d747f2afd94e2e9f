package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const (
	secretPrefix = "shared-secret-of-the-tests-for-app-"

	legacyPreset = "legacy_timed"
	tieredPreset = "tiered_privilege_v1"

	hour = int64(time.Hour / time.Millisecond)
	day  = 24 * hour
	// epoch is 2030-01-01 00:00:00 UTC. Tests that stop the clock count from it.
	epoch int64 = 1_893_456_000_000

	programPath = "/v1/admin/activity/vip-program"
	levelsPath  = "/v1/admin/activity/vip-levels"
)

// tenant is an app on one instance, with a client for each of its keys.
type tenant struct {
	t              *testing.T
	code           string
	instance       *instance
	admin, backend client
}

// newApp creates an app. settings override the default name and shared secret.
func (s *instance) newApp(code string, settings body) tenant {
	s.t.Helper()
	merged := body{"name": code, "auth": body{"hs256_secret": secretPrefix + code}}
	maps.Copy(merged, settings)
	s.root.put("/v1/admin/apps/"+code, merged).requireOK()
	a := tenant{t: s.t, code: code, instance: s}
	a.admin, a.backend = a.newKey("admin"), a.newKey("service")
	return a
}

// newVipApp creates an app from a preset with every level on sale for 30 days: level n costs 100n
// coins, and pays a rebate of 10n if it has that benefit.
func (s *instance) newVipApp(code, preset string) tenant {
	s.t.Helper()
	a := s.newApp(code, body{"preset": preset})
	a.editLevels(func(n int, level body) {
		level["status"], level["price_coin"] = "active", 100*n
		if rebate := findBenefit(level, "daily_coin_rebate"); rebate != nil {
			rebate["metadata_json"] = body{"coin_amount": 10 * n}
		}
	}).requireOK()
	return a
}

func (a tenant) newKey(role string) client {
	a.t.Helper()
	key := a.instance.root.withApp(a.code).post("/v1/admin/keys", body{"name": role, "role": role}).requireOK().getString("key")
	return client{t: a.t, url: a.instance.url, credential: key}
}

// withInstance returns the same app with its requests sent to s.
func (a tenant) withInstance(s *instance) tenant {
	a.instance, a.admin.url, a.backend.url = s, s.url, s.url
	return a
}

// withTest returns the app for use in a subtest.
func (a tenant) withTest(t *testing.T) tenant {
	a.t, a.admin.t, a.backend.t = t, t, t
	return a
}

// editLevels gets the levels, applies edit to each and puts them.
func (a tenant) editLevels(edit func(n int, level body)) apiResponse {
	a.t.Helper()
	table := decodeJSON(a.t, a.admin.get(levelsPath).requireOK().getData())
	for i, level := range table["levels"].([]any) {
		edit(i+1, level.(body))
	}
	return a.admin.put(levelsPath, table)
}

// editLevel sets some fields of one level.
func (a tenant) editLevel(number int, fields body) apiResponse {
	a.t.Helper()
	return a.editLevels(func(n int, level body) {
		if n == number {
			maps.Copy(level, fields)
		}
	})
}

// editProgram sets some fields of the program.
func (a tenant) editProgram(fields body) apiResponse {
	a.t.Helper()
	program := decodeJSON(a.t, a.admin.get(programPath).requireOK().getData())
	maps.Copy(program, fields)
	return a.admin.put(programPath, program)
}

// findBenefit finds one of a level's benefits, or returns nil.
func findBenefit(level body, code string) body {
	for _, item := range level["benefits"].([]any) {
		if found := item.(body); found["benefit_code"] == code {
			return found
		}
	}
	return nil
}

func (a tenant) runJob(name string) { a.admin.post("/v1/admin/jobs/"+name+"/run", nil).requireOK() }

// listEvents reads the whole feed, and returns the events of eventType, or all events for "".
func (a tenant) listEvents(eventType string) (found []gjson.Result) {
	a.t.Helper()
	for after := int64(0); ; {
		page := a.backend.get(fmt.Sprintf("/internal/v1/events?limit=1000&after=%d", after)).requireOK()
		for _, event := range page.getField("items").Array() {
			if eventType == "" || event.Get("type").String() == eventType {
				found = append(found, event)
			}
		}
		if page.getInt("next_after") == after {
			return found
		}
		after = page.getInt("next_after")
	}
}

// user is a client with a user's token.
type user struct {
	client
	id  string
	app tenant
	// path is the user's path in the backend API.
	path string
}

// newUser returns a client of a user, without registering the user.
func (a tenant) newUser(id string) user {
	token := signJWT(a.t, secretPrefix+a.code, jwt.MapClaims{"sub": id, "exp": time.Now().Add(time.Hour).Unix()})
	return user{client: client{t: a.t, url: a.instance.url, credential: token}.withApp(a.code), id: id, app: a, path: "/internal/v1/users/" + id}
}

// newFundedUser registers a user and credits coins.
func (a tenant) newFundedUser(id string, coins int64) user {
	a.t.Helper()
	u := a.newUser(id)
	a.backend.put(u.path, body{}).requireOK()
	if coins > 0 {
		u.creditCoins(coins).requireOK()
	}
	return u
}

func (u user) creditCoins(amount int64) apiResponse {
	return u.app.backend.post(u.path+"/coins/credits", body{"command_id": newID(), "amount": amount, "reason": "top-up"})
}

func (u user) debitCoins(amount int64) apiResponse {
	return u.app.backend.post(u.path+"/coins/debits", body{"command_id": newID(), "amount": amount, "reason": "gift"})
}

func (u user) purchaseVip(level int) apiResponse {
	return u.post("/api/v1/vip/purchase", body{"command_id": newID(), "level": level})
}

func (u user) getCoinBalance() int64 {
	return u.app.backend.get(u.path + "/coins").requireOK().getInt("balance")
}

func (u user) getVip() apiResponse { return u.get("/api/v1/vip/me") }

func (u user) checkBenefit(benefit string) apiResponse {
	return u.app.backend.get(u.path + "/vip/benefits/" + benefit)
}

func signJWT(t *testing.T, secret string, claims jwt.MapClaims) string {
	t.Helper()
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret))
	require.NoError(t, err)
	return token
}

func decodeJSON(t *testing.T, text string) (object body) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &object))
	return object
}
