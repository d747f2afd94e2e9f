package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSessionIDsAreScopedToUser(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		bob, otherAppUser := app.newUser("bob"), app.instance.newChatApp("other", 0).newUser("alice")
		message := alice.postUserMessage("private").requireOK().getString("message.id")
		for _, other := range []user{bob, otherAppUser} {
			for _, r := range []apiResponse{
				other.get(alice.clientPath), other.get(alice.clientPath + "/messages"), other.patch(alice.clientPath, body{"title": "t"}), other.delete(alice.clientPath),
				other.post(alice.clientPath+"/messages", withEventID(body{"content": "x"})), other.delete(alice.clientPath + "/messages/" + message),
			} {
				r.requireStatus(http.StatusNotFound, "SESSION_NOT_FOUND")
			}
			other.post("/api/v1/sessions", body{"session_id": alice.sessionID, "title": "mine"}).requireFields("id", alice.sessionID, "title", "mine", "message_count", 0)
			other.get(alice.clientPath+"/messages").requireFields("items", []any{})
			other.delete(alice.clientPath+"/messages/"+message).requireStatus(http.StatusNotFound, "MESSAGE_NOT_FOUND")
		}
		app.backend.post(alice.path+"/sessions", body{"session_id": alice.sessionID, "title": "again"}).requireFields("title", nil, "message_count", 1)

		id := newID()
		assert.Equal(t, map[string]int{"OK": 10}, countByCode(runConcurrently(10, func(int) apiResponse { return alice.post("/api/v1/sessions", body{"session_id": id}) })))
		alice.get("/api/v1/sessions").requireFields("items.#", 2)
		alice.get("/api/v1/sessions/1").requireInvalidArgument("id")
	})
}

func TestAutomationSessionsAreRejected(t *testing.T) {
	runChatTest(t, func(_ *testing.T, _ tenant, alice chatUser) {
		for _, request := range []body{{"session_type": "automation"}, {"session_type": "other"}, {"session_type": "chat", "job_id": newID()}} {
			alice.post("/api/v1/sessions", request).requireConflict("AUTOMATION_DISABLED")
		}
		alice.post("/api/v1/sessions", body{"session_type": "chat", "job_id": nil}).requireFields("session_type", "chat")
	})
}

func TestSessionsAreListedByLastActivity(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, first chatUser) {
		second, third, deleted := app.newChatUser("alice"), app.newChatUser("alice"), app.newChatUser("alice")
		deleted.delete(deleted.clientPath).requireOK()
		app.instance.setClock(epoch + 1)
		first.postUserMessage("hi").requireOK()
		second.patch(second.clientPath, body{"title": "renaming is not activity"}).requireOK()
		assert.Equal(t, []string{first.sessionID, third.sessionID, second.sessionID}, collectField(first.listAllPages("/api/v1/sessions?limit=1"), "id"))
	})
}

func TestInactiveSessionRejectsMessages(t *testing.T) {
	runChatTest(t, func(_ *testing.T, app tenant, alice chatUser) {
		for _, status := range []string{"archived", "closed"} {
			alice.patch(alice.clientPath, body{"status": status, "title": status}).requireFields("status", status, "title", status)
			alice.postUserMessage("hi").requireConflict("SESSION_NOT_ACTIVE")
			alice.postAssistantMessage(nil).requireConflict("SESSION_NOT_ACTIVE")
		}
		alice.patch(alice.clientPath, body{"status": "deleted"}).requireInvalidArgument("status")
		app.backend.patch(alice.backendPath, body{"status": "active", "title": ""}).requireFields("title", nil)
		alice.post(alice.clientPath+"/messages", withEventID(body{"content": "hi", "role": "system"})).requireInvalidArgument("role")
		alice.postAssistantMessage(nil).requireFields("message.seq", 1)

		alice.delete(alice.clientPath).requireOK()
		app.backend.delete(alice.backendPath).requireOK()
		for _, r := range []apiResponse{
			alice.get(alice.clientPath), app.backend.get(alice.backendPath + "/messages"), alice.postUserMessage("hi"), alice.postAssistantMessage(nil),
			alice.patch(alice.clientPath, body{"status": "active"}), alice.post("/api/v1/sessions", body{"session_id": alice.sessionID}),
		} {
			r.requireStatus(http.StatusNotFound, "SESSION_NOT_FOUND")
		}
		alice.getPointLedger().requireFields("items.0.biz_id", alice.sessionID, "items.0.balance_after", 98)
	})
}

func TestStateSnapshotIsForBackendsOnly(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		snapshot := body{"plan": []string{"hidden"}}
		app.backend.patch(alice.backendPath, body{"state_snapshot": snapshot}).requireFields("state_snapshot", snapshot)
		alice.patch(alice.clientPath, body{"state_snapshot": body{}}).requireInvalidArgument("state_snapshot")
		for _, r := range []apiResponse{
			alice.get(alice.clientPath), alice.get("/api/v1/sessions"), alice.postUserMessage("hi"), alice.patch(alice.clientPath, body{"title": "t"}),
			alice.post("/api/v1/sessions", body{"session_id": alice.sessionID}),
		} {
			assert.NotContains(t, r.requireOK().text, "state_snapshot")
		}
		app.backend.get(alice.backendPath).requireFields("state_snapshot", snapshot, "title", "t", "message_count", 1)
		app.backend.patch(alice.backendPath, body{"state_snapshot": body{}}).requireOK()
		app.backend.get(alice.backendPath).requireFields("state_snapshot", body{})
	})
}

func TestVisibilityMasksAndDeletedMessages(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		var ids []string
		for _, fields := range []body{{"role": "system"}, {"role": "user"}, {"role": "tool"}, {}, {"visibility_mask": 0}, {"visibility_mask": 1<<40 | 1}} {
			ids = append(ids, alice.postAssistantMessage(fields).requireOK().getString("message.id"))
		}
		backendPath, clientPath := alice.backendPath+"/messages", alice.clientPath+"/messages"
		app.backend.get(backendPath).requireFields("items.#.visibility_mask", []int{2, 3, 2, 3, 0, 1<<40 | 1})
		app.backend.get(backendPath+"?view=2").requireFields("items.#.seq", []int{1, 2, 3, 4})
		app.backend.get(backendPath+"?view=1099511627776").requireFields("items.#.seq", []int{6})
		alice.get(clientPath+"?view=2").requireFields("items.#.seq", []int{2, 4, 6})
		assert.Equal(t, []string{"6", "4", "2"}, collectField(alice.listAllPages(clientPath+"?order=desc&limit=2"), "seq"))
		alice.get(clientPath + "?order=up").requireInvalidArgument("order")

		alice.delete(clientPath+"/"+ids[0]).requireStatus(http.StatusNotFound, "MESSAGE_NOT_FOUND")
		alice.delete(app.newChatUser("alice").clientPath+"/messages/"+ids[3]).requireStatus(http.StatusNotFound, "MESSAGE_NOT_FOUND")
		alice.delete(clientPath + "/" + ids[3]).requireOK()
		alice.delete(clientPath + "/" + ids[3]).requireOK()
		app.backend.delete(backendPath + "/" + ids[0]).requireOK()
		alice.postUserMessage("hi").requireFields("message.seq", 7, "session.message_count", 7)
		app.backend.get(backendPath).requireFields("items.#.seq", []int{2, 3, 5, 6, 7})
		alice.getPoints().requireFields("balance", 94)
	})
}

func TestUserAndSessionCreationAcceptEmptyBody(t *testing.T) {
	runChatTest(t, func(_ *testing.T, app tenant, _ chatUser) {
		bob := app.newUser("bob")
		app.backend.put(bob.path, nil).requireFields("user_id", "bob")
		bob.post("/api/v1/sessions", nil).requireFields("status", "active", "title", nil)
		bob.post("/api/v1/sessions", body{"titel": "t"}).requireInvalidArgument("titel")
	})
}
