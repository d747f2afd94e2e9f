package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"perkwallet/e2e/testenv"
)

const reconciliationPath = "/v1/admin/reconciliation"

// userHistory is an app in which alice has data of every kind.
type userHistory struct {
	tenant
	// replayPurchase resends her first purchase.
	replayPurchase func(tenant) apiResponse
	// readPaths are the GET paths that return that data.
	readPaths []string
}

func createUserHistory(s *instance) userHistory {
	s.t.Helper()
	s.setClock(epoch)
	app := s.newVipApp("app", tieredPreset)
	app.editLevel(6, body{"resource_group_id": app.admin.post("/v1/admin/resource-groups",
		body{"name": "组", "items": []body{{"resource_id": app.newResource("medal")}}}).requireOK().getInt("resource_group_id")}).requireOK()
	alice := app.newFundedUser("alice", maxSafeInteger/2)
	purchase := func(targetApp tenant) apiResponse {
		return targetApp.newUser("alice").post("/api/v1/vip/purchase", body{"command_id": "first", "level": 6})
	}
	purchase(app).requireOK()
	app.runJob("daily-rebate")
	app.runJob("deliver-events")
	s.setClock(epoch + 1234)
	alice.claimRebate(alice.get(currentRebatePath).getString("rebate.rebate_id")).requireOK()
	app.admin.post("/v1/admin/users/alice/vip/orders/"+alice.purchaseVip(7).getString("order.order_id")+"/refund", body{"command_id": newID(), "ticket_id": "t"}).requireOK()
	alice.post("/api/v1/vip/trial-cards/"+alice.grantCardAndGetID(9, day)+"/equip", nil).requireOK()
	alice.patch("/api/v1/vip/settings", body{"room_entry_notice_enabled": false}).requireOK()
	alice.patch("/api/v1/users/me", `{"bio":"你好 😀","settings":{"n":12345678901234567890.5}}`).requireOK()

	app.backend.post(alice.path+"/points/grants", body{"event_id": "g", "amount": 100}).requireOK()
	app.backend.post(alice.path+"/points/holds", body{"event_id": "h", "amount": 10}).requireOK()
	messages := alice.path + "/sessions/" + alice.post("/api/v1/sessions", body{"title": "t"}).requireOK().getString("id") + "/messages"
	message := app.backend.post(messages, body{"event_id": "m", "role": "assistant", "content": "答", "model_code": "m", "points": 7, "input_tokens": 3, "cost": "0.000123"}).requireOK()
	app.backend.post(alice.path+"/points/refunds", body{"event_id": "r", "message_id": message.getString("message.id"), "amount": 2}).requireOK()

	readPaths := []string{messages, "/internal/v1/events?limit=1000", levelsPath, "/v1/admin/audit-log?limit=100", "/v1/admin/costs?from_ms=" + fmt.Sprint(epoch, "&to_ms=", epoch+day)}
	for suffix := range strings.FieldsSeq("/vip /vip/orders /vip/history /vip/coin-rebates /resources /coins /coins/entries /points /points/ledger /sessions") {
		readPaths = append(readPaths, alice.path+suffix)
	}
	return userHistory{tenant: app, replayPurchase: purchase, readPaths: append(readPaths, alice.path)}
}

// requireEquivalentCopy requires a copy of the database to return the same data, replay requests and continue its sequences.
func (l userHistory) requireEquivalentCopy(copied testenv.Store) {
	l.t.Helper()
	s := startInstance(l.t, copied)
	s.setClock(epoch + 1234)
	copiedApp := l.withInstance(s)
	for _, path := range l.readPaths {
		require.JSONEq(l.t, l.admin.get(path).requireOK().getData(), copiedApp.admin.get(path).requireOK().getData(), path)
	}
	require.True(l.t, l.replayPurchase(copiedApp).requireOK().isReplayed())
	last := len(l.listEvents(""))
	copiedApp.newUser("alice").debitCoins(1).requireOK()
	copiedApp.backend.get(fmt.Sprint("/internal/v1/events?after=", last)).requireFields("items.#.seq", []int{last + 1})
	require.Greater(l.t, copiedApp.newResource("medal"), l.admin.get("/v1/admin/resources").getInt("items.0.resource_id"))
	copiedApp.admin.get(reconciliationPath).requireFields("ok", true)
}

func TestCopy(t *testing.T) {
	for name, newStore := range map[string]func(testing.TB) testenv.Store{"to sqlite": testenv.NewSQLiteStore, "to postgres": testenv.NewPostgresStore} {
		t.Run(name, func(t *testing.T) {
			testenv.RunOnEachStore(t, func(t *testing.T, source testenv.Store) {
				target, history := newStore(t), createUserHistory(startInstance(t, source))
				require.Contains(t, runCommand(t, source, nil, "copy", "--from", source.URL, "--to", target.URL), "app: 2 accounts checked, 0 problems")
				output, err := newCommand(source, nil, "copy", "--from", source.URL, "--to", target.URL).CombinedOutput()
				require.Error(t, err)
				require.Contains(t, string(output), "not empty")
				history.requireEquivalentCopy(target)
			})
		})
	}
}

func TestPostgresBackupAndRestore(t *testing.T) {
	t.Parallel()
	source, target := testenv.NewPostgresStore(t), testenv.NewPostgresStore(t)
	history, dump := createUserHistory(startInstance(t, source)), filepath.Join(t.TempDir(), "perkwallet.dump")
	for _, step := range [][]string{
		{"pg_dump", "--format=custom", "--file", dump, source.URL},
		{"pg_restore", "--single-transaction", "--no-owner", "--dbname", target.URL, dump},
	} {
		program, err := testenv.FindPostgresProgram(step[0])
		require.NoError(t, err)
		output, err := exec.CommandContext(t.Context(), program, step[1:]...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	history.requireEquivalentCopy(target)
}

func TestCLIRejectsMissingDatabase(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		output, err := newCommand(store, nil, "reconcile").CombinedOutput()
		require.Error(t, err)
		require.Regexp(t, "PERKWALLET_DATABASE_URL: .*(no such file|perkwallet migrate)", string(output))
	})
}

func TestReconciliationDetectsEachCorruptionType(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		history, db := createUserHistory(startInstance(t, store)), store.OpenSQL(t)
		history.newFundedUser("bob", 0)
		execute := func(statement string) {
			_, err := db.ExecContext(t.Context(), statement)
			require.NoError(t, err, statement)
		}
		for _, table := range []string{"coin_entries", "points_ledger"} {
			execute(map[bool]string{true: "DROP TRIGGER append_only ON " + table, false: "DROP TRIGGER " + table + "_no_update"}[store.IsPostgres()])
		}
		history.admin.get(reconciliationPath).requireFields("ok", true, "accounts_checked", 4, "problems", []any{})

		// Each corruption is applied with + in place of ±, and reverted with -.
		for corruption, checks := range map[string][]string{
			"coin_accounts SET balance = balance ± 5 WHERE user_id = 'bob'":               {"coin_balance"},
			"coin_entries SET balance_after = balance_after ± 1 WHERE version = 2":        {"coin_chain", "coin_chain"},
			"user_points SET lifetime_spent = lifetime_spent ± 1 WHERE user_id = 'alice'": {"point_balance"},
			"points_ledger SET balance_after = balance_after ± 1 WHERE amount = 2":        {"point_chain"},
			"point_holds SET amount = amount ± 1":                                         {"frozen_points"},
			"sessions SET total_cost = total_cost ± 1":                                    {"session_totals"},
			"messages SET input_tokens = input_tokens ± 1":                                {"session_totals", "cost_ledger"},
			"messages SET points_refunded = points_refunded ± 1":                          {"message_points"},
			"vip_orders SET price_coin = price_coin ± 1":                                  {"order_coins", "order_coins"},
			"vip_daily_coin_rebates SET coin_amount = coin_amount ± 1":                    {"rebate_coins", "rebate_amount"},
			"user_vip_memberships SET expires_at_ms = expires_at_ms ± 1":                  {"membership"},
		} {
			execute("UPDATE " + strings.Replace(corruption, "±", "+", 1))
			history.admin.get(reconciliationPath).requireFields("ok", false, "problems.#.check", checks)
			execute("UPDATE " + strings.Replace(corruption, "±", "-", 1))
		}

		require.Contains(t, runCommand(t, store, nil, "reconcile"), "0 problems")
		execute("DELETE FROM coin_accounts WHERE user_id = 'bob'")
		process := newCommand(store, nil, "reconcile", "--app", "app")
		output, _ := process.Output()
		require.Equal(t, 1, process.ProcessState.ExitCode())
		require.Contains(t, string(output), `user_accounts of user "bob" : the count of coin accounts is off by -1`)
	})
}

func TestReconciliationHasNoFalsePositivesUnderLoad(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		p := startInstancePair(t, store, legacyPreset)
		acknowledged, stop := startCreditLoad(p)
		defer stop()
		for acknowledged.Load() < 500 {
			p[0].admin.get(reconciliationPath).requireFields("ok", true, "accounts_checked", 128)
		}
	})
}

// getListenAddress returns the address that the instance logged for setting.
func (s *instance) getListenAddress(setting string) (address string) {
	require.Eventually(s.t, func() bool {
		address = gjson.Get(s.readLog(), `..#(setting=="`+setting+`").address`).Str
		return address != ""
	}, time.Minute, 5*time.Millisecond)
	return address
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	s := startInstance(t, testenv.NewSQLiteStore(t), "PERKWALLET_METRICS_LISTEN=127.0.0.1:0", "PERKWALLET_SINK_ALLOW_CIDRS=127.0.0.0/8")
	s.setClock(epoch + hour)
	app := s.newVipApp("app", legacyPreset)
	app.admin.post("/v1/admin/sinks", body{"kind": "webhook", "url": s.url + "/hook"}).requireOK()
	app.newFundedUser("alice", 0).debitCoins(1).requireConflict("INSUFFICIENT_BALANCE")
	app.admin.get("/metrics").requireStatus(http.StatusForbidden, "FORBIDDEN")
	require.Contains(t, s.root.get("/metrics").text, `perkwallet_rebate_run_age_seconds{app_code="app"} 90000`)
	app.runJob("daily-rebate")

	scraped := client{t: t, url: "http://" + s.getListenAddress("PERKWALLET_METRICS_LISTEN")}.get("/metrics").text
	for _, line := range []string{
		`perkwallet_requests_total\{code="INSUFFICIENT_BALANCE",method="POST",route="/internal/v1/users/:user_id/coins/debits"\} 1`,
		`perkwallet_group_size_count 2`, `perkwallet_sink_lag_events\{app_code="app",sink=".*"\} 1`, `perkwallet_rebate_run_age_seconds\{app_code="app"\} 3600`, `perkwallet_database_up 1`,
	} {
		require.Regexp(t, "(?m)^"+line+"$", scraped)
	}
	require.NotContains(t, scraped, "alice")
	chatUser := s.newChatApp("chat", 1).newChatUser("bob")
	chatUser.postAssistantMessage(body{"hold_id": chatUser.placeHold(1), "model_code": "unlisted"}).requireFields("charge.unpriced", true)
	scraped = s.root.get("/metrics").text
	rules, err := os.ReadFile("../deploy/alerts.yaml")
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`perkwallet_\w+`).FindAllString(string(rules), -1) {
		require.Contains(t, scraped, "\n"+name)
	}
}
