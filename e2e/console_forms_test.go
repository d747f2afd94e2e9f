package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

const conflictMessage = "Someone else has changed"

func TestFormRequiresUnsavedSecretAgain(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		alice, o := s.newVipApp("fami", tieredPreset).newFundedUser("alice", 0), s.newConsoleClient(rootKey)
		const newSecret = secretPrefix + "replacement"
		submitInvalidForm := func() consoleForm {
			rejected := o.openForm("/apps?do=edit&item=fami").submit("auth.hs256_secret", newSecret, "cors_origins", "not-an-origin").requirePage(http.StatusBadRequest)
			require.NotContains(t, rejected.text, newSecret)
			return o.parseForm(rejected)
		}

		form := submitInvalidForm()
		form = o.parseForm(form.submit("cors_origins", "").requirePage(http.StatusBadRequest, "must be entered again"))
		form.submit().requirePage(http.StatusBadRequest, "must be entered again")
		form.submit("auth.hs256_secret.discard", "on").requirePage(http.StatusSeeOther)
		alice.getVip().requireOK()

		submitInvalidForm().submit("cors_origins", "", "auth.hs256_secret", newSecret).requirePage(http.StatusSeeOther)
		require.Equal(t, http.StatusUnauthorized, alice.getVip().status)
		alice.credential = signJWT(t, newSecret, jwt.MapClaims{"sub": "alice", "exp": 4_000_000_000})
		alice.getVip().requireOK()
	})
}

func TestConcurrentEditsConflictAndMerge(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		app, o := s.newVipApp("fami", tieredPreset), s.newConsoleClient(rootKey)
		resourceID := app.admin.post("/v1/admin/resources", body{"resource_type": "avatar_frame", "name": "Gold"}).requireOK().getString("resource_id")
		app.admin.put("/v1/admin/model-prices", body{"models": []body{newModelPrice("m", 1, 2, 3)}}).requireOK()

		for _, edit := range []struct{ path, firstField, firstValue, secondField, secondValue string }{
			{"/apps/fami/prices?do=edit&item=m", "points_per_message", "11", "input_points_per_mtok", "22"},
			{"/apps/fami/resources?do=edit&item=" + resourceID, "name", "Silver", "asset_url", "https://example.com/a.png"},
			{"/apps?do=edit&item=fami", "welcome_points", "77", "name", "Renamed"},
		} {
			first, second := o.openForm(edit.path), o.openForm(edit.path)
			for range 2 { // A resubmission is not a conflict.
				first.submit(edit.firstField, edit.firstValue).requirePage(http.StatusSeeOther)
			}
			conflict := second.submit(edit.secondField, edit.secondValue).requirePage(http.StatusConflict, conflictMessage, "<ins>"+edit.firstValue+"</ins>")
			require.NotEqual(t, edit.secondValue, o.openForm(edit.path).values.Get(edit.secondField))
			o.parseForm(conflict).submit().requirePage(http.StatusSeeOther)
			stored := o.openForm(edit.path)
			require.Equal(t, []string{edit.firstValue, edit.secondValue}, []string{stored.values.Get(edit.firstField), stored.values.Get(edit.secondField)})

			statusCounts := map[int]int{}
			for _, r := range runConcurrently(6, func(i int) apiResponse { return stored.submit(edit.firstField, fmt.Sprint(100+i)) }) {
				statusCounts[r.status]++
			}
			require.Equal(t, map[int]int{http.StatusSeeOther: 1, http.StatusConflict: 5}, statusCounts, edit.path)
		}

		price := o.openForm("/apps/fami/prices?do=edit&item=m")
		o.post("/apps/fami/prices?do=remove&item=m").requirePage(http.StatusSeeOther)
		conflict := price.submit("points_per_message", "5").requirePage(http.StatusConflict, "<del>m</del>")
		app.admin.get("/v1/admin/model-prices").requireFields("models.#", 0)
		require.Equal(t, "5", o.parseForm(conflict).values.Get("points_per_message"))

		settings := o.openForm("/apps?do=edit&item=fami")
		settings.submit("auth.hs256_secret", secretPrefix+"first").requirePage(http.StatusSeeOther)
		require.NotContains(t, settings.submit("auth.hs256_secret", secretPrefix+"second").requirePage(http.StatusConflict, "<ins>Changed</ins>").text, secretPrefix)
	})
}

func TestVersionedFormsMergeAfterAConflict(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("fami", tieredPreset)
		o := s.newConsoleClient(app.admin.credential)

		levels := o.openForm("/apps/fami/levels")
		levels.submitAndConfirm(t, "levels.1.price_coin", "111", "new_code", "early_access", "1.+", "on")
		conflict := levels.submit("levels.2.price_coin", "222").requirePage(http.StatusConflict, "Level 1 · Price in coins", "<ins>111</ins>", "Level 1 · Early access")
		o.parseForm(conflict).submitAndConfirm(t)
		app.admin.get(levelsPath).requireFields("levels.0.price_coin", 111, "levels.1.price_coin", 222, `levels.0.benefits.#(benefit_code=="early_access").trial_enabled`, true)

		levels = o.openForm("/apps/fami/levels")
		removal := o.openForm("/apps/fami/levels")
		removal.values.Del("1.early_access")
		removal.submitAndConfirm(t)
		merged := o.parseForm(levels.submit("2.early_access", "on").requirePage(http.StatusConflict))
		require.Equal(t, []bool{false, true}, []bool{merged.values.Has("1.early_access"), merged.values.Has("2.early_access")})

		program := o.openForm("/apps/fami/program?do=edit")
		app.editProgram(body{"level_count": 10}).requireOK()
		o.parseForm(program.submit("status", "disabled").requirePage(http.StatusConflict, "<ins>10</ins>")).submitAndConfirm(t)
		app.admin.get(programPath).requireFields("level_count", 10, "status", "disabled")

		alice := app.newFundedUser("alice", 0)
		alice.adjustVip(body{"level": 1, "expires_at_ms": epoch + day}).requireOK()
		adjustment := o.openForm("/apps/fami/user?id=alice&do=adjust-vip")
		alice.adjustVip(body{"level": 1, "expires_at_ms": epoch + 9*day}).requireOK()
		o.parseForm(adjustment.submit("level", "3", "ticket_id", "T").requirePage(http.StatusConflict, conflictMessage)).submit().requirePage(http.StatusSeeOther)
		alice.getVip().requireFields("state.paid_vip.level", 3, "state.paid_vip.expires_at_ms", epoch+9*day)
	})
}

func TestCreationFormsAreIdempotentAcrossInstances(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		instances := []*instance{startInstance(t, store), startInstance(t, store)}
		app := instances[0].newApp("shop", nil)
		o := instances[0].newConsoleClient(app.admin.credential)
		resourceID := app.admin.post("/v1/admin/resources", body{"resource_type": "avatar_frame", "name": "Gold"}).requireOK().getString("resource_id")
		for _, creation := range []struct {
			formPath, listPath string
			values             []string
		}{
			{"keys?do=create", "keys", []string{"name", "Support"}},
			{"sinks?do=webhook", "sinks", []string{"url", instances[0].url + "/receiver"}},
			{"resources?do=add", "resources", []string{"name", "Car", "resource_type", "vehicle"}},
			{"groups?do=add", "resource-groups", []string{"name", "Set", "items.0.resource_id", resourceID}},
		} {
			countItems := func() int { return len(app.admin.listAllPages("/v1/admin/" + creation.listPath + "?limit=100")) }
			initialCount, form := countItems(), o.openForm("/apps/shop/"+creation.formPath)
			form.submit().requirePage(http.StatusBadRequest)
			for _, r := range runConcurrently(6, func(i int) apiResponse {
				copied := form
				copied.client.url = instances[i%2].url + "/console"
				return copied.submit(creation.values...)
			}) {
				require.Contains(t, []int{http.StatusOK, http.StatusSeeOther}, r.status, creation.formPath)
			}
			require.Equal(t, initialCount+1, countItems(), creation.formPath)
			location := form.submit(creation.values...).requirePage(http.StatusSeeOther).header.Get("Location")
			o.get(location[len("/console"):]).requirePage(http.StatusOK, "already submitted")
			require.Equal(t, initialCount+1, countItems(), creation.formPath)

			form.submit(append(creation.values, creation.values[0], creation.values[1]+"2")...)
			o.openForm("/apps/shop/" + creation.formPath).submit(creation.values...)
			require.Equal(t, initialCount+3, countItems(), "other values, or a new form, create another item: %s", creation.formPath)
		}
	})
}

func TestMembershipAdjustmentFormValidatesExpiry(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("fami", tieredPreset)
		o := s.newConsoleClient(app.admin.credential)
		users := []user{app.newFundedUser("guest", 0), app.newFundedUser("holder", 0)}
		o.openForm("/apps/fami/user?id=holder&do=grant-card").submit("level", "5").requirePage(http.StatusSeeOther)
		for _, u := range users {
			path := "/apps/fami/user?do=adjust-vip&id=" + u.id
			form := o.openForm(path)
			form.submit("expires_at_ms", "2030-02-01T00:00", "ticket_id", "T").requirePage(http.StatusBadRequest, "level")
			form.submit("level", "0", "ticket_id", "T").requirePage(http.StatusBadRequest, "no paid membership to end")
			form.submit("level", "2", "expires_at_ms", "2030-02-01T00:00", "ticket_id", "T").requirePage(http.StatusSeeOther)
			u.getVip().requireFields("state.paid_vip.level", 2, "state.paid_vip.expires_at_ms", epoch+31*day)

			form = o.openForm(path)
			form.submit("level", "0", "expires_at_ms", "2030-03-01T00:00", "ticket_id", "T").requirePage(http.StatusBadRequest, "choose a level")
			for range 2 {
				form.submit("level", "0", "ticket_id", "T").requirePage(http.StatusSeeOther)
			}
			u.getVip().requireFields("state.paid_vip.active", false)
		}
	})
}

func TestLevelEditsAreNotDiscardedSilently(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		app := s.newVipApp("fami", tieredPreset)
		o := s.newConsoleClient(app.admin.credential)
		form := o.openForm("/apps/fami/levels")
		form = o.parseForm(form.submit("new_code", "early_access", "levels.1.price_coin", "111").requirePage(http.StatusBadRequest, "tick at least one level"))

		o.post("/sign-out").requirePage(http.StatusSeeOther)
		form.submit("1.+", "on").requirePage(http.StatusUnauthorized, "the form was not saved", "reload this page")
		o.post("/sign-in", "key", app.admin.credential).requirePage(http.StatusSeeOther)
		form.submitAndConfirm(t, "1.+", "on")
		app.admin.get(levelsPath).requireFields("levels.0.price_coin", 111, `levels.0.benefits.#(benefit_code=="early_access").trial_enabled`, true)
	})
}

func TestReviewDetectsEveryBenefitChange(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		app := s.newVipApp("fami", tieredPreset)
		o := s.newConsoleClient(app.admin.credential)
		const path, stored = "/apps/fami/levels?do=benefit&item=avatar_frame", `levels.5.benefits.#(benefit_code=="avatar_frame").`
		for range 2 {
			resource := app.admin.post("/v1/admin/resources", body{"resource_type": "avatar_frame", "name": "Gold"}).requireOK()
			o.openForm(path).submitAndConfirm(t, "6.avatar_frame.resource", resource.getString("resource_id"))
			app.admin.get(levelsPath).requireFields(stored+"resource_id", resource.getInt("resource_id"))
		}
		for _, metadata := range []string{`{"a":"5"}`, `{"a":5}`, `{"a":null}`, `{"a":[]}`, `{"a":{}}`, `{"a":{"b":1}}`, `{"a.b":1}`, `{"a":""}`, `{}`} {
			o.openForm(path).submitAndConfirm(t, "6.avatar_frame.metadata", metadata)
			require.JSONEq(t, metadata, app.admin.get(levelsPath).getField(stored+"metadata_json").Raw)
		}
		o.openForm(path).submit().requirePage(http.StatusOK, "Nothing would change.")
		o.get("/apps/fami/audit").requirePage(http.StatusOK, `<del>"5"</del>`, "<ins>5</ins>")
	})
}
