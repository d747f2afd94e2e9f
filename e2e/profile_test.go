package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestWelcomePointsAreGrantedOnce(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, _ chatUser) {
		instances := []tenant{app, app.withInstance(startInstance(t, app.instance.store))}
		assert.Equal(t, map[string]int{"OK": 20}, countByCode(runConcurrently(20, func(i int) apiResponse {
			bob := instances[i%2].newUser("bob")
			if i%4 < 2 {
				return bob.get("/api/v1/points/me")
			}
			return bob.app.backend.put(bob.path, body{})
		})))
		entry := app.newUser("bob").getPointLedger().requireFields("items.#", 1, "items.0.amount", 100, "items.0.change_type", "register", "items.0.biz_id", nil,
			"items.0.operator_id", nil, "items.0.metadata.reason_code", "REGISTER_WELCOME", "items.0.metadata.operator_type", "system")
		assert.False(t, entry.getField("items.0.metadata.charge").Exists())

		carol := app.newUser("carol")
		app.backend.put(carol.path, body{"avatar_url": "javascript:alert(1)"}).requireInvalidArgument("avatar_url")
		carol.getPoints().requireStatus(http.StatusNotFound, "USER_NOT_FOUND")
		app.instance.newChatApp("stingy", 0).newUser("bob").get("/api/v1/points/ledger").requireFields("items", []any{})
	})
}

func TestProfileAndSettings(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		preferences := body{"interface_language": "zh-CN", "ai_language": "zh-CN", "timezone": "Asia/Shanghai", "country": "CN"}
		assert.Regexp(t, `^user_\d+$`, alice.get(mePath).requireFields("user_id", "alice", "avatar_url", nil, "bio", nil, "settings", body{
			"version": 1, "preferences": preferences, "privacy": body{"profile_visibility": "public"}, "notification": body{"push_enabled": true},
		}).getString("username"))

		app.instance.setClock(epoch + 1)
		alice.patch(mePath, `{"username":"小爱","bio":"hi","settings":{"notification":{"push_enabled":false},"own":{"a":1,"n":12345678901234567890}}}`).requireOK()
		alice.patch(mePath, body{"bio": "", "settings": body{"preferences": body{"timezone": "Europe/Paris"}, "own": body{"a": nil}}}).requireOK()
		stored := app.backend.get(alice.path).requireFields("username", "小爱", "bio", nil, "created_at_ms", epoch, "updated_at_ms", epoch+1,
			"settings.notification.push_enabled", false, "settings.preferences", mergeFields(preferences, body{"timezone": "Europe/Paris"}))
		assert.Equal(t, `{"n":12345678901234567890}`, stored.getField("settings.own").Raw)

		alice.patch(mePath, body{"username": "lost", "settings": body{"preferences": body{"timezone": "Mars/Olympus"}}}).requireInvalidArgument("settings.preferences.timezone")
		alice.patch(mePath, body{"settings": body{"own": body{"Access_Token": "t"}}}).requireInvalidArgument("settings")
		alice.patch(mePath, body{"settings": body{"a": strings.Repeat("x", 9<<10)}}).requireOK()
		alice.patch(mePath, body{"username": "lost", "settings": body{"b": strings.Repeat("x", 9<<10)}}).requireInvalidArgument("settings")
		alice.patch(mePath, body{"user_id": "bob"}).requireInvalidArgument("user_id")
		alice.get(mePath).requireFields("username", "小爱")
		app.newUser("bob").patch(mePath, body{"username": "小爱"}).requireOK()

		moderated := app.instance.newApp("moderated", body{"profile_writes": "backend"})
		bob := moderated.newUser("bob")
		bob.patch(mePath, body{"bio": "spam"}).requireStatus(http.StatusForbidden, "FORBIDDEN")
		moderated.backend.put(bob.path, body{"bio": "approved"}).requireOK()
		bob.patch(mePath, body{"settings": body{"default_runtime_mode": "chat"}}).requireFields("bio", "approved", "settings.default_runtime_mode", "chat")
	})
}

// findTablesContaining returns the tables in which any column contains text.
func findTablesContaining(t *testing.T, store testenv.Store, text string) (tables []string) {
	t.Helper()
	db, list := store.OpenSQL(t), "SELECT name FROM sqlite_schema WHERE type = 'table'"
	if store.IsPostgres() {
		list = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
	}
	for _, table := range queryCells(t, db, list+" ORDER BY 1") {
		if strings.Contains(fmt.Sprint(queryCells(t, db, "SELECT * FROM "+table)), text) {
			tables = append(tables, table)
		}
	}
	return tables
}

func TestDeletionErasesTextAndKeepsLedgers(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		const privateText = "hush-hush"
		app := startInstance(t, store).newVipApp("fami", tieredPreset)
		app.newFundedUser("alice", 1000).purchaseVip(9).requireOK()
		alice, bob := app.newChatUser("alice"), app.newChatUser("bob")
		alice.postPoints("grants", body{"amount": 100}).requireOK()
		alice.patch(mePath, body{"username": privateText, "bio": privateText, "avatar_url": "/" + privateText, "settings": body{"note": privateText}}).requireOK()
		app.backend.patch(alice.backendPath, body{"title": privateText, "state_snapshot": body{"note": privateText}}).requireOK()
		app.backend.post("/internal/v1/rooms/r/joins", body{"command_id": "j", "user_id": "alice"}).requireFields("room_entry_notice.username", privateText)
		alice.delete(alice.clientPath + "/messages/" + alice.postUserMessage(privateText).requireOK().getString("message.id")).requireOK()
		text := body{"event_id": "e", "content": privateText, "metadata": body{"note": privateText}, "points": 10}
		first, hold := alice.postAssistantMessage(text).requireOK(), alice.placeHold(20)
		alice.adjustPoints(body{"direction": 1, "amount": 1, "message_id": first.getString("message.id")}).requireOK()
		bob.postUserMessage("bob's").requireOK()
		require.Equal(t, []string{"messages", "profiles", "room_entrants", "sessions"}, findTablesContaining(t, store, privateText))

		alice.delete(mePath).requireOK()
		assert.NotZero(t, app.backend.delete(alice.path).requireOK().getInt("deleted_at_ms"))
		assert.True(t, alice.postAssistantMessage(text).requireFields("message.id", first.getString("message.id"), "message.content", "", "message.metadata", body{},
			"session.title", nil, "charge.points", 10).isReplayed())
		alice.postAssistantMessage(mergeFields(text, body{"event_id": "late", "hold_id": hold})).requireFields("message.seq", 3, "message.content", "", "account.balance", 81)
		alice.creditCoins(5).requireFields("balance", 105)
		assert.Empty(t, findTablesContaining(t, store, privateText))
		assert.Len(t, app.listEvents("UserDeleted"), 1)
		alice.getPointLedger().requireFields("items.#.amount", []int{10, 1, 10, 100})
		bob.get(bob.clientPath+"/messages").requireFields("items.0.content", "bob's")
		alice.postPoints("refunds", body{"message_id": first.getString("message.id")}).requireFields("account.balance", 91)
		alice.adjustPoints(body{"direction": -1, "amount": 91}).requireFields("account.balance", 0)

		for _, r := range []apiResponse{
			alice.get(mePath), alice.postUserMessage("hi"), alice.delete(mePath), app.backend.put(alice.path, body{}),
			alice.postAssistantMessage(body{"points": 1}), alice.postPoints("holds", body{"amount": 1}), app.backend.patch(alice.backendPath, body{"title": privateText}),
			alice.postPoints("grants", body{"amount": 1}),
		} {
			r.requireStatus(http.StatusForbidden, "USER_DELETED")
		}
		app.backend.delete(app.newUser("nobody").path).requireStatus(http.StatusNotFound, "USER_NOT_FOUND")
	})
}

func TestUserRestoreGrantsNoWelcomePointsAndKeepsTextErased(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		message := body{"event_id": "e", "content": "old"}
		alice.post(alice.clientPath+"/messages", message).requireOK()
		app.backend.delete(alice.path).requireOK()
		restored := app.backend.put(alice.path, body{"restore": true, "username": "back"}).requireFields("username", "back", "created_at_ms", epoch, "settings.version", 1)
		assert.False(t, restored.getField("deleted_at_ms").Exists())
		app.backend.put(alice.path, body{"restore": true}).requireFields("username", "back")
		assert.Len(t, app.listEvents("UserRestored"), 1)

		alice.get("/api/v1/points/me").requireFields("balance", 100)
		alice.post(alice.clientPath+"/messages", message).requireFields("message.content", "")
		alice.postUserMessage("new").requireOK()
		alice.get(alice.clientPath+"/messages").requireFields("items.#.content", []string{"", "new"})
	})
}

func TestDeletionRacesMessages(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		instances, hold := []chatUser{alice, alice.withInstance(startInstance(t, app.instance.store))}, alice.placeHold(50)
		responses := runConcurrently(41, func(i int) apiResponse {
			if i == 20 {
				return app.backend.delete(alice.path)
			}
			return instances[i%2].postAssistantMessage(body{"content": "hush-hush", "hold_id": hold, "keep_hold": true})
		})
		assert.Equal(t, map[string]int{"OK": 41}, countByCode(responses))
		assert.Empty(t, findTablesContaining(t, app.instance.store, "hush-hush"))
		alice.getPoints().requireFields("balance", 20)
	})
}

func TestSearchUsers(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		app := s.newApp("eryao", nil)
		for id, name := range map[string]string{
			"al": "alma", "al2": "Bo", "u1": "ALICE", "u2": "alice", "u3": "al/ex", "u4": "a%", "u5": "小爱同学", "u6": "alone",
		} {
			app.backend.put(app.newUser(id).path, body{"username": name}).requireOK()
		}
		app.backend.delete(app.newUser("u6").path).requireOK()
		s.newApp("other", nil).newFundedUser("alien", 0)

		for q, expected := range map[string][]string{
			"al": {"al", "al2", "u3", "u1", "u2"}, "Ali": {"u1", "u2"}, "a%": {"u4"}, "小爱": {"u5"}, "u6": {"u6"}, "zz": nil,
			"": {"al", "al2", "u1", "u2", "u3", "u4", "u5", "u6"},
		} {
			for _, limit := range []string{"1", "2", "20"} {
				assert.Equal(t, expected, collectField(app.admin.listAllPages("/v1/admin/users?limit="+limit+"&q="+url.QueryEscape(q)), "user_id"), q)
			}
		}
		app.backend.get("/v1/admin/users").requireStatus(http.StatusForbidden, "FORBIDDEN")
	})
}
