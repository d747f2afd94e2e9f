package e2e

import (
	"encoding/csv"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// consoleClient requests the console over plain HTTP, to inspect headers and send requests that a browser would not.
type consoleClient struct {
	t      *testing.T
	url    string
	http   *http.Client
	header http.Header
}

func (s *instance) newConsoleClient(key string) consoleClient {
	s.t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(s.t, err)
	disableRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	o := consoleClient{t: s.t, url: s.url + "/console", http: &http.Client{Transport: transport, Jar: jar, CheckRedirect: disableRedirects}, header: http.Header{}}
	if key != "" {
		require.Equal(s.t, http.StatusSeeOther, o.post("/sign-in", "key", key).status)
	}
	return o
}

func (o consoleClient) get(path string) apiResponse { return o.sendRequest(http.MethodGet, path, "") }

// post submits a form. pairs alternate name and value.
func (o consoleClient) post(path string, pairs ...string) apiResponse {
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return o.sendRequest(http.MethodPost, path, form.Encode())
}

func (o consoleClient) sendRequest(method, path, form string) apiResponse {
	request, _ := http.NewRequestWithContext(o.t.Context(), method, o.url+path, strings.NewReader(form))
	request.Header = o.header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := o.http.Do(request)
	if err != nil {
		return apiResponse{t: o.t, text: err.Error()}
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return apiResponse{t: o.t, request: method + " " + path, status: response.StatusCode, header: response.Header, text: string(text)}
}

// requirePage requires a console response with status, whose main element contains each expectedText.
func (r apiResponse) requirePage(status int, expectedText ...string) apiResponse {
	r.t.Helper()
	_, content, _ := strings.Cut(html.UnescapeString(r.text), "<main")
	require.Equal(r.t, status, r.status, "%s: %.3000s", r.request, strings.Join(strings.Fields(content), " "))
	for _, text := range expectedText {
		require.Contains(r.t, content, text, r.request)
	}
	return r
}

func TestConsoleSessionInheritsKeyPermissions(t *testing.T) {
	t.Parallel()
	store := testenv.NewSQLiteStore(t)
	s, other := startInstance(t, store), startInstance(t, store)
	app := s.newVipApp("fami", tieredPreset)
	s.newVipApp("lalu", legacyPreset)
	anonymous := s.newConsoleClient("")
	policy := anonymous.get("/apps/fami/keys").requirePage(http.StatusUnauthorized, "Sign in").header.Get("Content-Security-Policy")
	require.Contains(t, policy, "default-src 'none'")
	require.NotContains(t, policy, "unsafe")
	require.NotContains(t, anonymous.post("/sign-in", "key", "pwk_wrong").requirePage(http.StatusUnauthorized, "unknown or revoked").text, "pwk_wrong")
	anonymous.post("/sign-in", "key", app.backend.credential).requirePage(http.StatusForbidden)
	anonymous.post("/sign-in", "key", strings.Repeat("k", 5000)).requirePage(http.StatusRequestEntityTooLarge)

	anonymous.header.Set("Origin", strings.Replace(s.url, "http", "https", 1))
	for next, expected := range map[string]string{
		"/console/apps/fami/user?id=a": "/console/apps/fami/user?id=a", "//elsewhere.invalid/": "/console", `/console/apps/../../\elsewhere.invalid`: "/console",
	} {
		signedIn := anonymous.post("/sign-in", "key", app.admin.credential, "next", next)
		require.Equal(t, expected, signedIn.header.Get("Location"))
		require.Regexp(t, "Path=/console;.*HttpOnly; Secure; SameSite=Lax", signedIn.header.Get("Set-Cookie"))
	}

	key := app.admin.post("/v1/admin/keys", body{"name": "Dana", "role": "admin"}).requireOK()
	dana := s.newConsoleClient(key.getString("key"))
	dana.get("/apps/lalu/overview").requirePage(http.StatusForbidden)
	dana.get("/apps").requirePage(http.StatusForbidden)
	dana.url = other.url + "/console"
	dana.get("/apps/fami/overview").requirePage(http.StatusOK)
	dana.post("/apps/fami/keys?do=create", "name", "Spare", "role", "viewer").requirePage(http.StatusOK)
	app.admin.delete("/v1/admin/keys/" + key.getString("key_id")).requireOK()
	require.Regexp(t, `<td[^>]*>\s*Dana\b`, s.newConsoleClient(app.admin.credential).get("/apps/fami/audit").text, "a revoked key keeps its name")
	waitUntil(t, "the session to end", func() bool { return dana.get("/apps/fami/overview").status == http.StatusUnauthorized })
}

func TestConsoleRejectsViewerAndCrossSiteWrites(t *testing.T) {
	t.Parallel()
	s := startInstance(t, testenv.NewSQLiteStore(t))
	app := s.newVipApp("fami", tieredPreset)
	alice := app.newFundedUser("alice", 100)
	alice.purchaseVip(1).requireOK()
	viewer, admin := s.newConsoleClient(app.newKey("viewer").credential), s.newConsoleClient(app.admin.credential)
	crossSite := s.newConsoleClient(app.admin.credential)
	crossSite.header.Set("Sec-Fetch-Site", "cross-site")
	records := len(app.admin.listAllPages("/v1/admin/audit-log?limit=100"))

	actions, checkedCount := regexp.MustCompile(`(?:href|action)="/console(/[^"]*do=[^"]*)"`), 0
	for _, path := range append([]string{"user?id=alice&tab=orders", "user?id=alice&tab=backpack"}, consolePages...) {
		require.NotRegexp(t, `href="[^"]*do=`, viewer.get("/apps/fami/"+path).requirePage(http.StatusOK).text)
		for _, link := range actions.FindAllStringSubmatch(admin.get("/apps/fami/"+path).text, -1) {
			address := html.UnescapeString(link[1])
			admin.get(address).requirePage(http.StatusOK)
			viewer.post(address, "confirm", "1").requirePage(http.StatusForbidden)
			crossSite.post(address, "confirm", "1").requirePage(http.StatusForbidden, "another site")
			checkedCount++
		}
	}
	require.Greater(t, checkedCount, 25)
	require.Len(t, app.admin.listAllPages("/v1/admin/audit-log?limit=100"), records)
}

func TestConsoleFormsValidateInputAndAreIdempotent(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		app := s.newVipApp("lalu", legacyPreset)
		alice, o := app.newFundedUser("alice", 0), s.newConsoleClient(rootKey)
		const user, ok = "/apps/lalu/user?id=alice&do=", http.StatusSeeOther
		adjust := func(amount, ticket string) apiResponse {
			return o.post(user+"adjust-coins", "command_id", "once", "direction", "1", "amount", amount, "ticket_id", ticket)
		}
		for _, amount := range []string{"0", "1.5", "ten", "9007199254740992", ""} {
			adjust(amount, "T").requirePage(http.StatusBadRequest)
		}
		for _, ticket := range []string{strings.Repeat("t", 129), "a\x00b", "\xff"} {
			adjust("5", ticket).requirePage(http.StatusBadRequest)
		}
		adjust("5", strings.Repeat("t", 2<<20)).requirePage(http.StatusRequestEntityTooLarge)
		for _, r := range runConcurrently(8, func(int) apiResponse { return adjust("5", "T") }) {
			r.requirePage(ok)
		}
		require.EqualValues(t, 5, alice.getCoinBalance())
		o.post(user+"adjust-points", "event_id", "p", "direction", "1", "amount", "9", "ticket_id", "T").requirePage(ok)
		alice.getPoints().requireFields("balance", 9)
		o.post(user+"grant", "command_id", "g", "user_id", "alice", "level", "2").requirePage(ok)
		o.post(user+"adjust-vip", "command_id", "v", "level", "0", "ticket_id", "T", "expected_expires_at_ms", "0").requirePage(http.StatusConflict)
		alice.getVip().requireFields("state.effective_vip.level", 2)

		submitPrice := func(query, model, points string) apiResponse {
			return o.post("/apps/lalu/prices?do="+query, "model_code", model, "points_per_message", points, "input_points_per_mtok", "0", "output_points_per_mtok", "0")
		}
		submitPrice("add", "a", "1").requirePage(ok)
		submitPrice("add", "b/c", "1").requirePage(ok)
		submitPrice("add", "a", "2").requirePage(http.StatusBadRequest)
		submitPrice("edit&item=b%2Fc", "b/c", "7").requirePage(ok)
		o.post("/apps/lalu/prices?do=remove&item=a").requirePage(ok)
		app.admin.get("/v1/admin/model-prices").requireFields("models.#.points_per_message", []int{7})
		runConcurrently(8, func(i int) apiResponse { return submitPrice("add", fmt.Sprint("model-", i), "1") })
		app.admin.get("/v1/admin/model-prices").requireFields("models.#", 9)

		o.post("/apps/lalu/managers?do=appoint", "user_id", "alice").requirePage(ok)
		app.admin.get("/v1/admin/managers").requireFields("items.#.user_id", []string{"alice"})
		o.post("/apps/lalu/sinks?do=webhook", "kind", "webhook", "url", "http://127.0.0.1:9/", "event_types", "UserDeleted, UserRegistered").requirePage(http.StatusOK, "whsec_")
		app.admin.get("/v1/admin/sinks").requireFields("items.0.event_types.#", 2)
		require.NotContains(t, o.get("/apps/lalu/sinks").text+o.get("/apps/lalu/audit").text, "whsec_")
		o.post("/apps?do=create", "app_code", "lalu", "name", "Taken").requirePage(http.StatusBadRequest)
		o.post("/apps?do=edit&item=lalu", "name", "Renamed", "profile_writes", "user").requirePage(ok)
		alice.getVip().requireOK() // The omitted secret is unchanged.
		for _, path := range []string{"user", "overview?days=91", "audit?cursor=x", "user?id=a%2Fb"} {
			o.get("/apps/lalu/" + path).requirePage(http.StatusBadRequest)
		}
	})
}

func TestConsoleMessageRefundIsIdempotent(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		before := alice.getPoints().getInt("balance")
		alice.postAssistantMessage(body{"points": 20}).requireOK()
		o := app.instance.newConsoleClient(app.admin.credential)
		link := regexp.MustCompile(`href="/console(/[^"]*do=refund-points[^"]*item=([^"&]*)[^"]*)"`).
			FindStringSubmatch(o.get("/apps/" + app.code + "/user?id=alice&tab=points").text)
		require.NotNil(t, link)
		for range 2 {
			o.post(html.UnescapeString(link[1]), "event_id", "back", "message_id", link[2]).requirePage(http.StatusSeeOther)
		}
		alice.getPoints().requireFields("balance", before)
		app.admin.get("/v1/admin/audit-log").requireFields("items.0.action", "points.refund", "items.0.after.balance", before)
	})
}

func TestLedgerExportIsCompleteAndEscapesFormulas(t *testing.T) {
	t.Parallel()
	s := startInstance(t, testenv.NewSQLiteStore(t))
	app := s.newVipApp("fami", tieredPreset)
	alice := app.newFundedUser("alice", 1000)
	runConcurrently(120, func(int) apiResponse { return alice.debitCoins(1) })
	app.backend.post(alice.path+"/coins/debits", body{"command_id": "@c", "amount": 7, "reason": "=SUM(1,2)", "external_ref": "\t+1"}).requireOK()
	alice.adjustPoints(body{"direction": 1, "amount": 3, "event_id": "-e"}).requireOK()
	o := s.newConsoleClient(app.admin.credential)
	export := func(tab string) [][]string {
		records, err := csv.NewReader(strings.NewReader(o.get("/apps/fami/ledger.csv?id=alice&tab=" + tab).text)).ReadAll()
		require.NoError(t, err)
		return records
	}
	coins := export("coins")
	require.Len(t, coins, 123)
	require.Equal(t, []string{"-7", "873"}, coins[1][1:3])
	require.Equal(t, []string{"debit", "'=SUM(1,2)", "\t'+1", "", "'@c"}, coins[1][4:9])
	require.Equal(t, []string{"adjust", "'-e"}, export("points")[1][4:6])
	s.newConsoleClient("").get("/apps/fami/ledger.csv?id=alice").requirePage(http.StatusUnauthorized)
}

func TestOverviewAggregationIsIdempotent(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("fami", tieredPreset)
		s.newVipApp("lalu", legacyPreset).newFundedUser("other", 77)
		o := s.newConsoleClient(app.admin.credential)
		alice := app.newChatUser("alice")
		alice.creditCoins(1000).requireOK()
		alice.purchaseVip(6).requireOK()
		app.newFundedUser("bob", 100).purchaseVip(1).requireOK()
		alice.postPoints("grants", body{"amount": 50}).requireOK()
		alice.postAssistantMessage(body{"points": 20, "cost": "0.25"}).requireOK()
		s.setClock(epoch + day + hour)
		require.Equal(t, 3, strings.Count(o.get("/apps/fami/overview").text, "Work is waiting"))
		app.runJob("daily-rebate")
		alice.post("/api/v1/vip/coin-rebates/"+alice.get("/api/v1/vip/coin-rebates/current").getString("rebate.rebate_id")+"/claim", body{"command_id": "c"}).requireOK()

		expectedValues := []string{
			`"members">2<`, `"new-users">2<`, `"coins-in">1,160<`, `"coins-out">700<`, `"points-out">20<`, "6 · Members: 1<",
			"01-01 · Received: 1100<", "01-02 · Received: 60<", "01-02 · Issued: 60<", "01-02 · Claimed: 60<", "01-01 · Received: 50<", "01-01 · Cost: 0.25<",
		}
		o.get("/apps/fami/overview").requirePage(http.StatusOK, expectedValues...)
		require.Equal(t, map[string]int{"OK": 6}, countByCode(runConcurrently(6, func(int) apiResponse { return app.admin.post("/v1/admin/jobs/daily-totals/run", nil) })))
		app.runJob("deliver-events")
		require.NotContains(t, o.get("/apps/fami/overview").requirePage(http.StatusOK, expectedValues...).text, "Work is waiting")

		alice.debitCoins(5).requireOK()
		o.get("/apps/fami/overview").requirePage(http.StatusOK, `"coins-out">705<`)
		s.setClock(epoch + 30*day)
		app.runJob("daily-totals")
		o.get("/apps/fami/overview?days=90").requirePage(http.StatusOK, `"coins-out">705<`, `"members">0<`, "01-01 · Cost: 0.25<")
		o.get("/apps/fami/overview?days=7").requirePage(http.StatusOK, `"coins-out">0<`)

		for _, elapsed := range []int64{8 * day, 16 * day, 24 * day, 32 * day} { // A single clock jump expires no event.
			s.setClock(epoch + elapsed)
			alice.creditCoins(1).requireOK()
		}
		s.setClock(epoch + 40*day)
		app.runJob("daily-rebate")
		app.runJob("daily-totals")
		app.runJob("deliver-events")
		require.Regexp(t, `item=prune`, o.get("/apps/fami/overview").requirePage(http.StatusOK, "Work is waiting").text)
		app.runJob("prune")
		require.NotContains(t, o.get("/apps/fami/overview").text, "Work is waiting")
	})
}

func TestLargeAppOverviewDefersToAggregationJob(t *testing.T) {
	t.Parallel()
	store := testenv.NewSQLiteStore(t)
	s := startInstance(t, store)
	s.setClock(epoch)
	app := s.newApp("big", nil)
	const seriesQuery = `(WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50010) SELECT i FROM n)`
	_, err := store.OpenSQL(t).ExecContext(t.Context(), fmt.Sprintf(`PRAGMA foreign_keys = off;
		INSERT INTO events (app_code, seq, occurred_at_ms, event_id, type, user_id, data) SELECT 'big', i, %[2]d, '%[3]s', 'UserRegistered', i, '{}' FROM %[1]s;
		UPDATE event_counters SET last_seq = 50010;
		INSERT INTO user_vip_memberships (app_code, user_id, level, started_at_ms, expires_at_ms, program_type, config_version, version, updated_at_ms)
			SELECT 'big', i, 1, 0, %[2]d + 1, 'legacy_timed', 1, 1, 0 FROM %[1]s`, seriesQuery, epoch, newID()))
	require.NoError(t, err)
	o := s.newConsoleClient(app.admin.credential)
	o.get("/apps/big/overview").requirePage(http.StatusOK, "not in these figures yet", `"new-users">50,000<`, "Not counted yet")
	app.runJob("daily-totals")
	s.setClock(epoch + 1)
	overview := o.get("/apps/big/overview").requirePage(http.StatusOK, `"new-users">50,010<`, `"members">50,010<`, "Counted at 2030-01-01 00:00")
	require.NotContains(t, overview.text, "not in these figures yet")
	app.runJob("daily-totals")
	o.get("/apps/big/overview").requirePage(http.StatusOK, `"members">0<`)
}
