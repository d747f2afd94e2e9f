package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/fakeim"
	"perkwallet/e2e/testenv"
)

func (a tenant) authorizeRoomAction(request body) apiResponse {
	return a.backend.post("/internal/v1/rooms/lobby/authorize", request)
}

func (u user) joinRoom(room, id string) apiResponse {
	return u.app.backend.post("/internal/v1/rooms/"+room+"/joins", body{"command_id": id, "user_id": u.id})
}

func (u user) announceOnline(id string) apiResponse {
	return u.post("/api/v1/vip/online-notice", body{"command_id": id})
}

// newVip9User registers a user who has purchased level 9, which has every benefit of the tiered preset.
func (a tenant) newVip9User(id string) user {
	a.t.Helper()
	u := a.newFundedUser(id, 900)
	u.purchaseVip(9).requireOK()
	return u
}

func (a tenant) newIMSink(im *fakeim.Server, key string) string {
	a.t.Helper()
	return a.admin.post(sinksPath, body{
		"kind": "tencent_im", "base_url": im.URL, "sdk_app_id": fakeim.SdkAppID, "identifier": fakeim.Identifier, "secret_key": key, "global_group_id": "everyone",
	}).requireOK().getString("sink_id")
}

func TestVip9KickProtectionAndNoticeDelivery(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store, withJobs, allowLoopback)
		s.setClock(epoch)
		app, im := s.newVipApp("fami", tieredPreset), fakeim.Start(t)
		alice, bob := app.newFundedUser("alice", 900), app.newFundedUser("bob", 0)
		app.backend.put(alice.path, body{"username": `爱丽丝 "A"`, "avatar_url": "https://example.com/a.png"}).requireOK()
		hook, imSink := app.newReceiver(body{}), app.newIMSink(im, fakeim.Key)
		before := len(app.listEvents(""))

		kick := body{"action": "kick", "actor_id": "bob", "target_id": "alice"}
		app.authorizeRoomAction(kick).requireFields("allowed", true, "reason", "")
		alice.purchaseVip(9).requireOK()
		app.authorizeRoomAction(kick).requireFields("allowed", false, "reason", "TARGET_PROTECTED")
		notice := body{"user_id": "alice", "username": `爱丽丝 "A"`, "avatar_url": "https://example.com/a.png", "level": 9}
		joined := alice.joinRoom("lobby", newID()).requireFields("room_entry_notice", notice).getString("event_id")
		bob.joinRoom("lobby", newID()).requireFields("room_entry_notice", nil)
		online := alice.announceOnline(newID()).requireOK().getString("event_id")
		app.waitForSinkCatchUp(hook.id)
		app.waitForSinkCatchUp(imSink)

		actual := hook.listEvents()
		require.Equal(t, []string{"WalletBalanceChanged", "VipMembershipChanged", "RoomUserJoined", "RoomUserJoined", "VipOnlineNotice"}, pluckField(actual, "type"))
		require.Equal(t, pluckField(app.listEvents("")[before:], "@this"), pluckField(actual, "@this"))
		require.Equal(t, pluckField(actual, "event_id"), hook.listAttemptIDs())
		require.JSONEq(t, encodeJSON(body{"room_id": "lobby", "room_entry_notice": notice}), actual[2].Get("data").Raw)
		require.JSONEq(t, encodeJSON(notice), actual[4].Get("data").Raw)

		delivered := im.ListDelivered()
		require.Len(t, delivered, 2)
		if delivered[0].Group != "lobby" { // Ordering is guaranteed only within a group.
			slices.Reverse(delivered)
		}
		require.Equal(t, []string{"lobby", "room_entry_notice", "room_system_message"}, []string{delivered[0].Group, delivered[0].Desc, delivered[0].Ext})
		require.Equal(t, []string{"everyone", "vip_online_notice", "im_broadcast"}, []string{delivered[1].Group, delivered[1].Desc, delivered[1].Ext})
		notice["occurred_at_ms"], notice["event_id"], notice["broadcast_type"], notice["scope"] = epoch, online, "vip_online_notice", "global"
		require.JSONEq(t, encodeJSON(notice), delivered[1].Data.Raw)
		notice["room_id"], notice["event_id"], notice["broadcast_type"], notice["scope"] = "lobby", joined, "room_entry_notice", "room"
		require.JSONEq(t, encodeJSON(notice), delivered[0].Data.Raw)
	})
}

func TestRoomActionsAreAuthorizedByBenefit(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("fami", tieredPreset)
		app.newVip9User("vip")
		app.newFundedUser("low", 100).purchaseVip(1).requireOK()
		requireDecision := func(app tenant, action, actor, target, source, reason string) {
			t.Helper()
			app.authorizeRoomAction(body{"action": action, "actor_id": actor, "target_id": target, "source": source}).requireFields("allowed", reason == "", "reason", reason)
		}
		for _, row := range [][5]string{
			{"kick", "low", "vip", "room", "TARGET_PROTECTED"},
			{"mute", "low", "vip", "room", "TARGET_PROTECTED"},
			{"unmute", "low", "vip", "room", ""},
			{"kick", "low", "vip", "platform", ""},
			{"mute", "low", "vip", "platform", ""},
			{"kick", "vip", "low", "room", ""},
			{"kick", "vip", "stranger", "room", ""},
			{"set_custom_background", "vip", "low", "room", ""},
			{"set_custom_background", "low", "vip", "room", "BENEFIT_REQUIRED"},
			{"set_custom_background", "stranger", "vip", "room", "BENEFIT_REQUIRED"},
			{"set_custom_background", "low", "vip", "platform", ""},
		} {
			requireDecision(app, row[0], row[1], row[2], row[3], row[4])
		}
		requireDecision(s.newVipApp("lalu", legacyPreset), "set_custom_background", "low", "low", "room", "")

		app.editLevel(1, body{"benefits": []body{{"benefit_code": "anti_kick"}}}).requireOK()
		app.editLevel(9, body{"benefits": []body{{"benefit_code": "anti_mute"}}}).requireOK()
		requireDecision(app, "kick", "vip", "low", "room", "TARGET_PROTECTED")
		requireDecision(app, "kick", "low", "vip", "room", "")
		s.setClock(epoch + 30*day)
		requireDecision(app, "mute", "low", "vip", "room", "")

		app.authorizeRoomAction(body{"action": "kick", "actor_id": "low"}).requireInvalidArgument("target_id")
		app.authorizeRoomAction(body{"action": "ban", "actor_id": "low"}).requireInvalidArgument("action")
		app.newUser("vip").joinRoom("a%20b", newID()).requireInvalidArgument("room_id")
		app.newUser("stranger").joinRoom("lobby", newID()).requireStatus(http.StatusNotFound, "USER_NOT_FOUND")
	})
}

func TestNoticesRespectSettingsAndStoreNoUsername(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store).newVipApp("fami", tieredPreset)
		alice := app.newVip9User("alice")
		app.backend.put(alice.path, body{"username": "First Name"}).requireOK()
		app.newUser("bob").announceOnline(newID()).requireConflict("BENEFIT_REQUIRED")
		alice.post("/api/v1/vip/online-notice", body{"command_id": newID(), "username": "Admin"}).requireInvalidArgument("username")
		joined, online := alice.joinRoom("lobby", "j").requireOK(), alice.announceOnline("o").requireOK()

		alice.patch("/api/v1/vip/settings", body{"room_entry_notice_enabled": false, "online_global_notice_enabled": false}).requireOK()
		alice.joinRoom("lobby", newID()).requireFields("room_entry_notice", nil)
		alice.announceOnline(newID()).requireConflict("NOTICE_DISABLED")
		require.True(t, alice.joinRoom("lobby", "j").requireFields("@this", decodeJSON(t, joined.getData())).isReplayed())
		require.True(t, alice.announceOnline("o").requireFields("event_id", online.getString("event_id")).isReplayed())
		alice.joinRoom("another", "j").requireConflict("IDEMPOTENCY_CONFLICT")

		app.backend.put(alice.path, body{"username": "Second Name"}).requireOK()
		alice.joinRoom("lobby", "j").requireReplayOf(joined)
		require.Equal(t, []string{"Second Name"}, pluckField(app.listEvents("VipOnlineNotice"), "data.username"))
		var usernameRowCount int
		require.NoError(t, store.OpenSQL(t).QueryRowContext(t.Context(), `SELECT (SELECT count(*) FROM events WHERE data LIKE '% Name%')
			+ (SELECT count(*) FROM command_receipts WHERE reply LIKE '% Name%')`).Scan(&usernameRowCount))
		require.Zero(t, usernameRowCount)

		app.instance.setClock(epoch)
		app.runJob("prune")
		require.Empty(t, findTablesContaining(t, store, "First Name"), "the username is pruned with the join's idempotency record")
	})
}

func TestUserDeletionErasesNotices(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store, allowLoopback).newVipApp("fami", tieredPreset)
		alice := app.newVip9User("alice")
		app.backend.put(alice.path, body{"username": "Wonder", "avatar_url": "/Wonder.png"}).requireOK()
		rejecting, unavailable := app.newReceiver(body{}), app.newReceiver(body{})
		rejecting.setResponseStatus(http.StatusBadRequest)
		unavailable.setResponseStatus(http.StatusServiceUnavailable)
		alice.joinRoom("lobby", "j").requireOK()
		alice.announceOnline(newID()).requireOK()
		app.runJob("deliver-events")
		parked := func() apiResponse {
			return app.admin.get(sinksPath + "/" + rejecting.id + "/parked-events").requireOK()
		}
		require.Contains(t, parked().text, "Wonder")

		app.backend.delete(alice.path).requireOK()
		unavailable.setResponseStatus(http.StatusOK)
		app.runJob("deliver-events")
		require.Equal(t, []string{"RoomUserJoined", "VipOnlineNotice", "UserDeleted"}, pluckField(unavailable.listEvents(), "type"))
		require.NotContains(t, fmt.Sprint(unavailable.listEvents(), app.listEvents(""), parked().text, alice.joinRoom("lobby", "j").requireOK().text), "Wonder")
		alice.joinRoom("lobby", newID()).requireStatus(http.StatusForbidden, "USER_DELETED")

		erased := alice.joinRoom("lobby", "j").requireFields("room_entry_notice.username", app.backend.get(alice.path).getString("username"))
		app.backend.put(alice.path, body{"restore": true, "username": "Back"}).requireOK()
		alice.joinRoom("lobby", "j").requireReplayOf(erased)
	})
}

func TestOnlineNoticesAreLimitedAcrossInstances(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		first, second := startInstance(t, store), startInstance(t, store)
		first.setClock(epoch)
		second.setClock(epoch)
		app := first.newVipApp("fami", tieredPreset)
		alice := []user{app.newVip9User("alice"), app.withInstance(second).newUser("alice")}
		require.Equal(t, map[string]int{"OK": 20}, countByCode(runConcurrently(20, func(i int) apiResponse { return alice[i%2].announceOnline("once") })))
		responses := runConcurrently(20, func(i int) apiResponse { return alice[i%2].announceOnline(newID()) })
		require.Equal(t, map[string]int{"OK": 9, "RATE_LIMITED": 11}, countByCode(responses))
		rateLimited := responses[slices.IndexFunc(responses, func(r apiResponse) bool { return r.status == http.StatusTooManyRequests })]
		require.Equal(t, "60", rateLimited.header.Get("Retry-After"))
		require.True(t, alice[0].announceOnline("once").requireOK().isReplayed())

		first.setClock(epoch + 59_999)
		alice[0].announceOnline("later").requireStatus(http.StatusTooManyRequests, "RATE_LIMITED")
		first.setClock(epoch + 60_000)
		alice[0].announceOnline("later").requireOK()
		require.Len(t, app.listEvents("VipOnlineNotice"), 11)
	})
}

func TestIMSinkRetriesParksAndDrops(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store, allowLoopback)
		s.setClock(epoch)
		app, im, otherIM := s.newVipApp("fami", tieredPreset), fakeim.Start(t), fakeim.Start(t)
		alice := app.newVip9User("alice")
		id, wrongKey := app.newIMSink(im, fakeim.Key), app.newIMSink(otherIM, secretPrefix)

		im.InjectFaults(fakeim.Fault{Body: fakeim.DroppedResponse}, fakeim.Fault{Delivers: true, Body: fakeim.FormatFailure(60008, "timed out: {usersig}")})
		alice.announceOnline(newID()).requireOK()
		for _, expected := range []string{"Tencent IM dropped the message: MsgFreqCtrl", "Tencent IM error 60008: timed out: …"} {
			app.runJob("deliver-events")
			require.Equal(t, []any{"retrying", expected}, app.getSink(id).Get("[status,last_error]").Value())
		}
		app.runJob("deliver-events")
		require.Equal(t, slices.Repeat(im.ListRandoms()[:1], 3), im.ListRandoms())
		require.Len(t, im.ListDelivered(), 1)
		require.Contains(t, app.getSink(wrongKey).Get("last_error").Str, "70009")
		require.Empty(t, otherIM.ListDelivered())

		alice.joinRoom("stale", newID()).requireOK()
		s.setClock(epoch + 1)
		alice.joinRoom(fakeim.MissingGroup, newID()).requireOK()
		alice.joinRoom("fresh", newID()).requireOK()
		s.setClock(epoch + 60_001)
		app.runJob("deliver-events")
		require.Len(t, im.ListDelivered(), 2)
		require.Equal(t, "fresh", im.ListDelivered()[1].Group)
		require.JSONEq(t, `["active",0,1,1]`, app.getSink(id).Get("[status,lag,parked,dropped]").Raw)
		app.admin.get(sinksPath+"/"+id+"/parked-events").requireFields("items.#.data.room_id", []string{fakeim.MissingGroup},
			"items.0.data.room_entry_notice.username", im.ListDelivered()[1].Data.Get("username").Str)
		require.NotContains(t, app.admin.get(sinksPath).text+app.admin.get("/v1/admin/audit-log").text, fakeim.Key)
	})
}
