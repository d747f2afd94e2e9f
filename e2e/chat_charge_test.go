package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestChargedMessageIsAtomic(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		alice.postUserMessage("你好").requireFields("message.seq", 1, "message.role", "user", "message.content", "你好", "message.visibility_mask", 3, "session.message_count", 1)
		app.instance.setClock(epoch + 5)
		app.backend = app.backend.withHeader("X-Request-ID", "req-1")
		alice.app = app
		stored := alice.postAssistantMessage(body{
			"event_id": "e1", "input_tokens": 1500, "output_tokens": 1001, "cost": "0.00125", "provider": "acme", "latency_ms": 0,
			"metadata": body{"max_tokens": 7}, "run_id": "run-1", "occurred_at_ms": epoch - 1,
		})
		id := stored.requireOK().getString("message.id")
		message := body{
			"id": id, "seq": 2, "role": "assistant", "content": "hello", "model_code": "m", "tool_name": nil, "input_tokens": 1500, "output_tokens": 1001,
			"cost": "0.001250", "latency_ms": 0, "visibility_mask": 3, "metadata": body{"max_tokens": 7}, "created_at_ms": epoch + 5,
		}
		session := body{
			"id": alice.sessionID, "session_type": "chat", "title": nil, "status": "active", "message_count": 2, "total_tokens": 2501,
			"total_cost": "0.001250", "last_activity_at_ms": epoch + 5, "created_at_ms": epoch,
		}
		stored.requireFields("message", message, "session", session, "charge", newExpectedCharge(7, 0, false),
			"account", body{"balance": 93, "frozen_balance": 0, "available": 93, "lifetime_earned": 100, "lifetime_spent": 7, "version": 2})
		app.backend.get(alice.backendPath+"/messages").requireFields("items.#", 2, "items.1", message)
		app.backend.get(alice.path+"/sessions").requireFields("items", []body{session})

		entries := alice.getPointLedger().requireFields("items.#", 2, "items.0.direction", -1, "items.0.amount", 7, "items.0.balance_after", 93,
			"items.0.change_type", "consume", "items.0.biz_type", "chat", "items.0.biz_id", alice.sessionID, "items.0.event_id", "e1",
			"items.0.occurred_at_ms", epoch-1, "items.0.created_at_ms", epoch+5, "items.0.metadata", body{
				"schema_version": 1, "reason_code": "CHAT_CONSUME", "operator_type": "system", "run_id": "run-1", "request_id": "req-1",
				"charge": body{"message_id": id, "message_seq": 2, "model_code": "m", "input_tokens": 1500, "output_tokens": 1001, "cost": "0.001250"},
			})
		assert.Equal(t, app.admin.get("/v1/admin/keys").getString(`items.#(role=="service").key_id`), entries.getString("items.0.operator_id"))
		assert.JSONEq(t, `{"asset":"POINT","direction":-1,"amount":7,"balance_after":93,"version":2}`, app.listEvents("WalletBalanceChanged")[1].Get("data").Raw)
		app.admin.get("/v1/admin/costs").requireFields("items", []body{{
			"day": "2029-12-31", "provider": "acme", "model_code": "m", "messages": 1, "input_tokens": 1500, "output_tokens": 1001,
			"raw_cost": "0.001250", "billable_cost": "0.001250", "points": 7,
		}})
	})
}

func TestMessagePricingAndErrors(t *testing.T) {
	runChatTest(t, func(_ *testing.T, _ tenant, alice chatUser) {
		alice.postAssistantMessage(body{"role": "tool", "tool_name": "search", "model_code": "unlisted"}).requireFields("charge.points", 0, "message.tool_name", "search")
		alice.postAssistantMessage(body{"model_code": ""}).requireFields("charge", newExpectedCharge(0, 0, false))
		alice.postAssistantMessage(body{"points": 0, "model_code": "unlisted"}).requireFields("charge", newExpectedCharge(0, 0, false))
		alice.getPointLedger().requireFields("items.#", 1)

		alice.postAssistantMessage(body{"points": 1, "model_code": ""}).requireInvalidArgument("model_code")
		alice.postAssistantMessage(body{"keep_hold": true}).requireInvalidArgument("keep_hold")
		alice.postAssistantMessage(body{"model_code": "unlisted"}).requireConflict("MODEL_PRICE_MISSING")
		alice.postAssistantMessage(body{"event_id": "dear", "points": 101}).requireConflict("INSUFFICIENT_BALANCE")
		alice.get(alice.clientPath).requireFields("message_count", 3)

		alice.postPoints("grants", body{"amount": 1}).requireOK()
		alice.postAssistantMessage(body{"event_id": "dear", "points": 101}).requireFields("message.seq", 4, "account.balance", 0)
		alice.getPoints().requireFields("balance", 0, "available", 0)
	})
}

func TestNegativeAndOverflowingChargesAreRejected(t *testing.T) {
	runChatTest(t, func(_ *testing.T, app tenant, alice chatUser) {
		const maxSafe, maxTokens = 1<<53 - 1, 1<<31 - 1
		for _, field := range []string{"input_tokens", "output_tokens", "points", "latency_ms", "visibility_mask", "occurred_at_ms"} {
			alice.postAssistantMessage(body{field: -1}).requireInvalidArgument(field)
			alice.postAssistantMessage(body{field: maxSafe + 1}).requireInvalidArgument(field)
		}
		alice.postAssistantMessage(body{"occurred_at_ms": maxSafe}).requireInvalidArgument("occurred_at_ms")
		for _, cost := range []any{"-1", -0.5, "1e9", 1e300, "1/2", "NaN", "", true} {
			alice.postAssistantMessage(body{"cost": cost}).requireInvalidArgument("cost")
		}
		app.admin.put(modelPricesPath, body{"models": []body{newModelPrice("m", 0, -1, 0)}}).requireInvalidArgument("input_points_per_mtok")
		app.admin.put(modelPricesPath, body{"models": []body{newModelPrice("m", 0, maxSafe, maxSafe)}}).requireOK()
		alice.postAssistantMessage(body{"input_tokens": maxTokens}).requireConflict("LIMIT_EXCEEDED")
		alice.postAssistantMessage(body{"input_tokens": maxTokens, "hold_id": alice.placeHold(1)}).requireConflict("LIMIT_EXCEEDED")
		alice.postPoints("holds", body{"model_code": "m", "input_tokens": 0, "max_output_tokens": maxTokens}).requireConflict("LIMIT_EXCEEDED")
		alice.postPoints("grants", body{"amount": maxSafe}).requireConflict("LIMIT_EXCEEDED")
		alice.getPoints().requireFields("balance", 100)

		largest := body{"points": 0, "input_tokens": maxTokens, "output_tokens": maxTokens, "cost": "999999.999999", "occurred_at_ms": 253402300799999}
		alice.postAssistantMessage(largest).requireOK()
		alice.postAssistantMessage(mergeFields(largest, body{"points": 1})).requireOK()
		app.backend.get(alice.backendPath).requireFields("total_tokens", 4*maxTokens, "total_cost", "1999999.999998")
		alice.getPointLedger().requireFields("items.0.occurred_at_ms", 253402300799999)
		app.admin.get("/v1/admin/costs").requireFields("items.0.day", "9999-12-31", "items.0.raw_cost", "1999999.999998", "items.0.input_tokens", 2*maxTokens)
	})
}

func TestModelPriceTable(t *testing.T) {
	runChatTest(t, func(_ *testing.T, app tenant, alice chatUser) {
		table := []body{newModelPrice("z", 0, 0, 0), newModelPrice("a", 9, 0, 0)}
		app.admin.put(modelPricesPath, body{"models": table}).requireFields("models", table)
		app.admin.put(modelPricesPath, body{"models": []body{table[0], table[0]}}).requireInvalidArgument("models[1].model_code")
		app.backend.put(modelPricesPath, body{"models": table}).requireStatus(http.StatusForbidden, "FORBIDDEN")
		app.admin.get(modelPricesPath).requireFields("models", table)
		app.backend.get("/internal/v1/model-prices").requireFields("models", table)
		alice.get("/api/v1/model-prices").requireFields("models", table)
		app.admin.get("/v1/admin/audit-log").requireFields("items.0.action", "model_prices.put", "items.0.before.models.0.model_code", "m", "items.0.after.models", table)

		alice.postAssistantMessage(body{"model_code": "a"}).requireFields("charge.points", 9)
		alice.postAssistantMessage(body{"model_code": "z"}).requireFields("charge", newExpectedCharge(0, 0, false))
		alice.postAssistantMessage(nil).requireConflict("MODEL_PRICE_MISSING")
		app.admin.put(modelPricesPath, body{"models": []body{}}).requireOK()
		alice.get("/api/v1/model-prices").requireFields("models", []body{})
	})
}

func TestMessageReplayReturnsOriginalResponse(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		alice.patch(alice.clientPath, body{"title": "first title"}).requireOK()
		path := alice.backendPath + "/messages"
		first := app.backend.post(path, `{"event_id":"e","role":"assistant","content":"hi","model_code":"m","cost":"0.5","metadata":{"long_key":1e2,"z":12345678901234567890}}`)
		assert.Equal(t, `{"long_key":1e2,"z":12345678901234567890}`, first.requireFields("session.title", "first title").getField("message.metadata").Raw)
		assert.Equal(t, "12345678901234567890", app.backend.get(path).getField("items.0.metadata.z").Raw)
		userMessage := alice.post(alice.clientPath+"/messages", body{"event_id": "e", "content": "the same id, in the user's space"}).requireFields("message.seq", 2)

		app.instance.setClock(epoch + day)
		app.admin.put(modelPricesPath, body{"models": []body{}}).requireOK()
		alice.delete(alice.clientPath + "/messages/" + first.getString("message.id")).requireOK()
		alice.patch(alice.clientPath, body{"title": "second title", "status": "closed"}).requireOK()
		app.backend.post(path, `{"metadata":{"z":12345678901234567890,"long_key":1e2},"cost":"0.500","model_code":"m","content":"hi","role":"assistant","event_id":"e"}`).requireReplayOf(first)
		alice.post(alice.clientPath+"/messages", body{"event_id": "e", "content": "the same id, in the user's space"}).requireReplayOf(userMessage)

		alice.postAssistantMessage(body{"event_id": "e"}).requireConflict("IDEMPOTENCY_CONFLICT")
		alice.postPoints("grants", body{"event_id": "e", "amount": 1}).requireConflict("IDEMPOTENCY_CONFLICT")
		other := app.newChatUser("alice")
		other.post(other.clientPath+"/messages", body{"event_id": "e", "content": "the same id, in the user's space"}).requireConflict("IDEMPOTENCY_CONFLICT")
		alice.postPoints("holds", body{"event_id": "e", "amount": 1}).requireOK()
		app.newChatUser("bob").postAssistantMessage(body{"event_id": "e", "points": 1}).requireOK()
		alice.getPoints().requireFields("balance", 98)
	})
}

func TestPointWritesAreIdempotentUnderConcurrency(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		// A replayed hold shows its current status, so the two clocks must agree.
		second := startInstance(t, app.instance.store)
		second.setClock(epoch)
		instances := []chatUser{alice, alice.withInstance(second)}
		chargedMessageID := alice.postAssistantMessage(body{"points": 10}).requireOK().getString("message.id")
		for name, write := range map[string]func(chatUser) apiResponse{
			"grant": func(c chatUser) apiResponse { return c.postPoints("grants", body{"event_id": "g", "amount": 1000}) },
			"refund": func(c chatUser) apiResponse {
				return c.postPoints("refunds", body{"event_id": "r", "message_id": chargedMessageID, "amount": 4})
			},
			"adjust": func(c chatUser) apiResponse {
				return c.adjustPoints(body{"event_id": "a", "direction": -1, "amount": 20})
			},
			"hold": func(c chatUser) apiResponse { return c.postPoints("holds", body{"event_id": "h", "amount": 5}) },
			"charge": func(c chatUser) apiResponse {
				return c.postAssistantMessage(body{"event_id": "c", "metadata": body{"bb": 1, "c": 2}})
			},
			"user message": func(c chatUser) apiResponse {
				return c.post(c.clientPath+"/messages", body{"event_id": "s", "content": "hi"})
			},
		} {
			responses := runConcurrently(20, func(i int) apiResponse { return write(instances[i%2]) })
			for _, r := range responses {
				require.Equal(t, responses[0].getData(), r.requireOK().getData(), name)
			}
		}
		alice.getPoints().requireFields("balance", 100-10+1000+4-20-2, "frozen_balance", 5)
		alice.get(alice.clientPath).requireFields("message_count", 3)
	})
}

func TestConcurrentMessagesGetUniqueSeqsAndNeverOverdraw(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		instances := []chatUser{alice, alice.withInstance(startInstance(t, app.instance.store))}
		responses := runConcurrently(70, func(i int) apiResponse {
			return instances[i%2].postAssistantMessage(body{"points": 2, "output_tokens": 3, "cost": "0.000001"})
		})
		assert.Equal(t, map[string]int{"OK": 50, "INSUFFICIENT_BALANCE": 20}, countByCode(responses))

		var expectedSeqs []string
		for seq := range 50 {
			expectedSeqs = append(expectedSeqs, fmt.Sprint(seq+1))
		}
		assert.Equal(t, expectedSeqs, collectField(alice.listAllPages(alice.clientPath+"/messages?limit=7"), "seq"))
		assert.Len(t, alice.listAllPages("/api/v1/points/ledger?limit=7"), 51)
		alice.app.backend.get(alice.backendPath).requireFields("message_count", 50, "total_tokens", 150, "total_cost", "0.000050")
		alice.getPoints().requireFields("balance", 0)
	})
}

func TestTextLimitsCountCharactersAndRejectNUL(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		message := func(fields body) apiResponse {
			return alice.postAssistantMessage(mergeFields(body{"points": 1}, fields))
		}
		profile := func(fields body) apiResponse { return alice.patch(mePath, fields) }
		session := func(fields body) apiResponse { return alice.post("/api/v1/sessions", fields) }
		for _, limit := range []struct {
			send      func(body) apiResponse
			field     string
			maxLength int
		}{
			{profile, "username", 30}, {profile, "bio", 200}, {session, "title", 255},
			{message, "model_code", 255}, {message, "tool_name", 100}, {message, "provider", 50}, {message, "run_id", 128},
		} {
			for _, character := range []string{"汉", "😀"} {
				limit.send(body{limit.field: strings.Repeat(character, limit.maxLength)}).requireOK()
				limit.send(body{limit.field: strings.Repeat(character, limit.maxLength+1)}).requireInvalidArgument(limit.field)
			}
		}
		profile(body{"bio": "a\x00"}).requireInvalidArgument("bio")
		session(body{"title": "a\x00"}).requireInvalidArgument("title")
		alice.postUserMessage("a\x00").requireInvalidArgument("content")
		alice.get(mePath).requireFields("username", strings.Repeat("😀", 30))

		requests := []body{
			{"content": "a\x00"}, {"metadata": body{"a\x00": 1}}, {"metadata": body{"a": []body{{"API_Key": "k"}}}},
			{"metadata": body{"a": strings.Repeat("x", 64<<10)}}, {"metadata": []int{1}}, {"content": `\u0000 spelled out`},
		}
		assert.Equal(t, map[string]int{"OK": 20, "INVALID_ARGUMENT": 10}, countByCode(runConcurrently(30, func(i int) apiResponse { return message(requests[i%6]) })))
		app.backend.get(alice.backendPath).requireFields("message_count", 28)
	})
}

func TestOneMebibyteMessageIsNotTruncated(t *testing.T) {
	runChatTest(t, func(t *testing.T, _ tenant, alice chatUser) {
		escaped, emoji := strings.Repeat("\x01", 1<<20), strings.Repeat("😀", 1<<18)
		alice.postUserMessage(escaped).requireOK()
		alice.postAssistantMessage(body{"content": emoji}).requireOK()
		stored := collectField(alice.listAllPages(alice.clientPath+"/messages?"), "content")
		assert.True(t, len(stored) == 2 && stored[0] == escaped && stored[1] == emoji)
		alice.postUserMessage(emoji+"x").requireStatus(http.StatusRequestEntityTooLarge, "PAYLOAD_TOO_LARGE")
		alice.postAssistantMessage(body{"content": emoji + "x"}).requireStatus(http.StatusRequestEntityTooLarge, "PAYLOAD_TOO_LARGE")
	})
}

func TestCostReportSumsByDayProviderAndModel(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		app := s.newChatApp("eryao", 10)
		alice := app.newChatUser("alice")
		postUsage := func(at int64, fields body) {
			alice.postAssistantMessage(mergeFields(body{"occurred_at_ms": at, "provider": "acme", "cost": "0.3", "input_tokens": 10, "points": 3}, fields)).requireOK()
		}
		postUsage(epoch, nil)
		postUsage(epoch+day-1, nil)
		postUsage(epoch+day, body{"provider": "other", "points": 0})
		postUsage(epoch+day, body{"points": 12, "hold_id": alice.placeHold(1)})
		alice.postUserMessage("neither a model nor a cost").requireOK()
		s.newChatApp("other", 10).newChatUser("alice").postAssistantMessage(body{"cost": "5"}).requireOK()

		newReportRow := func(day, provider string, messages int, raw, billable string, points int) body {
			return body{
				"day": day, "provider": provider, "model_code": "m", "messages": messages, "input_tokens": 10 * messages, "output_tokens": 0,
				"raw_cost": raw, "billable_cost": billable, "points": points,
			}
		}
		firstDay := newReportRow("2030-01-01", "acme", 2, "0.600000", "0.600000", 6)
		app.admin.get("/v1/admin/costs").requireFields("items", []body{
			newReportRow("2030-01-02", "acme", 1, "0.300000", "0.100000", 4), newReportRow("2030-01-02", "other", 1, "0.300000", "0.000000", 0), firstDay,
		})
		app.admin.get(fmt.Sprintf("/v1/admin/costs?from_ms=%d&to_ms=%d", epoch, epoch+day)).requireFields("items", []body{firstDay})
		app.admin.get("/v1/admin/costs?to_ms=0").requireFields("items", []body{})
		app.admin.get("/v1/admin/costs?from_ms=2&to_ms=1").requireInvalidArgument("to_ms")
		app.admin.get("/v1/admin/costs?from_ms=-1").requireInvalidArgument("from_ms")
	})
}
