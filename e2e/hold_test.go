package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHoldByAmountOrEstimate(t *testing.T) {
	runChatTest(t, func(_ *testing.T, app tenant, alice chatUser) {
		estimate := body{"model_code": "m", "input_tokens": 1000, "max_output_tokens": 2001}
		placed := alice.postPoints("holds", mergeFields(estimate, body{"event_id": "h"})).requireFields("hold.amount", 10, "hold.status", "open",
			"hold.expires_at_ms", epoch+holdTTL, "account.balance", 100, "account.frozen_balance", 10, "account.available", 90)
		alice.postPoints("holds", body{"amount": 5, "ttl_ms": day}).requireFields("hold.expires_at_ms", epoch+day, "account.frozen_balance", 15)

		alice.postPoints("holds", body{"amount": 5, "ttl_ms": day + 1}).requireInvalidArgument("ttl_ms")
		alice.postPoints("holds", body{"amount": 5, "ttl_ms": 0}).requireInvalidArgument("ttl_ms")
		for _, request := range []body{{}, {"amount": 0}, {"model_code": "m", "input_tokens": 1}, mergeFields(estimate, body{"amount": 1})} {
			alice.postPoints("holds", request).requireInvalidArgument("amount")
		}
		alice.postPoints("holds", mergeFields(estimate, body{"model_code": "unlisted"})).requireConflict("MODEL_PRICE_MISSING")

		id, bob := placed.getString("hold.hold_id"), app.newChatUser("bob")
		bob.getHold(id).requireStatus(http.StatusNotFound, "HOLD_NOT_FOUND")
		app.backend.delete(bob.getHoldPath(id)).requireStatus(http.StatusNotFound, "HOLD_NOT_FOUND")
		bob.postAssistantMessage(body{"hold_id": id}).requireStatus(http.StatusNotFound, "HOLD_NOT_FOUND")

		released := app.backend.delete(alice.getHoldPath(id)).requireFields("hold.status", "released", "account.frozen_balance", 5)
		app.backend.delete(alice.getHoldPath(id)).requireFields("hold.status", "released", "account", released.getField("account").Value())
		alice.postPoints("holds", mergeFields(estimate, body{"event_id": "h"})).requireFields("hold.hold_id", id, "hold.status", "released", "account", released.getField("account").Value())
		alice.getPoints().requireFields("frozen_balance", 5)
		alice.getPointLedger().requireFields("items.#", 1)
	})
}

func TestFrozenPointsCannotBeSpent(t *testing.T) {
	runChatTest(t, func(_ *testing.T, _ tenant, alice chatUser) {
		alice.placeHold(100)
		alice.postPoints("holds", body{"amount": 1}).requireConflict("INSUFFICIENT_BALANCE")
		alice.postAssistantMessage(body{"points": 1}).requireConflict("INSUFFICIENT_BALANCE")
		alice.adjustPoints(body{"direction": -1, "amount": 1}).requireConflict("INSUFFICIENT_BALANCE")
		alice.get("/api/v1/points/me").requireFields("balance", 100, "available", 0)
	})
}

func TestSettlementChargesUpToAvailableBalance(t *testing.T) {
	runChatTest(t, func(_ *testing.T, app tenant, alice chatUser) {
		unrelatedHold, first := alice.placeHold(30), alice.placeHold(20)
		alice.postAssistantMessage(body{"hold_id": first, "points": 5}).requireFields("charge", newExpectedCharge(5, 0, false), "account.balance", 95, "account.frozen_balance", 30)
		alice.postAssistantMessage(body{"hold_id": first}).requireConflict("HOLD_CLOSED")
		app.backend.delete(alice.getHoldPath(first)).requireFields("hold.status", "settled", "hold.amount", 20, "account.frozen_balance", 30)

		alice.postAssistantMessage(body{"hold_id": alice.placeHold(10), "model_code": "unlisted"}).requireFields("charge", newExpectedCharge(0, 0, true), "account.frozen_balance", 30)
		alice.postAssistantMessage(body{"hold_id": alice.placeHold(10), "points": 15}).requireFields("charge", newExpectedCharge(15, 0, false), "account.balance", 80)

		released := alice.placeHold(10)
		app.backend.delete(alice.getHoldPath(released)).requireOK()
		alice.postAssistantMessage(body{"hold_id": alice.placeHold(10), "points": 70}).requireFields("charge", newExpectedCharge(50, 20, false), "account.balance", 30, "account.available", 0)
		alice.postAssistantMessage(body{"hold_id": released, "points": 7}).requireFields("charge", newExpectedCharge(0, 7, false), "message.seq", 5)
		alice.postAssistantMessage(body{"hold_id": released}).requireConflict("HOLD_CLOSED")

		alice.getHold(unrelatedHold).requireFields("hold.status", "open", "hold.amount", 30)
		alice.getPointLedger().requireFields("items.#.amount", []int{50, 15, 5, 100})
	})
}

func TestHeldMessageIsStoredInAClosedOrDeletedSession(t *testing.T) {
	runChatTest(t, func(_ *testing.T, app tenant, alice chatUser) {
		alice.patch(alice.clientPath, body{"status": "closed"}).requireOK()
		alice.postAssistantMessage(body{"hold_id": alice.placeHold(5)}).requireFields("message.seq", 1, "session.status", "closed")
		alice.delete(alice.clientPath).requireOK()
		alice.postAssistantMessage(body{"hold_id": alice.placeHold(5)}).requireFields("message.seq", 2, "account.balance", 96)
		app.backend.get(alice.backendPath).requireStatus(http.StatusNotFound, "SESSION_NOT_FOUND")

		alice.backendPath = alice.path + "/sessions/" + newID()
		hold := alice.placeHold(5)
		alice.postAssistantMessage(body{"hold_id": hold}).requireStatus(http.StatusNotFound, "SESSION_NOT_FOUND")
		alice.getHold(hold).requireFields("hold.status", "open")
	})
}

func TestKeepHoldAllowsRepeatedCharges(t *testing.T) {
	runChatTest(t, func(_ *testing.T, _ tenant, alice chatUser) {
		hold := alice.placeHold(10)
		step := func(points int) apiResponse {
			return alice.postAssistantMessage(body{"hold_id": hold, "keep_hold": true, "points": points})
		}
		step(4).requireFields("account.balance", 96, "account.frozen_balance", 6)
		step(0).requireFields("account.frozen_balance", 6)
		alice.getHold(hold).requireFields("hold.status", "open", "hold.amount", 6)
		step(9).requireFields("charge", newExpectedCharge(9, 0, false), "account.balance", 87, "account.frozen_balance", 0)
		alice.getHold(hold).requireFields("hold.status", "open", "hold.amount", 0)
		alice.postAssistantMessage(body{"hold_id": hold}).requireFields("account.balance", 85)
		step(1).requireConflict("HOLD_CLOSED")
	})
}

func TestHoldExpiresWithoutJobAfterCrash(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		hold := alice.placeHold(100)
		app.instance.kill()
		s := startInstance(t, app.instance.store)
		alice = alice.withInstance(s)

		s.setClock(epoch + holdTTL - 1)
		alice.getHold(hold).requireFields("hold.status", "open", "account.available", 0)
		alice.postAssistantMessage(nil).requireConflict("INSUFFICIENT_BALANCE")
		s.setClock(epoch + holdTTL)
		expired := alice.getPoints().requireFields("available", 100, "frozen_balance", 0)
		alice.getHold(hold).requireFields("hold.status", "expired", "account", decodeJSON(t, expired.getData()))
		alice.app.backend.delete(alice.getHoldPath(hold)).requireFields("hold.status", "expired", "account", decodeJSON(t, expired.getData()))

		alice.placeHold(97)
		alice.postAssistantMessage(body{"hold_id": hold, "points": 5}).requireFields("charge", newExpectedCharge(3, 2, false), "account.frozen_balance", 97)
		alice.getHold(hold).requireFields("hold.status", "settled")
	})
}

func TestExpiryRacesSettlement(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		skewedInstance := startInstance(t, app.instance.store)
		skewedInstance.setClock(epoch + holdTTL)
		longLivedHold := alice.postPoints("holds", body{"amount": 30, "ttl_ms": day}).requireOK().getString("hold.hold_id")
		hold := alice.placeHold(20)
		responses := runConcurrently(12, func(i int) apiResponse {
			if i%2 == 0 {
				return app.withInstance(skewedInstance).admin.post("/v1/admin/jobs/expire-holds/run", nil)
			}
			return alice.postAssistantMessage(body{"event_id": "e", "hold_id": hold, "points": 7})
		})
		assert.Equal(t, map[string]int{"OK": 12}, countByCode(responses))
		alice.get(alice.clientPath).requireFields("message_count", 1)
		alice.getHold(hold).requireFields("hold.status", "settled", "account.balance", 93, "account.frozen_balance", 30)
		alice.getHold(longLivedHold).requireFields("hold.status", "open")
	})
}

func TestOpenHoldsAreLimitedAndTheJobStoresTheirExpiry(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		alice.postPoints("grants", body{"amount": 5000}).requireOK()
		var responses []apiResponse
		for range 16 {
			responses = append(responses, runConcurrently(63, func(int) apiResponse { return alice.postPoints("holds", body{"amount": 1}) })...)
		}
		require.Equal(t, map[string]int{"OK": 1000, "LIMIT_EXCEEDED": 8}, countByCode(responses))
		alice.postAssistantMessage(body{"hold_id": responses[0].getString("hold.hold_id")}).requireOK()
		alice.postPoints("holds", body{"amount": 1, "ttl_ms": day}).requireFields("account.frozen_balance", 1000)

		bob := app.newChatUser("bob") // His holds are on the job's second page.
		require.Equal(t, map[string]int{"OK": 30}, countByCode(runConcurrently(30, func(int) apiResponse { return bob.postPoints("holds", body{"amount": 1}) })))
		carol := app.newChatUser("carol")
		carol.placeHold(1)
		carol.delete(mePath).requireOK()

		app.instance.setClock(epoch + holdTTL)
		app.runJob("expire-holds")
		var frozen int
		require.NoError(t, app.instance.store.OpenSQL(t).QueryRowContext(t.Context(), "SELECT sum(frozen_balance) FROM user_points").Scan(&frozen))
		assert.Equal(t, 1, frozen)
	})
}
