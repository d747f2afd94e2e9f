package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestModelOutputIsNeverRejected(t *testing.T) {
	runChatTest(t, func(_ *testing.T, app tenant, alice chatUser) {
		postRaw := func(fields string) apiResponse {
			return app.backend.post(alice.backendPath+"/messages", `{"event_id":"`+newID()+`","role":"assistant",`+fields+`}`)
		}
		for sent, expected := range map[string]string{
			`null`: "", `"a\u0000b"`: "a\ufffdb", `"\ud83d"`: "\ufffd", `"\ude00\ud83d\ud83d\ude00"`: "\ufffd\ufffd😀",
			`"\\u0000 \\\u0000"`: "\\u0000 \\\ufffd", "\"a\xe4\xb8\"": "a\ufffd", `[]`: "",
		} {
			postRaw(`"content":`+sent).requireFields("message.content", expected)
		}
		postRaw(`"content":7`).requireInvalidArgument("content")
		postRaw(`"content":"","content_parts":[]`).requireInvalidArgument("content_parts")
		postRaw(`"content":"","metadata":{"k\u0000":"\udc00","args":[{"API-Key":{"a":1},"n":1.50}],"password":"p"}`).requireOK()
		app.backend.get(alice.backendPath+"/messages?order=desc").requireFields("items.0.metadata", body{
			"k\ufffd": "\ufffd", "args": []body{{"API-Key": "[redacted]", "n": 1.5}}, "password": "[redacted]",
		})
		alice.postAssistantMessage(body{"role": "developer"}).requireFields("message.role", "system", "message.visibility_mask", 2)
	})
}

func TestContentPartsAreStoredReplayedAndErased(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		parts := []body{{"type": "text", "text": "one"}, {"type": "image_url", "image_url": body{"url": "data:,x"}}, {"type": "text", "text": "two"}}
		request := body{"event_id": "parts", "content": parts}
		first := alice.postAssistantMessage(request).requireFields("message.content", "one\ntwo", "message.content_parts", parts)
		alice.postAssistantMessage(request).requireReplayOf(first)
		alice.postAssistantMessage(body{"event_id": "parts", "content": "one\ntwo"}).requireConflict("IDEMPOTENCY_CONFLICT")
		alice.get(alice.clientPath+"/messages").requireFields("items.0.content_parts", parts)
		alice.postAssistantMessage(body{"content": []body{{"data": strings.Repeat("x", 4<<20)}}}).requireStatus(http.StatusRequestEntityTooLarge, "PAYLOAD_TOO_LARGE")

		alice.delete(mePath).requireOK()
		assert.NotContains(t, alice.postAssistantMessage(request).requireOK().text+app.backend.get(alice.backendPath+"/messages").text, "image_url")
		assert.Empty(t, queryCells(t, app.instance.store.OpenSQL(t), "SELECT content_parts FROM messages WHERE content_parts IS NOT NULL"))
	})
}

func TestIDsAccept255Characters(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, _ chatUser) {
		id := strings.Repeat("i", 255)
		app.admin.put(modelPricesPath, body{"models": []body{newModelPrice(id, 2, 0, 0)}}).requireOK()
		user := app.newChatUser(id)
		hold := user.postPoints("holds", body{"event_id": id, "model_code": id, "input_tokens": 0, "max_output_tokens": 0}).requireOK().getString("hold.hold_id")
		user.postAssistantMessage(body{"event_id": id, "model_code": id, "hold_id": hold}).requireFields("charge.points", 2)
		user.getPointLedger().requireFields("items.0.event_id", id, "items.0.metadata.charge.model_code", id)
		app.backend.post(user.path+"/coins/credits", body{"command_id": id, "amount": 1, "reason": "r"}).requireOK()
		app.admin.get("/v1/admin/users?q="+id).requireFields("items.#.user_id", []string{id})
		app.backend.put(user.path+"i", body{}).requireInvalidArgument("user_id")

		// A quotation mark is escaped in a cursor, which makes these the longest.
		for _, suffix := range []string{"1", "2"} {
			app.backend.put("/internal/v1/users/"+url.PathEscape(strings.Repeat(`"`, 254)+suffix), body{"username": "z" + strings.Repeat("😀", 29)}).requireOK()
		}
		assert.Len(t, app.admin.listAllPages("/v1/admin/users?q=z&limit=1"), 2)
	})
}

func TestIntegerFieldsAcceptDecimalNotation(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		const request = `{"event_id":"e","role":"assistant","content":"","model_code":"m","cost":2.5,"metadata":{"n":1.0},"points":%s,"input_tokens":%s}`
		first := app.backend.post(alice.backendPath+"/messages", fmt.Sprintf(request, "12.0", "1e3")).
			requireFields("charge.points", 12, "message.input_tokens", 1000, "message.cost", "2.500000")
		assert.Equal(t, `{"n":1.0}`, first.getField("message.metadata").Raw)
		app.backend.post(alice.backendPath+"/messages", fmt.Sprintf(request, "12", "1000")).requireReplayOf(first)
		app.backend.post(alice.backendPath+"/messages", fmt.Sprintf(request, "12.0", "1.0000000000000000001")).requireInvalidArgument("input_tokens")
		app.admin.put(modelPricesPath, `{"models":[{"model_code":"m","points_per_message":3.0,"input_points_per_mtok":0,"output_points_per_mtok":0.0}]}`).
			requireFields("models", []body{newModelPrice("m", 3, 0, 0)})
		alice.patch(mePath, `{"settings":{"version":1.0}}`).requireOK()
	})
}

func TestUnknownQueryParametersAreRejected(t *testing.T) {
	runChatTest(t, func(_ *testing.T, app tenant, alice chatUser) {
		alice.get("/api/v1/points/ledger?change_typ=grant").requireInvalidArgument("change_typ")
		app.admin.get("/v1/admin/costs?from=1").requireInvalidArgument("from")
		app.backend.post(alice.path+"/points/grants?dry_run=true", withEventID(body{"amount": 1})).requireInvalidArgument("dry_run")
		alice.getPoints().requireFields("balance", 100)
	})
}

func TestObjectLimitsCountTheStoredSize(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		makeObject := func(numberCount int) string { return `{"n":[1` + strings.Repeat(",1e127", numberCount) + `]}` }
		alice.patch(mePath, `{"settings":`+makeObject(2500)+`}`).requireInvalidArgument("settings")
		app.backend.patch(alice.backendPath, `{"state_snapshot":`+makeObject(2500)+`}`).requireInvalidArgument("state_snapshot")
		app.backend.post(alice.path+"/points/grants", `{"event_id":"e","amount":1,"ext":`+makeObject(100)+`}`).requireInvalidArgument("ext")
		app.backend.post(alice.backendPath+"/messages", `{"event_id":"e","role":"tool","content":"","metadata":`+makeObject(600)+`}`).requireInvalidArgument("metadata")
		app.admin.post("/v1/admin/resources", `{"resource_type":"medal","name":"M","asset_url":"/a.png","metadata_json":`+makeObject(100)+`}`).requireInvalidArgument("metadata_json")

		alice.patch(mePath, `{"settings":`+makeObject(120)+`}`).requireOK()
		alice.patch(mePath, body{"settings": body{"theme": "dark"}}).requireOK()
		require.LessOrEqual(t, len(alice.get(mePath).getField("settings").Raw), 16<<10)
	})
}
