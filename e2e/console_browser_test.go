package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// htmlInjectionText renders as an element if a page does not escape it.
const htmlInjectionText = `<img src=x class=injected>"'`

var consolePages = []string{
	"overview", "users", "bulk", "program", "levels", "resources", "groups", "prices", "managers", "keys", "sinks", "audit", "reconciliation",
}

var userTabs = []string{"coins", "history", "orders", "backpack", "rebates", "points", "holds", "sessions"}

func TestBrowserConfiguresProgram(t *testing.T) {
	t.Parallel()
	s := startInstance(t, testenv.NewSQLiteStore(t))
	b := newBrowser(t, s)
	b.openPage("")
	b.checkLayout("sign-in")
	b.signIn(rootKey)
	b.checkLayout("empty-apps")
	b.clickControl("Create an app")
	b.fillFields("app_code", "shop", "name", htmlInjectionText, "auth.hs256_secret", secretPrefix+"shop")
	b.checkLayout("create-app")
	b.clickAndRequireText("Create an app", "The app has been created.")
	admin := s.root.withApp("shop")

	b.openPage("/apps/shop/resources?do=add")
	b.fillFields("resource_type", "avatar_frame", "name", htmlInjectionText, "metadata_json", `{"id": 12345678901234567890}`)
	b.clickAndRequireText("Add a resource", htmlInjectionText)
	resource := admin.get("/v1/admin/resources").requireFields("items.0.metadata_json.id", uint64(12345678901234567890)).getString("items.0.resource_id")
	b.openPage("/apps/shop/groups?do=add")
	b.fillFields("name", "Set", "items.0.resource_id", resource, "items.0.duration_ms", "1.5")
	b.clickAndRequireText("Add a group", "1.5 days")

	b.openPage("/apps/shop/levels")
	b.fillFields("levels.6.status", "active", "levels.6.name", htmlInjectionText, "levels.6.resource_group_id", "2", "6.vip_medal", false, "6.vip_gift.trial", false,
		"6.daily_coin_rebate.coins", "25", "new_code", "priority_support", "6.+", true)
	require.Equal(t, http.StatusBadRequest, b.clickControl("Review the changes"))
	require.Contains(t, b.getText(".banner"), "Level 6 · price_coin")
	b.checkLayout("levels-rejected")
	b.fillFields("levels.6.price_coin", "600")
	b.clickAndRequireText("Review the changes", "Level 6 · Price in coins")
	require.Equal(t, 8, b.countElements(".changes tbody tr"), b.getText(".changes"))
	b.checkLayout("levels-review")
	admin.get(levelsPath).requireFields("config_version", 1)
	b.clickAndRequireText("Save", "The levels have been saved.")
	admin.get(levelsPath).requireFields("levels.5.price_coin", 600, "levels.5.name", htmlInjectionText, "levels.5.benefits.#", 25, "levels.5.benefits.24.benefit_code", "priority_support",
		`levels.5.benefits.#(benefit_code=="vip_gift").trial_enabled`, false, "levels.5.benefits.23.metadata_json", body{"coin_amount": 25})
	b.clickAndRequireText("Review the changes", "Nothing would change.")

	b.openPage("/apps/shop/levels?do=benefit&item=avatar_frame")
	b.fillFields("6.avatar_frame.resource", resource)
	b.checkLayout("benefit")
	b.clickControl("Review the changes")
	require.Equal(t, 1, b.countElements(".changes tbody tr"))
	b.clickAndRequireText("Save", "The levels have been saved.")
	require.Zero(t, b.countElements(".injected"))

	b.openPage("/apps/shop/program?do=edit")
	b.fillFields("upgrade_expiry_policy", "keep_remaining")
	b.clickAndRequireText("Review the changes", "The time left carries over")
	other := tenant{t: t, admin: admin}
	other.editProgram(body{"level_count": 12}).requireOK()
	require.Equal(t, http.StatusConflict, b.clickControl("Save"))
	require.Contains(t, b.getText(".dialog"), "Someone else has changed")
	b.checkLayout("conflict")
	admin.get(programPath).requireFields("upgrade_expiry_policy", "replace")
	b.openPage("/apps/shop/levels?from=11")
	require.Equal(t, 3, b.countElements(".matrix thead th"))

	b.openPage("/apps/shop/keys?do=create")
	b.fillFields("name", "Support")
	b.runNavigation(chromedp.DoubleClick(buildControlXPath("Make a key")))
	viewer := b.getText("#secret")
	b.checkLayout("new-key")
	admin.get("/v1/admin/keys").requireFields("items.#", 1)
	require.Equal(t, http.StatusUnauthorized, b.clickControl("Sign out"))
	b.signIn(viewer)
	require.Equal(t, "Overview", b.getText("h1"))
}

func TestBrowserAppliesUserCorrections(t *testing.T) {
	t.Parallel()
	s := startInstance(t, testenv.NewSQLiteStore(t))
	app := s.newVipApp("fami", tieredPreset)
	app.addLevelResourceGroups()
	alice := app.newFundedUser("alice", 0)
	app.backend.put(alice.path, body{"username": htmlInjectionText}).requireOK()
	app.backend.post(alice.path+"/coins/credits", body{"command_id": "c", "amount": 1000, "reason": htmlInjectionText, "external_ref": "GPA.3301 & 7"}).requireOK()
	alice.post("/api/v1/sessions", body{"title": htmlInjectionText}).requireOK()
	alice.purchaseVip(2).requireOK()
	b := newBrowser(t, s)
	b.openPage("/apps/fami/users")
	b.signIn(app.admin.credential)

	b.fillFields("q", "GPA.3301 & 7")
	b.clickAndRequireText("Search", "Payments with this reference")
	b.checkLayout("payment")
	b.clickAndRequireText("alice", "From the paid membership.")
	require.Equal(t, htmlInjectionText, strings.TrimSpace(b.getText("h1")))

	b.clickControl("Adjust coins")
	b.fillFields("direction", "-1", "amount", "5000", "ticket_id", "T-1")
	require.Equal(t, http.StatusConflict, b.clickControl("Adjust coins"))
	b.checkLayout("adjust-rejected")
	b.fillFields("amount", "50")
	b.runNavigation(chromedp.DoubleClick(buildControlXPath("Adjust coins")))
	require.Equal(t, "750", b.getText("#coins strong"))

	b.clickControl("Orders")
	b.clickControl("Refund")
	b.fillFields("ticket_id", "T-2")
	b.clickAndRequireText("Refund the order", "Refunded")
	require.Equal(t, "950", b.getText("#coins strong"))

	b.clickControl("Adjust")
	b.fillFields("level", "1", "expires_at_ms", "2090-01-02T03:04", "ticket_id", "T-3")
	b.clickAndRequireText("Adjust the membership", "Until 2090-01-02 03:04")
	b.clickControl("Give a card")
	b.fillFields("level", "5", "duration_ms", "3")
	b.clickAndRequireText("Give a trial card", "The card is in the backpack.")
	b.clickAndRequireText("Backpack", "VIP5 trial card")
	b.clickControl("End")
	b.clickAndRequireText("End it now", "It has been ended.")
	b.clickAndRequireText("Sessions", htmlInjectionText)
	for _, tab := range userTabs {
		b.openPage("/apps/fami/user?id=alice&tab=" + tab)
		require.Zero(t, b.countElements(".injected"), tab)
	}

	b.openPage("/apps/fami/bulk")
	b.fillFields("batch_id", "spring")
	runInBrowser(b, chromedp.SetUploadFiles("input[type=file]", []string{writeTempCSV(t, "user_id;coins;note\r\nalice;30;李\r\n1.2E+17;5;\r\nnobody;5;\r\n")}))
	b.clickAndRequireText("Preview", "Nothing has been stored.")
	require.Equal(t, []string{"1", "2"}, []string{b.getText("#applied"), b.getText("#failed")})
	b.checkLayout("bulk-preview")
	require.EqualValues(t, 950, alice.getCoinBalance())
	b.clickAndRequireText("Apply the rows that pass", "The batch spring has been applied.")
	require.EqualValues(t, 980, alice.getCoinBalance())
	b.clickAndRequireText("中文", "批量文件")
	require.Equal(t, http.StatusOK, b.openPage("/apps/fami/audit"))
	require.Equal(t, "审计日志", b.getText("h1"))
}

func TestConsolePagesFitViewportWithAndWithoutData(t *testing.T) {
	t.Parallel()
	s := startDemo(t, testenv.NewSQLiteStore(t))
	s.newApp("empty", nil).newFundedUser("alice", 0)
	s.root.withApp("lalu").post("/v1/admin/sinks", body{"kind": "webhook", "url": "http://127.0.0.1:9/perkwallet"}).requireOK()
	s.root.withApp("lalu").put("/v1/admin/managers/u1002", nil).requireOK()
	s.root.withApp("lalu").post("/internal/v1/users/u1001/points/holds", body{"event_id": "h", "amount": 40}).requireOK()
	b := newBrowser(t, s)
	b.openPage("")
	b.signIn(rootKey)
	b.checkLayout("apps")
	variants := [][]string{{"lalu", "u1001", "en"}, {"empty", "alice", "zh-Hans"}}
	if os.Getenv(screenshotsVariable) != "" {
		variants = append(variants, []string{"lalu", "u1001", "zh-Hans"}, []string{"empty", "alice", "en"})
	}
	for _, variant := range variants {
		app, user, language := variant[0], variant[1], variant[2]
		checkPage := func(name, path string) {
			require.Equal(t, http.StatusOK, b.openPage("/apps/"+app+"/"+path+"&lang="+language), path)
			b.checkLayout(app + "-" + language + "-" + name)
		}
		for _, page := range consolePages {
			checkPage(page, page+"?check=1")
		}
		for _, tab := range userTabs {
			checkPage("user-"+tab, "user?id="+user+"&tab="+tab)
		}
	}
	b.openPage("/apps/lalu/overview")
	require.Equal(t, 5, b.countElements("svg.chart"), "the demo's history fills every chart")
	require.Equal(t, http.StatusNotFound, b.openPage("/apps/lalu/user?id=nobody"))
	b.checkLayout("error")
}
