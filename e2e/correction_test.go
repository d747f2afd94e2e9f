package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func (u user) getAdminPath() string { return "/v1/admin/users/" + u.id }

func (u user) adjustVip(fields body) apiResponse {
	return u.app.admin.post(u.getAdminPath()+"/vip/adjustments", mergeFields(body{"command_id": newID(), "ticket_id": "T-1"}, fields))
}

func (u user) refundOrder(order, id string) apiResponse {
	return u.app.admin.post(u.getAdminPath()+"/vip/orders/"+order+"/refund", body{"command_id": id, "ticket_id": "T-2"})
}

func (u user) grantResource(resource, duration int64) apiResponse {
	return u.app.admin.post(u.getAdminPath()+"/resources", body{"command_id": newID(), "resource_id": resource, "duration_ms": duration})
}

// getExpiryDaysByName returns the expiry of each unexpired entitlement, in days since epoch.
func (u user) getExpiryDaysByName() map[string]int64 {
	entitlements, now := map[string]int64{}, u.getVip().getInt("state.server_time_ms")
	for _, item := range u.listAllPages("/api/v1/users/me/resources?limit=100") {
		if end := item.Get("expires_at_ms").Int(); end > now {
			entitlements[item.Get("name").String()] = (end - epoch) / day
		}
	}
	return entitlements
}

// addLevelResourceGroups gives levels 1 and 2 each a frame that expires with the membership, and the same car for 7 days.
func (a tenant) addLevelResourceGroups() (car int64) {
	addResource := func(kind, name string) int64 {
		return a.admin.post("/v1/admin/resources", body{"resource_type": kind, "name": name}).requireOK().getInt("resource_id")
	}
	car = addResource("vehicle", "car")
	for level := 1; level <= 2; level++ {
		items := []body{{"resource_id": addResource("avatar_frame", fmt.Sprint("frame", level))}, {"resource_id": car, "duration_ms": 7 * day}}
		group := a.admin.post("/v1/admin/resource-groups", body{"name": "set", "items": items}).requireOK().getInt("resource_group_id")
		a.editLevel(level, body{"resource_group_id": group}).requireOK()
	}
	return car
}

func TestAdjustmentOverwritesMembership(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("fami", tieredPreset)
		app.addLevelResourceGroups()
		alice := app.newFundedUser("alice", 0)

		first := body{"command_id": "a1", "level": 2, "expires_at_ms": epoch + 9*day, "expected_expires_at_ms": 0}
		alice.adjustVip(first).requireFields("state.effective_source", "paid", "state.effective_vip.level", 2)
		require.Equal(t, map[string]int64{"frame2": 9}, alice.getExpiryDaysByName(), "only items that expire with the membership are granted")
		alice.adjustVip(body{"level": 1, "expires_at_ms": epoch + day, "expected_expires_at_ms": 0}).requireConflict("MEMBERSHIP_CHANGED")
		alice.adjustVip(body{"level": 10, "expires_at_ms": epoch + day}).requireConflict("LEVEL_UNAVAILABLE")
		alice.adjustVip(body{"level": 1, "expires_at_ms": epoch / 1000}).requireInvalidArgument("expires_at_ms")
		alice.adjustVip(body{"level": 1, "expires_at_ms": epoch * 1000}).requireInvalidArgument("expires_at_ms")

		alice.adjustVip(body{"level": 1, "expires_at_ms": epoch + 3*day, "expected_expires_at_ms": epoch + 9*day}).requireOK()
		require.True(t, alice.adjustVip(first).requireFields("state.effective_vip.level", 1).isReplayed())
		require.Equal(t, map[string]int64{"frame1": 3}, alice.getExpiryDaysByName())

		alice.adjustVip(body{"level": 0}).requireFields("state.effective_vip", nil, "state.paid_vip.active", false)
		require.Empty(t, alice.getExpiryDaysByName())
		app.backend.get(alice.path+"/vip/history").requireFields("items.#.after.level", []int{0, 1, 2}, "items.0.cause", "adjustment", "items.0.reason", "T-1")
		app.admin.get("/v1/admin/audit-log").requireFields("items.0.action", "vip.adjust", "items.0.before.level", 1, "items.0.after.ticket_id", "T-1")
	})
}

func TestRefundRestoresPreviousMembership(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("fami", tieredPreset)
		car := app.addLevelResourceGroups()
		alice, bob := app.newFundedUser("alice", 1000), app.newFundedUser("bob", 1000)
		first := alice.purchaseVip(1).requireOK()
		s.setClock(epoch + 2*day)
		upgrade := alice.purchaseVip(2).requireOK().getString("order.order_id")
		alice.grantResource(car, 5*day).requireFields("name", "car", "expires_at_ms", epoch+19*day)

		alice.refundOrder(first.getString("order.order_id"), newID()).requireConflict("ORDER_NOT_REFUNDABLE")
		bob.refundOrder(upgrade, newID()).requireStatus(http.StatusNotFound, "ORDER_NOT_FOUND")
		responses := runConcurrently(10, func(i int) apiResponse { return alice.refundOrder(upgrade, fmt.Sprint("r", i%2)) })
		require.Equal(t, map[string]int{"OK": 5, "ORDER_NOT_REFUNDABLE": 5}, countByCode(responses))

		require.JSONEq(t, first.getField("state.paid_vip").Raw, alice.getVip().getField("state.paid_vip").Raw)
		require.Equal(t, map[string]int64{"frame1": 30, "car": 12}, alice.getExpiryDaysByName(), "the five granted days remain")
		app.backend.get(alice.path+"/coins/entries").requireFields("items.0.kind", "vip_refund", "items.0.ref_id", upgrade, "items.0.ticket_id", "T-2", "items.0.balance_after", 900)
		alice.get("/api/v1/vip/orders").requireFields("items.#.refunded_at_ms", []any{epoch + 2*day, nil})
		app.admin.get("/v1/admin/audit-log").requireFields("items.0.action", "vip.refund", "items.0.after.refunded_coin", 200)

		bob.refundOrder(bob.purchaseVip(1).requireOK().getString("order.order_id"), newID()).requireFields("coin_balance", 1000, "state.paid_vip", nil)
		require.Empty(t, bob.getExpiryDaysByName())
		bob.purchaseVip(1).requireFields("order.expires_at_ms", epoch+32*day)
		app.admin.get("/v1/admin/reconciliation").requireFields("ok", true)
	})
}

func TestOperatorsGrantAndEndEntitlements(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("fami", tieredPreset)
		car := app.addLevelResourceGroups()
		alice, bob := app.newFundedUser("alice", 0), app.newFundedUser("bob", 0)
		grantRequest := body{"command_id": "g1", "resource_id": car, "duration_ms": 3 * day}
		entitlements := app.admin.post(alice.getAdminPath()+"/resources", grantRequest).requireOK().getString("entitlement_id")
		require.True(t, app.admin.post(alice.getAdminPath()+"/resources", grantRequest).requireOK().isReplayed())
		alice.grantResource(car, day).requireFields("entitlement_id", entitlements, "expires_at_ms", epoch+4*day)
		alice.grantResource(999, day).requireStatus(http.StatusNotFound, "RESOURCE_NOT_FOUND")

		card := app.admin.post("/v1/admin/activity/vip-trial-card-grants", body{"command_id": newID(), "user_id": "alice", "level": 3}).requireOK()
		alice.grantResource(card.getInt("trial_card.resource_id"), day).requireInvalidArgument("resource_id")
		equip := "/api/v1/vip/trial-cards/" + card.getString("trial_card.entitlement_id") + "/equip"
		alice.post(equip, nil).requireFields("state.effective_source", "trial")

		app.admin.delete(bob.getAdminPath()+"/resources/"+entitlements).requireStatus(http.StatusNotFound, "ENTITLEMENT_NOT_FOUND")
		for range 2 {
			app.admin.delete(alice.getAdminPath() + "/resources/" + entitlements).requireOK()
			app.admin.delete(alice.getAdminPath()+"/resources/"+card.getString("trial_card.entitlement_id")).requireFields("state.effective_source", "none")
		}
		require.Empty(t, alice.getExpiryDaysByName())
		alice.post(equip, nil).requireConflict("ENTITLEMENT_EXPIRED")
		require.Len(t, app.listEvents("VipTrialCardChanged"), 2)
		app.admin.get("/v1/admin/audit-log?limit=3").requireFields("items.#.action", []string{"entitlement.end", "entitlement.end", "vip_trial_card.admin_grant"})
	})
}
