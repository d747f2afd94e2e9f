package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"perkwallet/e2e/testenv"
)

func TestValidationErrorsNameTheField(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store).newApp("app", nil)
		alice := app.newFundedUser("alice", 10)
		credits := alice.path + "/coins/credits"
		for text, field := range map[string]string{
			``:   "body",
			`{`:  "not valid JSON",
			`[]`: "object",
			`{"command_id":"c","amount":1,"reason":"r"} {}`:                             "not valid JSON",
			`{"command_id":"c","reason":"r"}`:                                           "amount",
			`{"command_id":"c","amount":0,"reason":"r"}`:                                "amount",
			`{"command_id":"c","amount":-1,"reason":"r"}`:                               "amount",
			`{"command_id":"c","amount":1.5,"reason":"r"}`:                              "amount",
			`{"command_id":"c","amount":1.0000000000000000001,"reason":"r"}`:            "amount",
			`{"command_id":"c","amount":"1","reason":"r"}`:                              "amount",
			`{"command_id":"c","amount":null,"reason":"r"}`:                             "amount",
			`{"command_id":"c","amount":9007199254740992,"reason":"r"}`:                 "amount",
			`{"command_id":"c","amount":1e999,"reason":"r"}`:                            "amount",
			`{"command_id":"c","amount":1,"amount":2,"reason":"r"}`:                     "amount",
			`{"command_id":"c","amount":1,"Amount":2,"reason":"r"}`:                     "Amount",
			`{"command_id":"c","amount":1,"reason":"r","user_id":"bob"}`:                "user_id",
			`{"command_id":"a b","amount":1,"reason":"r"}`:                              "command_id",
			`{"command_id":"c\n","amount":1,"reason":"r"}`:                              "command_id",
			`{"command_id":"c","amount":1,"reason":"\u0000"}`:                           "reason",
			`{"command_id":"c","amount":1,"reason":"\ud800"}`:                           "reason",
			`{"command_id":"c","amount":1,"reason":"` + "\xff" + `"}`:                   "reason",
			`{"command_id":"` + strings.Repeat("c", 256) + `","amount":1,"reason":"r"}`: "command_id",
			`{"reason":` + strings.Repeat("[", 100_000):                                 "deep",
		} {
			app.backend.post(credits, text).requireInvalidArgument(field)
		}
		for path, field := range map[string]string{
			alice.path + "/coins/entries?limit=0":    "limit",
			alice.path + "/coins/entries?limit=101":  "limit",
			alice.path + "/coins/entries?cursor=x":   "cursor",
			alice.path + "/coins/entries?cursor=%00": "cursor",
			alice.path + "/vip/benefits/Anti-Kick":   "benefit_code",
			alice.path + "%2Fcoins":                  "path",
			"/internal/v1/users/a%20b/coins":         "user_id",
			"/internal/v1/users/a%00/coins":          "NUL",
			"/internal/v1/events?limit=1001":         "limit",
			"/internal/v1/events?after=-1":           "after",
		} {
			app.backend.get(path).requireInvalidArgument(field)
		}
		app.backend.post(credits, `{"reason":"`+strings.Repeat("x", 1<<20)+`"}`).requireStatus(http.StatusRequestEntityTooLarge, "PAYLOAD_TOO_LARGE")
		require.EqualValues(t, 10, alice.getCoinBalance())

		// Unusual but valid input.
		app.backend.withHeader("Content-Type", "application/x-www-form-urlencoded").withHeader("Accept", "text/html").
			post(credits, body{"command_id": `"'%\;--`, "amount": 1, "reason": strings.Repeat("😀", 255)}).requireOK()
		for _, id := range []string{"Alice", "a+b%c?d#e", "auth0|1", ".."} {
			app.backend.put("/internal/v1/users/"+url.PathEscape(id), body{}).requireFields("user_id", id)
			app.newUser(id).get("/api/v1/wallet/coins").requireFields("balance", 0)
		}
	})
}

func TestResponsesUseEnvelopeWithLoggedRequestID(t *testing.T) {
	t.Parallel()
	s := startInstance(t, testenv.NewSQLiteStore(t))
	anonymous := client{t: t, url: s.url}
	missing := anonymous.withHeader("X-Request-ID", "trace-1").get("/no/such/route").requireStatus(http.StatusNotFound, "NOT_FOUND")
	require.JSONEq(t, `{"code":"NOT_FOUND","message":"no such route","request_id":"trace-1","data":null}`, missing.text)
	anonymous.delete("/api/v1/vip/me").requireStatus(http.StatusNotFound, "NOT_FOUND")
	anonymous.get("/api/v1/vip/me/").requireStatus(http.StatusNotFound, "NOT_FOUND")
	anonymous.get("/healthz").requireOK()
	ready := anonymous.withHeader("X-Request-ID", `"forged" id`).get("/readyz").requireOK()
	require.Len(t, gjson.Get(ready.text, "request_id").Str, 36)
	require.Equal(t, gjson.Get(ready.text, "request_id").Str, ready.header.Get("X-Request-ID"))

	page := anonymous.get("/docs")
	require.Equal(t, http.StatusOK, page.status)
	require.NotRegexp(t, `(src|href)="(https?:)?//`, page.text)
	require.Equal(t, http.StatusOK, anonymous.get("/docs/swagger-ui-bundle.js").status)
	require.Equal(t, "3.1.0", gjson.Get(anonymous.get("/openapi.json").text, "openapi").Str)

	s.stop()
	for line := range strings.Lines(s.readLog()) {
		require.True(t, gjson.Valid(line), line)
	}
	require.EqualValues(t, 404, gjson.Get(s.readLog(), `..#(request_id=="trace-1").status`).Int())
}
