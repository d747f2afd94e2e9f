package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"perkwallet/e2e/testenv"
)

var balanceEventTypes = []string{"WalletBalanceChanged"}

func TestSinksAreValidatedListedAndAudited(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		app, other := s.newApp("fami", nil), s.newApp("lalu", nil)
		const url = "http://127.0.0.1:1"
		for field, request := range map[string]body{
			"kind":                 {"kind": "kafka"},
			"url: is required":     {"kind": "webhook"},
			"url: must be":         {"kind": "webhook", "url": "ftp://127.0.0.1"},
			"stream":               {"kind": "webhook", "url": url, "stream": "s"},
			"batch_size":           {"kind": "webhook", "url": url, "batch_size": 1001},
			"event_types":          {"kind": "webhook", "url": url, "event_types": []string{"WalletChanged"}},
			"PERKWALLET_REDIS_URL": {"kind": "redis_stream", "stream": "s"},
			"secret_key":           {"kind": "tencent_im", "base_url": url, "sdk_app_id": 1, "identifier": "a", "global_group_id": "g"},
		} {
			app.admin.post(sinksPath, request).requireInvalidArgument(field)
		}

		hook := app.newReceiver(body{})
		app.newFundedUser("alice", 5)
		app.runJob("deliver-events")
		require.Empty(t, hook.listAttemptIDs(), "loopback was not allowed")
		listed := app.newKey("viewer").get(sinksPath).requireFields("items.#", 1, "items.0.kind", "webhook", "items.0.status", "retrying", "items.0.lag", 2)
		require.Contains(t, listed.getString("items.0.last_error"), "PERKWALLET_SINK_ALLOW_CIDRS")

		other.admin.get(sinksPath).requireFields("items", []any{})
		other.admin.get(sinksPath+"/"+hook.id+"/parked-events").requireStatus(http.StatusNotFound, "SINK_NOT_FOUND")
		other.admin.delete(sinksPath+"/"+hook.id).requireStatus(http.StatusNotFound, "SINK_NOT_FOUND")
		app.admin.delete(sinksPath + "/" + hook.id).requireOK()
		audited := app.admin.get("/v1/admin/audit-log").requireFields(`items.#(target=="`+hook.id+`")#.action`, []string{"sink.delete", "sink.create"})
		for _, secret := range []string{hook.secret, secretPrefix} {
			require.NotContains(t, listed.text+audited.text, secret)
		}
		require.Equal(t, map[string]int{"OK": 20, "LIMIT_EXCEEDED": 2}, countByCode(runConcurrently(22, func(int) apiResponse {
			return other.admin.post(sinksPath, body{"kind": "webhook", "url": url})
		})))
	})
}

func TestFailingSinkIsAttemptedOncePerRunWithoutEventLoss(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store, allowLoopback).newApp("fami", nil)
		alice := app.newFundedUser("alice", 99)
		hook := app.newReceiver(body{"event_types": balanceEventTypes})
		alice.creditCoins(1).requireOK()
		app.newFundedUser("bob", 2)
		for i, status := range []int{http.StatusInternalServerError, http.StatusUnauthorized, http.StatusGone} {
			hook.setResponseStatus(status)
			app.runJob("deliver-events")
			require.Len(t, hook.listAttemptIDs(), i+1)
			require.JSONEq(t, encodeJSON([]any{"retrying", 3, i + 1, 0}), app.getSink(hook.id).Get("[status,lag,failures,parked]").Raw)
			require.Contains(t, app.getSink(hook.id).Get("last_error").Str, strconv.Itoa(status))
		}
		hook.setResponseStatus(http.StatusOK)
		app.runJob("deliver-events")
		require.Equal(t, []string{"1", "2"}, pluckField(hook.listEvents(), "data.amount"))
		require.Len(t, slices.Compact(hook.listAttemptIDs()), 2, "a retry keeps its webhook-id")
		require.JSONEq(t, `["active",0,0]`, app.getSink(hook.id).Get("[status,lag,failures]").Raw)
	})
}

func TestRejectedEventsAreParkedAndResent(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store, allowLoopback).newApp("fami", nil)
		alice := app.newFundedUser("alice", 0)
		hook := app.newReceiver(body{"batch_size": 100})
		hook.setHandler(func(events []gjson.Result) int {
			if slices.ContainsFunc(events, func(e gjson.Result) bool { return e.Get("data.amount").Int()%3 == 0 }) {
				return http.StatusUnprocessableEntity
			}
			return http.StatusOK
		})
		for amount := range int64(10) {
			alice.creditCoins(amount + 1).requireOK()
		}
		app.runJob("deliver-events")
		require.Equal(t, []string{"1", "2", "4", "5", "7", "8", "10"}, pluckField(hook.listEvents(), "data.amount"))
		path := sinksPath + "/" + hook.id + "/parked-events"
		parked := app.admin.listAllPages(path + "?limit=2")
		require.Equal(t, []string{"9", "6", "3"}, pluckField(parked, "data.amount"))
		require.Equal(t, "HTTP 422 Unprocessable Entity", parked[0].Get("error").Str)

		app.admin.post(path+"/resend", nil).requireFields("count", 3)
		app.runJob("deliver-events")
		app.admin.get(path).requireFields("items.#.queued", []bool{false, false, false})

		hook.setResponseStatus(http.StatusOK)
		resentPath, discardedPath := path+"/"+parked[0].Get("seq").Raw, path+"/"+parked[1].Get("seq").Raw
		app.admin.post(resentPath+"/resend", nil).requireFields("count", 1)
		app.admin.delete(discardedPath).requireFields("count", 1)
		app.admin.post(discardedPath+"/resend", nil).requireStatus(http.StatusNotFound, "PARKED_EVENT_NOT_FOUND")
		app.runJob("deliver-events")
		require.Equal(t, []string{"9"}, pluckField(hook.listEvents()[7:], "data.amount"))
		require.JSONEq(t, `[0,1]`, app.getSink(hook.id).Get("[lag,parked]").Raw)
		app.admin.delete(path).requireFields("count", 1)
	})
}

func TestUnresponsiveSinkIsIsolatedAndFailsOverAfterCrash(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store, withJobs, allowLoopback)
		app := s.newApp("fami", nil)
		alice := app.newFundedUser("alice", 0)
		db := store.OpenSQL(t)
		unresponsive, healthy := app.newReceiver(body{}), app.newReceiver(body{})
		unresponsive.setHandler(func([]gjson.Result) int {
			<-t.Context().Done()
			return http.StatusGatewayTimeout
		})
		for amount := range int64(3) {
			alice.creditCoins(amount + 1).requireOK()
			waitUntil(t, "the healthy sink gets the event", func() bool { return len(healthy.listEvents()) > int(amount) })
		}
		waitUntil(t, "the unresponsive sink is attempted", func() bool { return len(unresponsive.listAttemptIDs()) > 0 })
		secondApp := app.withInstance(startInstance(t, store, withJobs, allowLoopback))
		getLeaseExpiry := func() (ms int64) {
			_ = db.QueryRowContext(t.Context(), "SELECT leased_until_ms FROM sinks WHERE sink_id = $1", unresponsive.id).Scan(&ms)
			return ms
		}
		first := getLeaseExpiry()
		waitUntil(t, "the blocked worker renews its lease", func() bool { return getLeaseExpiry() > first })
		require.Len(t, unresponsive.listAttemptIDs(), 1, "the other instance does not deliver to a leased sink")
		s.kill()

		unresponsive.setResponseStatus(http.StatusOK)
		secondApp.waitForSinkCatchUp(unresponsive.id)
		require.Equal(t, []string{"1", "2", "3"}, pluckField(unresponsive.listEvents(), "data.amount"))
	})
}

func TestTwoInstancesDeliverEachEventOnceAndInOrder(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		first := startInstance(t, store, withJobs, allowLoopback).newApp("fami", nil)
		apps := []tenant{first, first.withInstance(startInstance(t, store, withJobs, allowLoopback)), first.withInstance(startInstance(t, store, allowLoopback))}
		hooks := []*webhookReceiver{first.newReceiver(body{}), first.newReceiver(body{"batch_size": 7})}
		before := len(first.listEvents(""))
		for round := range 4 {
			require.Equal(t, map[string]int{"OK": 30}, countByCode(runConcurrently(30, func(i int) apiResponse {
				if app := apps[i%3]; i >= 3 {
					return app.backend.put(fmt.Sprintf("/internal/v1/users/u%d-%d", round, i), body{})
				}
				return apps[i].admin.post("/v1/admin/jobs/deliver-events/run", nil)
			})))
		}
		apps[2].newFundedUser("last", 1) // This instance runs no jobs, so the others detect the event only by polling.
		for _, hook := range hooks {
			first.waitForSinkCatchUp(hook.id)
			require.Equal(t, pluckField(first.listEvents("")[before:], "seq"), pluckField(hook.listEvents(), "seq"))
		}
	})
}

func TestPruningWaitsForSinksUntilMaxRetention(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store, allowLoopback)
		s.setClock(epoch)
		app := s.newVipApp("fami", tieredPreset)
		alice := app.newVip9User("alice")
		joined, delivered := alice.joinRoom("lobby", "j").requireOK().getString("event_id"), len(app.listEvents(""))
		failing := app.newReceiver(body{})
		failing.setResponseStatus(http.StatusBadGateway)
		credit := body{"command_id": "c", "amount": 1, "reason": "top-up"}
		app.backend.post(alice.path+"/coins/credits", credit).requireOK()
		pruneAt := func(now int64) {
			s.setClock(now)
			app.runJob("prune")
		}
		readFeedAfter := func(seq int) apiResponse { return app.backend.get("/internal/v1/events?after=" + strconv.Itoa(seq)) }

		pruneAt(epoch + 7*day - 1)
		alice.joinRoom("lobby", "j").requireFields("event_id", joined)
		pruneAt(epoch + 30*day)
		require.False(t, alice.joinRoom("lobby", "j").requireOK().isReplayed())
		readFeedAfter(0).requireOK()

		// An event's age excludes the longest interval without an event, which is 30 days from here on.
		creditAt := func(now int64) {
			s.setClock(now)
			alice.creditCoins(1).requireOK()
		}
		creditAt(epoch + 30*day + 1)
		pruneAt(epoch + 60*day)
		readFeedAfter(0).requireOK()

		pruneAt(epoch + 60*day + 1)
		readFeedAfter(delivered - 1).requireConflict("CURSOR_EXPIRED")
		readFeedAfter(delivered).requireFields("items.#.type", []string{"WalletBalanceChanged", "RoomUserJoined", "WalletBalanceChanged"})
		require.JSONEq(t, encodeJSON([]any{"active", 3, 60*day + 1}), app.getSink(failing.id).Get("[status,lag,lag_ms]").Raw)

		pruneAt(epoch + 365*day)
		readFeedAfter(delivered).requireOK()

		creditAt(epoch + 60*day + 1)
		creditAt(epoch + 90*day + 1)
		pruneAt(epoch + 120*day + 1)
		readFeedAfter(delivered).requireConflict("CURSOR_EXPIRED")
		app.runJob("deliver-events")
		require.Equal(t, "disabled", app.getSink(failing.id).Get("status").Str)
		require.Empty(t, failing.listAttemptIDs())
		require.True(t, app.backend.post(alice.path+"/coins/credits", credit).requireOK().isReplayed())
	})
}

func TestEachRebateCreatesOneSystemMessage(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		const path = "/api/v1/users/me/system-messages"
		s := startInstance(t, store)
		s.setClock(epoch - hour)
		app := s.newVipApp("fami", tieredPreset)
		alice, bob := app.newVip9User("alice"), app.newVip9User("bob")
		bob.patch("/api/v1/users/me", body{"settings": body{"preferences": body{"interface_language": "en-GB"}}}).requireOK()

		s.setClock(epoch)
		app.runJob("daily-rebate")
		alice.get(path).requireFields("items", []any{})
		require.Equal(t, map[string]int{"OK": 8}, countByCode(runConcurrently(8, func(int) apiResponse { return app.admin.post("/v1/admin/jobs/deliver-events/run", nil) })))
		rebate := alice.get("/api/v1/vip/coin-rebates/current").getString("rebate.rebate_id")
		alice.get(path).requireFields("items.#", 1, "items.0.kind", "vip_coin_rebate", "items.0.title", "VIP金币返现", "items.0.rebate_id", rebate, "items.0.created_at_ms", epoch)
		bob.get(path).requireFields("items.#.title", []string{"VIP coin rebate"})
		app.newUser("carol").get(path).requireFields("items", []any{})

		s.setClock(epoch + day)
		app.runJob("daily-rebate")
		startInstance(t, store, withJobs)
		waitUntil(t, "the background job projects it", func() bool { return alice.get(path).getInt("items.#") == 2 })
		require.Equal(t, rebate, pluckField(alice.listAllPages(path+"?limit=1"), "rebate_id")[1])
	})
}
