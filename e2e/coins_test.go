package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

const maxSafeInteger = 1<<53 - 1

func TestCoins(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store).newApp("lalu", nil)
		app.newUser("nobody").creditCoins(1).requireStatus(http.StatusNotFound, "USER_NOT_FOUND")
		alice := app.newFundedUser("alice", 0)
		payment := strings.Repeat("付", 512)
		app.backend.post(alice.path+"/coins/credits", body{"command_id": "pay", "amount": 100, "reason": "充值", "external_ref": payment}).requireFields("balance", 100, "shortfall", 0)
		alice.debitCoins(101).requireConflict("INSUFFICIENT_BALANCE")
		app.admin.post("/v1/admin/users/alice/coins/adjustments", body{"command_id": "fix", "direction": -1, "amount": 30, "ticket_id": "T-1"}).requireFields("balance", 70)

		chargeback := func(id string) apiResponse {
			return app.backend.post(alice.path+"/coins/debits", body{"command_id": id, "amount": 100, "reason": "chargeback", "allow_partial": true})
		}
		chargeback("first").requireFields("balance", 0, "shortfall", 30)
		chargeback("second").requireFields("balance", 0, "shortfall", 100, "transaction_id", nil)
		alice.creditCoins(5).requireOK()
		require.True(t, chargeback("second").requireFields("balance", 0, "shortfall", 100).isReplayed())

		require.JSONEq(t, `{"balance":5,"frozen_balance":0,"available":5,"lifetime_earned":105,"lifetime_spent":100,"version":4}`, alice.get("/api/v1/wallet/coins").getData())
		app.backend.get(alice.path+"/coins/entries").requireFields("items.#.kind", []string{"credit", "debit", "adjustment", "credit"},
			"items.#.balance_after", []int{5, 0, 70, 100}, "items.2.ticket_id", "T-1", "items.3.external_ref", payment, "items.3.command_id", "pay")
		userEntries := alice.listAllPages("/api/v1/wallet/coins/entries?limit=3")
		require.Len(t, userEntries, 4)
		require.Equal(t, `["transaction_id","kind","ref_id","direction","amount","balance_after","reason","created_at_ms"]`, userEntries[3].Get("@keys").Raw)
		app.admin.get("/v1/admin/audit-log").requireFields("items.0.action", "coins.adjust", "items.0.target", "alice", "items.0.before.balance", 100, "items.0.after.balance", 70)

		app.backend.post(alice.path+"/coins/debits", body{"command_id": "pay", "amount": 100, "reason": "充值", "external_ref": payment}).requireConflict("IDEMPOTENCY_CONFLICT")
		alice.creditCoins(maxSafeInteger).requireConflict("LIMIT_EXCEEDED")
		alice.creditCoins(maxSafeInteger-105).requireFields("balance", maxSafeInteger-100)
	})
}
