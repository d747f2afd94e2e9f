package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// The statements are cumulative, so each must change the problems that its check reports.
func TestReconciliationReportsEachTampering(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s, db := startInstance(t, store), store.OpenSQL(t)
		app := createUserHistory(s)
		s.isTampered = true
		app.admin.post("/v1/admin/users/alice/vip/adjustments", body{"command_id": "set", "level": 6, "expires_at_ms": epoch + 9*day, "ticket_id": "T"}).requireOK()
		app.admin.post("/v1/admin/activity/vip-trial-card-grants", body{"command_id": "card", "user_id": "alice", "level": 2, "duration_ms": day}).requireOK()
		app.sendBulk("cards", "kind=grants", "user_id,vip_level,vip_days\nalice,2,7\n").requireOK()
		alice := app.newUser("alice")
		messagesPath := alice.path + "/sessions/" + alice.post("/api/v1/sessions", body{"title": "t"}).requireOK().getString("id") + "/messages"
		for eventID, cost := range map[string]string{"no-model": "0.0000015", "rounds-to-zero": "0.0000004"} {
			app.backend.post(messagesPath, body{"event_id": eventID, "role": "assistant", "content": "x", "points": 0, "cost": cost}).requireOK()
		}
		s.setClock(epoch + day)
		app.runJob("daily-rebate")
		dropTrigger := map[bool]string{true: "DROP TRIGGER append_only ON user_cost_ledger", false: "DROP TRIGGER user_cost_ledger_no_delete"}[store.IsPostgres()]
		_, err := db.ExecContext(t.Context(), dropTrigger)
		require.NoError(t, err)
		previous := app.admin.get(reconciliationPath).requireFields("problems", []any{})

		for _, row := range []struct{ check, statement string }{
			{"account_version", "UPDATE user_points SET version = version - 1"},
			{"account_version", "UPDATE coin_accounts SET version = version - 1"},
			{"account_version", "UPDATE coin_accounts SET frozen_balance = 1"},
			{"event_feed", "UPDATE event_counters SET last_seq = last_seq - 1"},
			{"event_feed", "DELETE FROM events WHERE seq = 3"},
			{"idempotency_records", "DELETE FROM command_receipts WHERE space = 'coins'"},
			{"idempotency_records", "DELETE FROM command_receipts WHERE space = 'user'"},
			{"idempotency_records", "DELETE FROM command_receipts WHERE command_id = 'm'"},
			{"idempotency_records", "DELETE FROM vip_command_locks WHERE command_id = 'first'"},
			{"idempotency_records", "DELETE FROM vip_command_locks WHERE command_id = 'set'"},
			{"idempotency_records", "DELETE FROM vip_command_locks WHERE command_id = 'card'"},
			{"idempotency_records", "DELETE FROM command_receipts WHERE command_id = 'bulk:cards'"},
			{"cost_ledger", "UPDATE messages SET cost = cost + 1 WHERE model_code IS NOT NULL"},
			{"cost_ledger", "DELETE FROM user_cost_ledger WHERE event_id = 'no-model'"},
			{"cost_ledger", "DELETE FROM user_cost_ledger"},
			{"order_terms", "UPDATE vip_orders SET level = 9"},
			{"trial_cards", "UPDATE user_vip_trial_cards SET level = 8"},
			{"trial_cards", "UPDATE user_resource_entitlements SET expires_at_ms = expires_at_ms + 1 WHERE resource_type = 'vip_trial_card'"},
			{"rebate_amount", "UPDATE vip_daily_coin_rebates SET coin_amount = 61 WHERE claimed_at_ms IS NULL"},
			{"rebate_amount", "UPDATE vip_daily_coin_rebates SET level = 7, coin_amount = 70 WHERE claimed_at_ms IS NOT NULL"},
			{"rebate_amount", "DELETE FROM vip_daily_coin_rebates WHERE claimed_at_ms IS NULL"},
			{"membership", `UPDATE user_vip_memberships SET queued = '[{"level":1}]'`},
		} {
			_, err := db.ExecContext(t.Context(), row.statement)
			require.NoError(t, err, row.statement)
			report, problems := app.admin.get(reconciliationPath).requireFields("ok", false), `problems.#(check=="`+row.check+`")#`
			require.NotEqual(t, previous.getField(problems).Raw, report.getField(problems).Raw, row.statement)
			previous = report
		}
	})
}
