package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGrantPoints(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		granted := alice.postPoints("grants", body{"event_id": "welcome", "amount": 50}).requireFields("account.balance", 150, "account.lifetime_earned", 150,
			"entry.change_type", "grant", "entry.direction", 1, "entry.biz_id", nil, "entry.occurred_at_ms", epoch,
			"entry.metadata.reason_code", "CHAT_GRANT", "entry.metadata.run_id", "welcome")
		alice.getPointLedger().requireFields("items.0", decodeJSON(t, granted.getField("entry").Raw))
		alice.postPoints("grants", body{"amount": 1, "session_id": alice.sessionID, "run_id": "r", "ext": body{"order": 7}, "occurred_at_ms": epoch - day}).requireFields(
			"entry.biz_id", alice.sessionID, "entry.metadata.run_id", "r", "entry.metadata.ext", body{"order": 7}, "entry.occurred_at_ms", epoch-day)

		alice.postPoints("grants", body{"amount": 1, "session_id": app.newChatUser("bob").sessionID}).requireStatus(http.StatusNotFound, "SESSION_NOT_FOUND")
		alice.postPoints("grants", body{"amount": 1, "ext": body{"password": "p"}}).requireInvalidArgument("ext")
		alice.postPoints("grants", body{"amount": 1, "ext": body{"a": strings.Repeat("x", 4<<10)}}).requireInvalidArgument("ext")
		alice.postPoints("grants", body{"amount": 0}).requireInvalidArgument("amount")
		app.newUser("nobody").postPoints("grants", body{"amount": 1}).requireStatus(http.StatusNotFound, "USER_NOT_FOUND")
		app.newUser("nobody").getPoints().requireStatus(http.StatusNotFound, "USER_NOT_FOUND")
		assert.Zero(t, alice.getCoinBalance())
	})
}

func TestRefundsCannotExceedCharge(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		message := alice.postAssistantMessage(body{"points": 10}).requireOK().getString("message.id")
		charge := alice.getPointLedger().getField("items.0.metadata.charge").Value()
		refund := func(fields body) apiResponse {
			return alice.postPoints("refunds", mergeFields(body{"message_id": message}, fields))
		}
		refund(body{"amount": 11}).requireConflict("REFUND_EXCEEDS_CHARGE")
		refund(body{"amount": 0}).requireInvalidArgument("amount")
		refund(body{"amount": 3}).requireFields("entry.change_type", "grant", "entry.biz_id", alice.sessionID, "entry.metadata.charge", charge, "account.balance", 93)

		instances := []chatUser{alice, alice.withInstance(startInstance(t, app.instance.store))}
		assert.Equal(t, map[string]int{"OK": 2, "REFUND_EXCEEDS_CHARGE": 8}, countByCode(runConcurrently(10, func(i int) apiResponse {
			return instances[i%2].postPoints("refunds", body{"message_id": message, "amount": 3})
		})))
		alice.delete(alice.clientPath + "/messages/" + message).requireOK()
		alice.delete(alice.clientPath).requireOK()
		refund(nil).requireFields("entry.amount", 1, "account.balance", 100, "account.lifetime_spent", 10, "account.lifetime_earned", 110)
		refund(nil).requireConflict("REFUND_EXCEEDS_CHARGE")

		bob := app.newChatUser("bob")
		bob.postPoints("refunds", body{"message_id": message}).requireStatus(http.StatusNotFound, "MESSAGE_NOT_FOUND")
		bob.postPoints("refunds", body{"message_id": bob.postUserMessage("free").getString("message.id")}).requireConflict("REFUND_EXCEEDS_CHARGE")
		shortfallMessageID := bob.postAssistantMessage(body{"points": 500, "hold_id": bob.placeHold(1)}).requireOK().getString("message.id")
		bob.postPoints("refunds", body{"message_id": shortfallMessageID}).requireFields("entry.amount", 100)
	})
}

func TestAdjustPoints(t *testing.T) {
	runChatTest(t, func(_ *testing.T, app tenant, alice chatUser) {
		message := alice.postUserMessage("hi").requireOK().getString("message.id")
		alice.adjustPoints(body{"direction": 1, "amount": 5, "message_id": message}).requireFields("entry.biz_id", alice.sessionID, "entry.metadata.charge.message_seq", 1)
		alice.adjustPoints(body{"direction": -1, "amount": 105, "ticket_id": `T-"2"`}).requireFields("account.balance", 0, "entry.change_type", "adjust",
			"entry.metadata.reason_code", "CHAT_ADJUST", "entry.metadata.operator_type", "admin", "entry.metadata.ext", body{"ticket_id": `T-"2"`})

		alice.adjustPoints(body{"direction": -1, "amount": 1}).requireConflict("INSUFFICIENT_BALANCE")
		alice.adjustPoints(body{"direction": 1, "amount": 1, "ticket_id": ""}).requireInvalidArgument("ticket_id")
		alice.adjustPoints(body{"direction": 1, "amount": 1, "message_id": newID()}).requireStatus(http.StatusNotFound, "MESSAGE_NOT_FOUND")
		app.admin.get("/v1/admin/audit-log").requireFields("items.0.action", "points.adjust", "items.0.target", "alice",
			"items.0.before.balance", 105, "items.0.after.balance", 0, "items.0.after.ticket_id", `T-"2"`)
	})
}
