package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestPurchaseIsAtomic(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("fami", tieredPreset)
		alice := app.newFundedUser("alice", 1000)
		alice.getVip().requireFields("state.paid_vip", nil, "state.effective_vip", nil, "state.effective_source", "none", "state.effective_benefits", []any{})

		purchased := alice.purchaseVip(3).requireFields(
			"order.level", 3, "order.price_coin", 300, "order.expires_at_ms", epoch+30*day, "order.program_type", tieredPreset, "order.config_version", 2,
			"coin_balance", 700, "state.effective_source", "paid", "state.effective_benefits.#", 12, "state.server_time_ms", epoch,
			"state.effective_vip", body{"level": 3, "name": "VIP3", "expires_at_ms": epoch + 30*day},
			"state.paid_vip", body{
				"queued": []any{},
				"level":  3, "name": "VIP3", "started_at_ms": epoch, "expires_at_ms": epoch + 30*day, "active": true, "program_type": tieredPreset, "config_version": 2,
			})
		order := purchased.getString("order.order_id")

		alice.get("/api/v1/vip/orders").requireFields("items.#.order_id", []string{order}, "next_cursor", "")
		app.backend.get(alice.path+"/vip/orders").requireFields("items.#.order_id", []string{order})
		alice.get("/api/v1/wallet/coins/entries").requireFields("items.0.kind", "vip_purchase", "items.0.ref_id", order, "items.0.direction", -1, "items.0.balance_after", 700)
		app.backend.get(alice.path+"/vip/history").requireFields("items.#", 1, "items.0.cause", "purchase", "items.0.before", nil, "items.0.after.level", 3, "items.0.order_id", order)
		app.backend.get("/internal/v1/events").requireFields("items.#.type", []string{
			"VipConfigChanged", "UserRegistered", "WalletBalanceChanged", "WalletBalanceChanged", "VipMembershipChanged",
		}, "items.3.data", body{"asset": "COIN", "direction": -1, "amount": 300, "balance_after": 700, "version": 2},
			"items.4.data.level", 3, "items.4.data.expires_at_ms", epoch+30*day, "next_after", 5)
	})
}

func TestPackageQuotesMatchPurchase(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("fami", tieredPreset)
		app.editLevels(func(n int, level body) {
			if level["sort_order"] = -n; n > 4 {
				level["status"] = "disabled"
			}
		}).requireOK()
		alice := app.newFundedUser("alice", 500)
		alice.purchaseVip(2).requireOK()
		s.setClock(epoch + 10*day)
		alice.get("/api/v1/vip/packages").requireFields(
			"program.program_type", tieredPreset, "state.effective_vip.level", 2,
			"levels.#.level", []int{4, 3, 2, 1}, "levels.#.purchasable", []bool{false, true, true, false},
			"levels.#.reason", []string{"INSUFFICIENT_BALANCE", "", "", "DOWNGRADE_REJECTED"},
			"levels.1.quote", body{"price_coin": 300, "expires_at_ms": epoch + 40*day, "forfeited_ms": 20 * day},
			"levels.2.quote", body{"price_coin": 200, "expires_at_ms": epoch + 60*day, "forfeited_ms": 0},
			"levels.3.quote", nil, "levels.3.benefits.#", 4)
		alice.purchaseVip(3).requireFields("order.expires_at_ms", epoch+40*day)
		app.backend.get(alice.path+"/vip/history").requireFields("items.0.forfeited_ms", 20*day, "items.0.before.level", 2)
	})
}

func TestPurchaseIsIdempotent(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store).newVipApp("lalu", legacyPreset)
		alice, bob := app.newFundedUser("alice", 1000), app.newFundedUser("bob", 1000)
		first := alice.post("/api/v1/vip/purchase", `{"command_id":"c1","level":1,"expected_price_coin":100}`).requireOK()
		alice.purchaseVip(2).requireOK()
		app.editLevel(1, body{"price_coin": 150}).requireOK()

		replayed := alice.post("/api/v1/vip/purchase", `{ "expected_price_coin": 100, "level": 1, "command_id": "c1" }`)
		replayed.requireFields("coin_balance", 900, "state.effective_vip.level", 2)
		require.Equal(t, first.getField("order").Raw, replayed.getField("order").Raw)
		require.Equal(t, []bool{false, true}, []bool{first.isReplayed(), replayed.isReplayed()})
		require.EqualValues(t, 700, alice.getCoinBalance())

		for _, other := range []apiResponse{
			alice.post("/api/v1/vip/purchase", body{"command_id": "c1", "level": 3}),
			bob.post("/api/v1/vip/purchase", body{"command_id": "c1", "level": 1, "expected_price_coin": 100}),
			app.admin.post("/v1/admin/activity/vip-grants", body{"command_id": "c1", "user_id": "alice", "level": 1}),
			app.admin.post("/v1/admin/activity/vip-trial-card-grants", body{"command_id": "c1", "user_id": "alice", "level": 1}),
		} {
			require.Equal(t, "null", other.requireStatus(http.StatusConflict, "IDEMPOTENCY_CONFLICT").getData())
		}
		// Coin commands have a separate idempotency namespace, so the purchase's id does not conflict.
		app.backend.post(alice.path+"/coins/credits", body{"command_id": "c1", "amount": 1, "reason": "r"}).requireFields("balance", 701)
	})
}
