package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func (a tenant) newResource(resourceType string) int64 {
	return a.admin.post("/v1/admin/resources", body{"resource_type": resourceType, "name": resourceType, "asset_url": "https://cdn.example/a.png"}).requireOK().getInt("resource_id")
}

func (u user) grantCard(level int, duration int64) apiResponse {
	return u.app.admin.post("/v1/admin/activity/vip-trial-card-grants", body{"command_id": newID(), "user_id": u.id, "level": level, "duration_ms": duration})
}

// grantCardAndGetID returns the new card's entitlement_id.
func (u user) grantCardAndGetID(level int, duration int64) string {
	return u.grantCard(level, duration).requireOK().getString("trial_card.entitlement_id")
}

func (u user) grantMembership(level int) apiResponse {
	return u.app.admin.post("/v1/admin/activity/vip-grants", body{"command_id": newID(), "user_id": u.id, "level": level})
}

// scenarioState is one scenario's user, in a separate app, with the clock starting at epoch.
type scenarioState struct {
	user
	idsByName map[string]string
}

// scenarioStep is an action or an assertion.
type scenarioStep func(p *scenarioState)

func setClockOffset(offset int64) scenarioStep {
	return func(p *scenarioState) { p.app.instance.setClock(epoch + offset) }
}

// newActionStep returns a step that requires action to succeed, or to fail with errorCode if one is given.
func newActionStep(errorCode []string, action func(*scenarioState) apiResponse) scenarioStep {
	return func(p *scenarioState) {
		if len(errorCode) > 0 {
			action(p).requireConflict(errorCode[0])
		} else {
			action(p).requireOK()
		}
	}
}

func purchaseLevel(level int, errorCode ...string) scenarioStep {
	return newActionStep(errorCode, func(p *scenarioState) apiResponse { return p.purchaseVip(level) })
}

func grantLevel(level int, errorCode ...string) scenarioStep {
	return newActionStep(errorCode, func(p *scenarioState) apiResponse { return p.grantMembership(level) })
}

func grantCard(name string, level int, days int64, errorCode ...string) scenarioStep {
	return newActionStep(errorCode, func(p *scenarioState) apiResponse {
		r := p.grantCard(level, days*day)
		p.idsByName[name] = r.getString("trial_card.entitlement_id")
		return r
	})
}

func equipCard(name string, errorCode ...string) scenarioStep {
	return newActionStep(errorCode, func(p *scenarioState) apiResponse {
		return p.post("/api/v1/vip/trial-cards/"+p.idsByName[name]+"/equip", nil)
	})
}

func equipFromBackpack(name string, errorCode ...string) scenarioStep {
	return newActionStep(errorCode, func(p *scenarioState) apiResponse {
		return p.post("/api/v1/users/me/resources/"+p.idsByName[name]+"/equip", nil)
	})
}

func unequipCard(path string) scenarioStep {
	return func(p *scenarioState) { p.delete("/api/v1" + path).requireOK() }
}

func editProgram(fields body) scenarioStep {
	return func(p *scenarioState) { p.app.editProgram(fields).requireOK() }
}

func editLevel(n int, fields body) scenarioStep {
	return func(p *scenarioState) { p.app.editLevel(n, fields).requireOK() }
}

func patchSettings(fields body) scenarioStep {
	return func(p *scenarioState) { p.patch("/api/v1/vip/settings", fields).requireOK() }
}

// expectEffectiveVip asserts the effective VIP, and its expiry in days since epoch.
func expectEffectiveVip(source string, level int, untilDay int64) scenarioStep {
	return expectState("effective_source", source, "effective_vip.level", level, "effective_vip.expires_at_ms", epoch+untilDay*day)
}

var expectNoVip = expectState("effective_source", "none", "effective_vip", nil, "effective_benefits", []any{})

func expectState(pairs ...any) scenarioStep {
	for i := 0; i < len(pairs); i += 2 {
		pairs[i] = "state." + pairs[i].(string)
	}
	return func(p *scenarioState) {
		p.getVip().requireFields(pairs...)
		p.app.backend.get(p.path + "/vip").requireFields(pairs...)
	}
}

// expectBenefit asserts a benefit through the single and the batch route. reason is "" if it is allowed.
func expectBenefit(benefit, reason string) scenarioStep {
	return func(p *scenarioState) {
		p.checkBenefit(benefit).requireFields("allowed", reason == "", "reason", reason)
		codes := p.app.backend.post("/internal/v1/vip/states", body{"user_ids": []string{p.id}}).requireOK().getField("items.0.benefit_codes").Raw
		require.Equal(p.t, reason == "", strings.Contains(codes, `"`+benefit+`"`), codes)
	}
}

func expectCards(pairs ...any) scenarioStep {
	return func(p *scenarioState) {
		p.get("/api/v1/users/me/resources?resource_type=vip_trial_card&active_only=true").requireFields(pairs...)
	}
}

func expectEventCount(eventType string, count int) scenarioStep {
	return func(p *scenarioState) { require.Len(p.t, p.app.listEvents(eventType), count) }
}

type scenario struct {
	name, preset string
	steps        []scenarioStep
}

func runScenarios(t *testing.T, scenarios []scenario) {
	t.Helper()
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		for n, sc := range scenarios {
			s.setClock(epoch)
			app := s.newVipApp(fmt.Sprint("app", n), sc.preset)
			t.Run(sc.name, func(t *testing.T) {
				p := &scenarioState{user: app.withTest(t).newFundedUser("alice", 100_000), idsByName: map[string]string{}}
				for i, step := range sc.steps {
					t.Log("step", i+1)
					step(p)
				}
			})
		}
	})
}

const benefitRequiredCode, noticeDisabledCode = "BENEFIT_REQUIRED", "NOTICE_DISABLED"

func TestMembershipScenarios(t *testing.T) {
	runScenarios(t, []scenario{
		{"an upgrade keeps the remaining time", legacyPreset, []scenarioStep{
			purchaseLevel(1), purchaseLevel(1), expectEffectiveVip("paid", 1, 60), setClockOffset(10 * day), purchaseLevel(2), expectEffectiveVip("paid", 2, 90), purchaseLevel(1, "DOWNGRADE_REJECTED"),
		}},
		{"an upgrade replaces the remaining time", tieredPreset, []scenarioStep{
			purchaseLevel(1), purchaseLevel(1), expectEffectiveVip("paid", 1, 60), setClockOffset(10 * day), purchaseLevel(2), expectEffectiveVip("paid", 2, 40), purchaseLevel(1, "DOWNGRADE_REJECTED"),
		}},
		{"the program's policy overrides the preset's", tieredPreset, []scenarioStep{
			editProgram(body{"upgrade_expiry_policy": "keep_remaining"}), purchaseLevel(1), purchaseLevel(2), expectEffectiveVip("paid", 2, 60),
		}},
		{"a renewal counts from the later of now and the expiry", legacyPreset, []scenarioStep{
			purchaseLevel(1), setClockOffset(30*day - 1), purchaseLevel(1), expectEffectiveVip("paid", 1, 60), setClockOffset(60 * day), purchaseLevel(1), expectEffectiveVip("paid", 1, 90), setClockOffset(130 * day), purchaseLevel(1), expectEffectiveVip("paid", 1, 160),
		}},
		{"expiry needs no job, and allows purchasing any level", tieredPreset, []scenarioStep{
			purchaseLevel(9), setClockOffset(30*day - 1), expectBenefit("anti_kick", ""), setClockOffset(30 * day), expectBenefit("anti_kick", benefitRequiredCode), expectNoVip,
			expectState("paid_vip.level", 9, "paid_vip.active", false), purchaseLevel(1), expectEffectiveVip("paid", 1, 60), expectEventCount("VipMembershipChanged", 2),
		}},
		{"a membership keeps its snapshot, and uses the current benefits", tieredPreset, []scenarioStep{
			purchaseLevel(9), editLevel(9, body{"benefits": []body{{"benefit_code": "new_perk"}}}), expectBenefit("new_perk", ""), expectBenefit("anti_kick", benefitRequiredCode),
			expectBenefit("vip_medal", benefitRequiredCode), expectState("paid_vip.config_version", 2, "program_config.config_version", 3),
		}},
		{"a disabled level keeps its benefits except the rebate", tieredPreset, []scenarioStep{
			purchaseLevel(9), expectBenefit("daily_coin_rebate", ""), editLevel(9, body{"status": "disabled"}), expectEffectiveVip("paid", 9, 30), expectBenefit("anti_kick", ""),
			expectBenefit("daily_coin_rebate", benefitRequiredCode), purchaseLevel(9, "LEVEL_UNAVAILABLE"), grantCard("A", 9, 1, "LEVEL_UNAVAILABLE"),
		}},
		{"a direct grant follows the purchase rules", legacyPreset, []scenarioStep{
			grantLevel(2), expectEffectiveVip("paid", 2, 30), purchaseLevel(2), grantLevel(3), expectEffectiveVip("paid", 3, 90), grantLevel(1, "DOWNGRADE_REJECTED"),
			grantCard("A", 1, 1, "TRIAL_CARDS_DISABLED"), editProgram(body{"status": "disabled"}), grantLevel(3, "PROGRAM_DISABLED"),
		}},
		{"grant mode trial_card rejects direct grants", tieredPreset, []scenarioStep{grantLevel(1, "GRANT_MODE_MISMATCH")}},
		{"settings disable benefits, never grant them, and persist after expiry", tieredPreset, []scenarioStep{
			expectState("user_settings", body{"room_entry_notice_enabled": true, "online_global_notice_enabled": true}), expectBenefit("room_entry_notice", benefitRequiredCode),
			patchSettings(body{"room_entry_notice_enabled": false}), expectBenefit("room_entry_notice", benefitRequiredCode),
			purchaseLevel(9), expectBenefit("room_entry_notice", noticeDisabledCode), expectBenefit("online_global_notice", ""), expectState("effective_benefits.#", 34),
			patchSettings(body{"online_global_notice_enabled": false}), patchSettings(body{"online_global_notice_enabled": false}), expectEventCount("VipSettingsChanged", 2),
			setClockOffset(30 * day), grantCard("A", 9, 1), equipCard("A"), expectBenefit("online_global_notice", noticeDisabledCode),
			patchSettings(body{"room_entry_notice_enabled": true}), expectBenefit("room_entry_notice", ""), expectBenefit("online_global_notice", noticeDisabledCode),
		}},
	})
}

func TestCardScenarios(t *testing.T) {
	const cardRoute, backpackRoute = "/vip/trial-cards/equipped", "/users/me/resources/equipped/vip_trial_card"
	runScenarios(t, []scenario{
		{"switching among three cards changes none of them", tieredPreset, []scenarioStep{
			grantCard("A", 3, 14), grantCard("B", 2, 20), grantCard("C", 9, 30), expectNoVip,
			equipCard("A"), expectEffectiveVip("trial", 3, 14), equipCard("B"), expectEffectiveVip("trial", 2, 20),
			setClockOffset(13 * day), equipCard("A"), expectEffectiveVip("trial", 3, 14),
			expectCards("items.#.expires_at_ms", []int64{epoch + 30*day, epoch + 20*day, epoch + 14*day}, "items.#.equipped", []bool{false, false, true}),
			setClockOffset(14 * day), expectNoVip, expectState("equipped_trial_card", nil), equipCard("A", "ENTITLEMENT_EXPIRED"), expectCards("items.#.level", []int{9, 2}),
			equipCard("C"), expectEffectiveVip("trial", 9, 30),
		}},
		{"a card overrides a higher paid level, which keeps elapsing", tieredPreset, []scenarioStep{
			purchaseLevel(9), grantCard("A", 1, 5), equipCard("A"), expectEffectiveVip("trial", 1, 5), expectBenefit("anti_kick", benefitRequiredCode), expectState("paid_vip.active", true),
			setClockOffset(5 * day), expectEffectiveVip("paid", 9, 30),
		}},
		{"a purchase is validated against the paid level only", tieredPreset, []scenarioStep{
			grantCard("A", 9, 5), equipCard("A"), purchaseLevel(2), expectEffectiveVip("trial", 9, 5), purchaseLevel(1, "DOWNGRADE_REJECTED"), unequipCard(cardRoute), expectEffectiveVip("paid", 2, 30),
		}},
		{"equip and unequip are idempotent on both routes", tieredPreset, []scenarioStep{
			unequipCard(cardRoute), grantCard("A", 1, 5), equipCard("A"), equipFromBackpack("A"), expectEffectiveVip("trial", 1, 5),
			unequipCard(backpackRoute), unequipCard(cardRoute), expectNoVip, expectEventCount("VipTrialCardChanged", 2), expectEventCount("VipTrialCardGranted", 1),
			setClockOffset(5 * day), equipFromBackpack("A", "ENTITLEMENT_EXPIRED"),
		}},
		{"a card excludes the rebate and benefits that are not trial_enabled", tieredPreset, []scenarioStep{
			editLevel(1, body{"benefits": []body{
				{"benefit_code": "open"}, {"benefit_code": "paid_only", "trial_enabled": false},
				{"benefit_code": "daily_coin_rebate", "trial_enabled": true, "metadata_json": body{"coin_amount": 1}},
			}}),
			grantCard("A", 1, 5), equipCard("A"), expectState("effective_benefits.#.benefit_code", []string{"open"}), expectBenefit("paid_only", benefitRequiredCode),
		}},
		{"disabling cards preserves stored state", tieredPreset, []scenarioStep{
			purchaseLevel(2), grantCard("A", 9, 5), equipCard("A"), editProgram(body{"trial_card_enabled": false}), expectEffectiveVip("paid", 2, 30),
			expectState("equipped_trial_card.level", 9, "equipped_trial_card.config_version", 2), expectCards("items.#.equipped", []bool{true}),
			equipCard("A", "TRIAL_CARDS_DISABLED"), equipFromBackpack("A", "TRIAL_CARDS_DISABLED"), grantCard("B", 1, 1, "TRIAL_CARDS_DISABLED"),
			editProgram(body{"trial_card_enabled": true}), expectEffectiveVip("trial", 9, 5),
		}},
		{"disabling the program preserves stored state", tieredPreset, []scenarioStep{
			purchaseLevel(2), grantCard("A", 9, 5), equipCard("A"), editProgram(body{"status": "disabled"}), expectNoVip, expectBenefit("vip_medal", benefitRequiredCode),
			expectState("paid_vip.active", true, "equipped_trial_card.level", 9), equipCard("A", "PROGRAM_DISABLED"), grantCard("B", 1, 1, "PROGRAM_DISABLED"),
			unequipCard(cardRoute), editProgram(body{"status": "active"}), expectEffectiveVip("paid", 2, 30),
		}},
	})
}

func TestUsersAndAppsAreIsolated(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		firstApp, secondApp := s.newVipApp("one", tieredPreset), s.newVipApp("two", tieredPreset)
		alice := firstApp.newFundedUser("alice", 900)
		alice.purchaseVip(9).requireOK()
		alice.patch("/api/v1/vip/settings", body{}).requireInvalidArgument("room_entry_notice_enabled")
		alice.patch("/api/v1/vip/settings", body{"room_entry_notice_enabled": false}).requireFields("room_entry_notice_enabled", false, "online_global_notice_enabled", true)
		card := alice.grantCardAndGetID(1, day)
		for _, otherUser := range []user{firstApp.newUser("bob"), secondApp.newUser("alice")} {
			otherUser.post("/api/v1/vip/trial-cards/"+card+"/equip", nil).requireStatus(http.StatusNotFound, "ENTITLEMENT_NOT_FOUND")
			otherUser.get("/api/v1/vip/settings").requireFields("room_entry_notice_enabled", true)
			otherUser.getVip().requireFields("state.paid_vip", nil)
		}

		unknown := firstApp.newUser("unknown")
		unknown.checkBenefit("anti_kick").requireFields("allowed", false, "reason", benefitRequiredCode, "effective_level", 0, "effective_source", "none")
		firstApp.backend.post("/internal/v1/vip/states", body{"user_ids": []string{"unknown", "alice"}}).
			requireFields("items.#.user_id", []string{"unknown", "alice"}, "items.#.effective_source", []string{"none", "paid"})
		firstApp.backend.get(unknown.path+"/vip/orders").requireStatus(http.StatusNotFound, "USER_NOT_FOUND")
		unknown.grantCard(1, day).requireStatus(http.StatusNotFound, "USER_NOT_FOUND")
	})
}

func TestManagerCenter(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("app", tieredPreset)
		app.editLevel(2, body{"duration_ms": 7 * day}).requireOK()
		manager := app.newFundedUser("boss", 0)
		app.newFundedUser("alice", 0)
		grantTo := func(userID string) apiResponse {
			return manager.post("/api/v1/manager-center/vip-grants", body{"command_id": newID(), "user_id": userID, "level": 2})
		}
		grantTo("nobody").requireStatus(http.StatusForbidden, "FORBIDDEN")
		app.admin.put("/v1/admin/managers/nobody", nil).requireStatus(http.StatusNotFound, "USER_NOT_FOUND")
		app.admin.put("/v1/admin/managers/boss", nil).requireOK()
		app.admin.get("/v1/admin/managers").requireFields("items.#.user_id", []string{"boss"})
		grantTo("boss").requireStatus(http.StatusForbidden, "FORBIDDEN")
		grantTo("nobody").requireStatus(http.StatusNotFound, "USER_NOT_FOUND")

		grantTo("alice").requireFields("grant_mode", "trial_card", "trial_card.expires_at_ms", epoch+30*day, "trial_card.source", "manager_grant", "state.effective_source", "none")
		app.editProgram(body{"grant_mode": "direct_membership"}).requireOK()
		grantTo("alice").requireFields("grant_mode", "direct_membership", "trial_card", nil, "state.paid_vip.expires_at_ms", epoch+7*day)
		app.admin.get("/v1/admin/audit-log").requireFields("items.0.operator_id", "boss", "items.0.operator_role", "manager", "items.0.target", "alice", "items.0.after.level", 2)
		app.admin.delete("/v1/admin/managers/boss").requireOK()
		grantTo("alice").requireStatus(http.StatusForbidden, "FORBIDDEN")
	})
}
