package e2e

import (
	"fmt"
	"testing"

	"perkwallet/e2e/testenv"
)

const myResourcesPath = "/api/v1/users/me/resources"

// addFrame makes a level grant a new frame that expires with the membership.
func (a tenant) addFrame(level int) (resourceID int64) {
	resourceID = a.newResource("avatar_frame")
	group := a.admin.post("/v1/admin/resource-groups", body{"name": "frame", "items": []body{{"resource_id": resourceID}}}).requireOK()
	a.editLevel(level, body{"resource_group_id": group.getInt("resource_group_id")}).requireOK()
	return resourceID
}

func (u user) equipResource(resourceID int64) apiResponse {
	entitlementID := u.get(myResourcesPath).getString(fmt.Sprintf("items.#(resource_id==%d).entitlement_id", resourceID))
	return u.post(myResourcesPath+"/"+entitlementID+"/equip", nil)
}

func (u user) listActiveFrames() apiResponse {
	return u.get(myResourcesPath + "?active_only=true&resource_type=avatar_frame")
}

func TestGrantPausesPaidTermAndBenefitsUseActiveTerm(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("app", tieredPreset)
		app.editProgram(body{"grant_mode": "direct_membership"}).requireOK()
		lowFrame, highFrame := app.addFrame(6), app.addFrame(7)
		alice := app.newFundedUser("alice", 5000)
		alice.purchaseVip(6).requireOK()
		alice.equipResource(lowFrame).requireOK()

		s.setClock(epoch + 10*day)
		app.admin.post("/v1/admin/activity/vip-grants", body{"command_id": "g", "user_id": "alice", "level": 7, "duration_ms": 2 * day}).requireFields(
			"state.paid_vip.level", 7, "state.paid_vip.expires_at_ms", epoch+12*day, "state.paid_vip.queued.#.level", []int{6},
			"state.paid_vip.queued.0.starts_at_ms", epoch+12*day, "state.paid_vip.queued.0.expires_at_ms", epoch+32*day)
		app.backend.get(alice.path+"/vip/history").requireFields("items.0.forfeited_ms", 0, "items.0.queued.#.level", []int{6})
		alice.listActiveFrames().requireFields("items.#.resource_id", []int64{highFrame})
		alice.equipResource(lowFrame).requireConflict("ENTITLEMENT_EXPIRED")
		alice.refundOrder(alice.purchaseVip(8).requireFields("state.paid_vip.queued.0.starts_at_ms", epoch+40*day).getString("order.order_id"), newID()).
			requireFields("state.paid_vip.level", 7, "state.paid_vip.queued.0.starts_at_ms", epoch+12*day)

		s.setClock(epoch + 12*day - 1)
		alice.checkBenefit("custom_gift").requireFields("allowed", true)
		s.setClock(epoch + 12*day)
		alice.checkBenefit("custom_gift").requireFields("allowed", false, "effective_level", 6)
		alice.getVip().requireFields("state.paid_vip.level", 6, "state.paid_vip.expires_at_ms", epoch+32*day, "state.paid_vip.queued", []any{})
		alice.listActiveFrames().requireFields("items.#.resource_id", []int64{lowFrame}, "items.0.equipped", true, "items.0.expires_at_ms", epoch+32*day)
		app.runJob("daily-rebate")
		alice.get(currentRebatePath).requireFields("rebate.coin_amount", 60)
		app.editLevels(func(_ int, level body) { level["status"] = "disabled" }).requireOK()
		app.editProgram(body{"level_count": 5}).requireConflict("LEVEL_IN_USE")
		app.editProgram(body{"level_count": 6}).requireOK()
		app.admin.get(reconciliationPath).requireFields("problems", []any{})
	})
}

func TestDefaultUpgradePolicyIsPause(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("app", "none")
		app.editProgram(body{"status": "active"}).requireFields("upgrade_expiry_policy", "pause")
		alice := app.newFundedUser("alice", 5000)
		alice.purchaseVip(1).requireOK()
		alice.purchaseVip(10).requireFields("state.paid_vip.expires_at_ms", epoch+30*day, "state.paid_vip.queued.0.expires_at_ms", epoch+60*day)
	})
}

func TestGrantedItemDurationStartsAtMembershipExpiry(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("app", tieredPreset)
		frame, alice := app.addFrame(1), app.newFundedUser("alice", 5000)
		alice.purchaseVip(1).requireOK()
		app.admin.post("/v1/admin/users/alice/resources", body{"command_id": "g", "resource_id": frame, "duration_ms": 7 * day}).requireFields("expires_at_ms", epoch+37*day)
		renewal := alice.purchaseVip(1).requireOK().getString("order.order_id")
		alice.listActiveFrames().requireFields("items.0.expires_at_ms", epoch+67*day)
		alice.refundOrder(renewal, newID()).requireOK()
		upgrade := alice.purchaseVip(2).requireOK().getString("order.order_id")
		alice.listActiveFrames().requireFields("items.0.expires_at_ms", epoch+7*day)
		alice.refundOrder(upgrade, newID()).requireOK()
		alice.listActiveFrames().requireFields("items.0.expires_at_ms", epoch+37*day)
		s.setClock(epoch + day)
		app.admin.post("/v1/admin/users/alice/vip/adjustments", body{"command_id": "end", "level": 0, "ticket_id": "T"}).requireOK()
		alice.listActiveFrames().requireFields("items.0.expires_at_ms", epoch+8*day)
	})
}

func TestRefundRestoresPreviouslyEquippedItems(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store).newVipApp("app", tieredPreset)
		oldFrame, newFrame, alice := app.addFrame(1), app.addFrame(2), app.newFundedUser("alice", 5000)
		alice.purchaseVip(1).requireOK()
		alice.equipResource(oldFrame).requireOK()
		upgrade := alice.purchaseVip(2).requireOK().getString("order.order_id")
		alice.equipResource(newFrame).requireOK()
		alice.refundOrder(upgrade, newID()).requireOK()
		alice.listActiveFrames().requireFields("items.#.resource_id", []int64{oldFrame}, "items.0.equipped", true)
	})
}
