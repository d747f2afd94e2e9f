package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"perkwallet/e2e/fakeim"
	"perkwallet/e2e/testenv"
)

func TestPausedSinkKeepsItsCursor(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store, withJobs, allowLoopback)
		app := s.newApp("fami", nil)
		alice, hook, control := app.newFundedUser("alice", 0), app.newReceiver(body{}), app.newReceiver(body{})
		path := sinksPath + "/" + hook.id
		app.newKey("viewer").post(path+"/pause", nil).requireStatus(http.StatusForbidden, "FORBIDDEN")
		s.newApp("lalu", nil).admin.post(path+"/pause", nil).requireStatus(http.StatusNotFound, "SINK_NOT_FOUND")
		for amount := range int64(2) {
			app.admin.post(path+"/pause", nil).requireFields("status", "paused")
			alice.creditCoins(amount + 1).requireOK()
		}
		app.runJob("deliver-events")
		require.Len(t, control.listEvents(), 2)
		require.Empty(t, hook.listAttemptIDs())
		require.JSONEq(t, `["paused",2]`, app.getSink(hook.id).Get("[status,lag]").Raw)

		app.admin.post(path+"/resume", nil).requireFields("status", "active")
		app.waitForSinkCatchUp(hook.id)
		require.Equal(t, []string{"1", "2"}, pluckField(hook.listEvents(), "data.amount"))
		app.admin.get("/v1/admin/audit-log").requireFields(`items.#(target=="`+hook.id+`")#.action`, []string{"sink.resume", "sink.pause", "sink.create"})
	})
}

func TestCopyPausesSinks(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, target testenv.Store) {
		source := testenv.NewSQLiteStore(t)
		app := startInstance(t, source).newApp("fami", nil)
		alice, hook := app.newFundedUser("alice", 0), app.newReceiver(body{})
		alice.creditCoins(7).requireOK()
		output := runCommand(t, source, nil, "copy", "--from", source.URL, "--to", target.URL)
		require.Contains(t, output, "sinks in the copy are paused")
		require.Equal(t, "active", app.getSink(hook.id).Get("status").Str)

		copied := app.withInstance(startInstance(t, target, allowLoopback))
		copied.runJob("deliver-events")
		require.Empty(t, hook.listAttemptIDs())
		require.JSONEq(t, `["paused",1]`, copied.getSink(hook.id).Get("[status,lag]").Raw)
		copied.admin.post(sinksPath+"/"+hook.id+"/resume", nil).requireOK()
		copied.runJob("deliver-events")
		require.Equal(t, []string{"7"}, pluckField(hook.listEvents(), "data.amount"))
	})
}

func TestWebhookURLIsRedactedForViewers(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		const origin, token = "http://127.0.0.1:1", "token-in-the-path"
		s := startInstance(t, store)
		app := s.newApp("fami", nil)
		definition := body{"kind": "webhook", "url": origin + "/hooks/" + token + "#" + token}
		app.admin.delete(sinksPath + "/" + app.admin.post(sinksPath, definition).requireOK().getString("sink_id")).requireOK()
		app.admin.post(sinksPath, definition).requireOK()
		app.newFundedUser("alice", 1)
		app.runJob("deliver-events")
		_, err := store.OpenSQL(t).ExecContext(t.Context(), `INSERT INTO audit_log
			(app_code, id, operator_id, operator_role, action, target, before_json, after_json, request_id, created_at_ms)
			VALUES ('fami', '`+newID()+`', 'root', 'root', 'sink.create', 'format-1', 'null', '`+encodeJSON(definition)+`', 'r', 1)`)
		require.NoError(t, err)

		viewer := app.newKey("viewer")
		session := s.newConsoleClient(viewer.credential)
		for _, response := range []apiResponse{
			viewer.get(sinksPath).requireFields("items.0.url", origin, "items.0.status", "retrying"),
			viewer.get("/v1/admin/audit-log").requireFields(`items.#(target=="format-1").after.url`, origin),
			session.get("/apps/fami/sinks"), session.get("/apps/fami/overview"), session.get("/apps/fami/audit"),
		} {
			require.Contains(t, response.text, origin, response.request)
			require.NotContains(t, response.text, token, response.request)
		}
		require.Contains(t, app.admin.get(sinksPath).text, token)
	})
}

func TestParkedEventsAreRetriedAutomatically(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store, withJobs, allowLoopback).newApp("fami", nil)
		alice, hook := app.newFundedUser("alice", 0), app.newReceiver(body{})
		hook.setResponseStatus(http.StatusBadRequest)
		alice.creditCoins(1).requireOK()
		app.waitForSinkCatchUp(hook.id)
		require.JSONEq(t, `["retrying",1]`, app.getSink(hook.id).Get("[status,parked]").Raw)

		// The retry at 5 s gets another kind of error, which must not block later events.
		hook.setHandler(func(events []gjson.Result) int {
			return map[int64]int{1: http.StatusInternalServerError, 2: http.StatusOK}[events[0].Get("data.amount").Int()]
		})
		listParked := func() apiResponse { return app.admin.get(sinksPath + "/" + hook.id + "/parked-events") }
		waitUntil(t, "the second attempt is recorded", func() bool { return listParked().getInt("items.0.attempts") == 2 })
		parked := listParked()
		require.InDelta(t, 315_000, parked.getInt("items.0.retry_at_ms")-parked.getInt("items.0.parked_at_ms"), 15_000)
		alice.creditCoins(2).requireOK()
		app.waitForSinkCatchUp(hook.id)

		hook.setResponseStatus(http.StatusOK)
		_, err := store.OpenSQL(t).ExecContext(t.Context(), "UPDATE sink_parked_events SET retry_at_ms = 1")
		require.NoError(t, err)
		waitUntil(t, "the sink is active", func() bool { return app.getSink(hook.id).Get("[status,parked]").Raw == `["active",0]` })
		require.Equal(t, []string{"2", "1"}, pluckField(hook.listEvents(), "data.amount"))
	})
}

func TestIMRejectionFailsOnlyThatMessage(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app, im := startInstance(t, store, allowLoopback).newVipApp("fami", tieredPreset), fakeim.Start(t)
		alice, id := app.newVip9User("alice"), app.newIMSink(im, fakeim.Key)
		for _, code := range []int{10007, 10100, 10200} {
			im.InjectFaults(fakeim.Fault{Body: fakeim.FormatFailure(code, "rejected")})
			alice.joinRoom("lobby", newID()).requireOK()
		}
		app.runJob("deliver-events")
		require.JSONEq(t, `["failing",0,3,0]`, app.getSink(id).Get("[status,lag,parked,retry_at_ms]").Raw)
		alice.joinRoom("lobby", newID()).requireOK()
		app.runJob("deliver-events")
		require.Len(t, im.ListDelivered(), 1)
		require.Equal(t, "active", app.getSink(id).Get("status").Str)
	})
}

func TestIMRoomsAreSentConcurrentlyAndEachInOrder(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		const roomCount = 12
		app, im := startInstance(t, store, allowLoopback).newVipApp("fami", tieredPreset), fakeim.Start(t)
		var mu sync.Mutex
		inFlightRooms, maxInFlight := map[string]bool{}, 0
		slowProxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			text, _ := io.ReadAll(request.Body)
			request.Body = io.NopCloser(strings.NewReader(string(text)))
			room := gjson.GetBytes(text, "GroupId").Str
			mu.Lock()
			if inFlightRooms[room] {
				t.Errorf("room %s has two requests in flight", room)
			}
			inFlightRooms[room] = true
			maxInFlight = max(maxInFlight, len(inFlightRooms))
			mu.Unlock()
			time.Sleep(100 * time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			delete(inFlightRooms, room)
			im.ServeHTTP(w, request)
		}))
		t.Cleanup(slowProxy.Close)
		im.URL = slowProxy.URL
		alice, id := app.newVip9User("alice"), app.newIMSink(im, fakeim.Key)
		expected, actual := map[string][]string{}, map[string][]string{}
		for i := range 3 * roomCount {
			room := fmt.Sprint("room-", i%roomCount)
			expected[room] = append(expected[room], alice.joinRoom(room, newID()).requireOK().getString("event_id"))
		}
		im.InjectFaults(fakeim.Fault{Status: http.StatusBadGateway})
		app.runJob("deliver-events")
		require.Equal(t, "retrying", app.getSink(id).Get("status").Str)
		app.runJob("deliver-events")

		for _, message := range im.ListDelivered() {
			actual[message.Group] = append(actual[message.Group], message.Data.Get("event_id").Str)
		}
		require.Equal(t, expected, actual)
		mu.Lock()
		defer mu.Unlock()
		require.Greater(t, maxInFlight, roomCount/2)
	})
}

func TestConsoleShowsSinkStateAndApplicableActions(t *testing.T) {
	t.Parallel()
	s := startInstance(t, testenv.NewSQLiteStore(t), allowLoopback)
	app := s.newApp("fami", nil)
	alice, hook := app.newFundedUser("alice", 0), app.newReceiver(body{})
	hook.setResponseStatus(http.StatusBadRequest)
	alice.creditCoins(1).requireOK()
	app.runJob("deliver-events")
	session := s.newConsoleClient(app.admin.credential)
	for _, step := range []struct{ action, status, expectedAction, unexpectedAction string }{
		{"pause", "Paused", "do=resume", "do=resend"},
		{"resume", "Retrying", "do=resend", "do=resume"},
		{"discard", "Active", "do=pause", "do=resend"},
	} {
		require.Equal(t, http.StatusSeeOther, session.post("/apps/fami/sinks?do="+step.action+"&item="+hook.id).status)
		page := session.get("/apps/fami/sinks").text
		require.Contains(t, page, step.expectedAction)
		require.NotContains(t, page, step.unexpectedAction)
		for _, text := range []string{page, session.get("/apps/fami/overview").text} {
			require.Contains(t, text, ">"+step.status+"</span>")
			require.Equal(t, step.status == "Active", strings.Contains(text, `success">`+step.status))
		}
	}
}
