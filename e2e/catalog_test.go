package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestPresets(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		legacy, tiered := s.newApp("one", body{"preset": legacyPreset}), s.newApp("two", body{"preset": tieredPreset})
		const fixed = `"same_level_expiry_policy":"extend","downgrade_purchase_policy":"reject","benefit_inheritance_policy":"target_only","status":"active","config_version":1}`
		require.JSONEq(t, `{"program_type":"legacy_timed","level_count":10,"upgrade_expiry_policy":"keep_remaining","grant_mode":"direct_membership","trial_card_enabled":false,`+fixed,
			legacy.admin.get(programPath).getData())
		require.JSONEq(t, `{"program_type":"tiered_privilege_v1","level_count":9,"upgrade_expiry_policy":"replace","grant_mode":"trial_card","trial_card_enabled":true,`+fixed,
			tiered.admin.get(programPath).getData())
		legacy.admin.get(levelsPath).requireFields("levels.#", 10, "levels.9", body{
			"level": 10, "name": "VIP10", "status": "disabled", "price_coin": 0, "duration_ms": 30 * day,
			"resource_group_id": 0, "trial_card_resource_id": 0, "sort_order": 10, "benefits": []any{},
		})
		tiered.admin.get(levelsPath).requireFields("levels.#.benefits.#", []int{4, 8, 12, 17, 21, 25, 28, 31, 34},
			"levels.8.benefits.#(trial_enabled==false)#.benefit_code", []string{"daily_coin_rebate"},
			"levels.8.benefits.#(unlock_level==9)#.benefit_code", []string{"anti_kick", "anti_mute", "online_global_notice"})
		tiered.newFundedUser("alice", 100).purchaseVip(1).requireConflict("LEVEL_UNAVAILABLE")
	})
}

func TestPutLevelsValidatesAndVersionsConfiguration(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		app, other := s.newApp("app", body{"preset": tieredPreset}), s.newApp("other", nil)
		frame, otherAppFrame := app.newResource("avatar_frame"), other.newResource("avatar_frame")
		app.editLevel(1, body{"status": "active"}).requireInvalidArgument("levels[0].price_coin")
		app.editLevel(6, body{"status": "active", "price_coin": 1}).requireInvalidArgument("coin_amount")
		app.editLevel(1, body{"duration_ms": 0}).requireInvalidArgument("duration_ms")
		app.editLevel(1, body{"level": 10}).requireInvalidArgument("level_count")
		app.editLevel(2, body{"level": 1}).requireInvalidArgument("twice")
		app.editLevel(1, body{"trial_card_resource_id": frame}).requireInvalidArgument("trial_card_resource_id")
		app.editLevel(1, body{"resource_group_id": 999}).requireStatus(http.StatusNotFound, "RESOURCE_GROUP_NOT_FOUND")
		app.editLevel(1, body{"benefits": []body{{"benefit_code": "x", "resource_id": otherAppFrame}}}).requireStatus(http.StatusNotFound, "RESOURCE_NOT_FOUND")
		app.editLevel(1, body{"benefits": []body{{"benefit_code": "x", "metadata_json": body{"\x00": 1}}}}).requireInvalidArgument("metadata_json")

		level := `{"level":2,"name":"Gold","status":"active","price_coin":5,"duration_ms":1000,"benefits":[{"benefit_code":"own","metadata_json":{"n":12345678901234567890}},
			{"benefit_code":"paid_only","trial_enabled":false},{"benefit_code":"daily_coin_rebate","metadata_json":{"coin_amount":3}}]}`
		saved := app.admin.put(levelsPath, `{"config_version":1,"levels":[`+level+`]}`).requireFields("config_version", 2, "levels.#", 9, "levels.2.benefits.#", 12)
		stored := app.admin.get(levelsPath).requireFields("levels.1.benefits.#.trial_enabled", []bool{true, false, false})
		require.JSONEq(t, saved.getData(), stored.getData())
		require.Equal(t, "12345678901234567890", stored.getField("levels.1.benefits.0.metadata_json.n").Raw)
		app.admin.put(levelsPath, `{"config_version":1,"levels":[`+level+`]}`).requireConflict("CONFIG_VERSION_CONFLICT")
		app.editProgram(body{"config_version": 1}).requireConflict("CONFIG_VERSION_CONFLICT")

		cardResourceID := stored.getInt("levels.1.trial_card_resource_id")
		app.admin.put(levelsPath, `{"levels":[`+level+`]}`).requireFields("levels.1.trial_card_resource_id", cardResourceID)
		app.admin.get("/v1/admin/resources").requireFields("items.#.resource_id", []int64{cardResourceID, frame}, "items.0.resource_type", "vip_trial_card")
		app.admin.get("/v1/admin/audit-log").requireFields("items.1.action", "vip_levels.put", "items.1.before.levels.#.name", []string{"VIP2"}, "items.1.after.levels.#.name", []string{"Gold"})
		require.Len(t, app.listEvents("VipConfigChanged"), 2)

		responses := runConcurrently(10, func(int) apiResponse { return app.admin.put(levelsPath, `{"config_version":3,"levels":[`+level+`]}`) })
		require.Equal(t, map[string]int{"OK": 1, "CONFIG_VERSION_CONFLICT": 9}, countByCode(responses))
	})
}

func TestLevelInUseCannotBeRemoved(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("app", tieredPreset)
		alice := app.newFundedUser("alice", 900)
		alice.purchaseVip(9).requireOK()
		alice.grantCardAndGetID(9, 40*day)
		app.editProgram(body{"level_count": 8}).requireConflict("LEVEL_IN_USE")
		app.editLevel(9, body{"status": "disabled"}).requireOK()
		for _, elapsedMs := range []int64{0, 40*day - 1} {
			s.setClock(epoch + elapsedMs)
			app.editProgram(body{"level_count": 8}).requireConflict("LEVEL_IN_USE")
		}
		s.setClock(epoch + 40*day)
		app.editProgram(body{"level_count": 8}).requireOK()
		app.admin.get(levelsPath).requireFields("levels.#", 8)
		alice.getVip().requireFields("state.paid_vip.name", "VIP9", "state.paid_vip.active", false)
		app.editProgram(body{"level_count": 12}).requireOK()
		app.admin.get(levelsPath).requireFields("levels.#", 12, "levels.11.status", "disabled")
	})
}
