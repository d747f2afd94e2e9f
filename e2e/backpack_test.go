package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestPurchaseGrantsLevelResourceGroup(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("app", tieredPreset)
		frame, medal, car := app.newResource("avatar_frame"), app.newResource("medal"), app.newResource("vehicle")
		createGroup := func(items ...body) apiResponse {
			return app.admin.post("/v1/admin/resource-groups", body{"name": "g", "items": items})
		}
		createGroup(body{"resource_id": app.newResource("vip_trial_card")}).requireInvalidArgument("items[0].resource_id")
		createGroup(body{"resource_id": car}, body{"resource_id": car}).requireInvalidArgument("twice")
		app.editLevel(1, body{"resource_group_id": createGroup(body{"resource_id": frame}, body{"resource_id": medal}, body{"resource_id": car, "duration_ms": 7 * day}).getInt("resource_group_id")}).requireOK()
		app.editLevel(2, body{
			"resource_group_id": createGroup(body{"resource_id": medal}).getInt("resource_group_id"),
			"benefits":          []body{{"benefit_code": "vip_medal", "resource_id": medal}},
		}).requireOK()

		alice := app.newFundedUser("alice", 1000)
		// Newest first: the car, the medal and the frame.
		requireExpiries := func(days ...int64) apiResponse {
			t.Helper()
			for i := range days {
				days[i] = epoch + days[i]*day
			}
			return alice.get("/api/v1/users/me/resources").requireFields("items.#(resource_type!=vip_trial_card)#.expires_at_ms", days)
		}
		alice.post("/api/v1/vip/trial-cards/"+alice.grantCardAndGetID(1, 1)+"/equip", nil).requireOK()
		alice.get("/api/v1/users/me/resources").requireFields("items.#", 1)
		alice.purchaseVip(1).requireOK()
		requireExpiries(7, 30, 30)
		s.setClock(epoch + day)
		alice.purchaseVip(1).requireOK()
		backpack := requireExpiries(14, 60, 60)

		equip := func(index int) apiResponse {
			return alice.post("/api/v1/users/me/resources/"+backpack.getString(fmt.Sprintf("items.%d.entitlement_id", index))+"/equip", nil)
		}
		requireEquipped := func(pairs ...any) {
			app.backend.post("/internal/v1/vip/states", body{"user_ids": []string{"alice"}}).requireFields(pairs...)
		}
		equip(1).requireOK()
		equip(2).requireOK()
		alice.post("/api/v1/vip/trial-cards/"+backpack.getString("items.0.entitlement_id")+"/equip", nil).requireStatus(http.StatusNotFound, "ENTITLEMENT_NOT_FOUND")
		requireEquipped("items.0.equipped_resources.#.resource_id", []int64{frame, medal}, "items.0.equipped_resources.0.asset_url", "https://cdn.example/a.png")

		s.setClock(epoch + 2*day)
		app.admin.patch(fmt.Sprint("/v1/admin/resources/", medal), body{"name": "Gold medal"}).requireOK()
		alice.purchaseVip(2).requireFields("state.effective_benefits.0.resource", body{"resource_type": "medal", "name": "Gold medal", "asset_url": "https://cdn.example/a.png"})
		require.EqualValues(t, epoch, requireExpiries(14, 32, 2).getInt("items.1.effective_at_ms"))
		equip(2).requireConflict("ENTITLEMENT_EXPIRED")
		requireEquipped("items.0.equipped_resources.#.resource_id", []int64{medal})
		app.backend.get(alice.path+"/resources?active_only=true").requireFields("items.#.resource_id", []int64{car, medal}, "items.#.equipped", []bool{false, true})
		alice.delete("/api/v1/users/me/resources/equipped/medal").requireOK()
		requireEquipped("items.0.equipped_resources", []any{})
	})
}
