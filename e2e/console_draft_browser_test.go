package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// enterValue sets an input's value, and dispatches the event that typing would.
func (b browser) enterValue(name, value string) {
	b.t.Helper()
	b.fillFields(name, value)
	runInBrowser(b, chromedp.Evaluate[any](fmt.Sprintf("document.getElementsByName(%s)[0].dispatchEvent(new Event('input', {bubbles: true}))", encodeJSON(name))))
}

func (b browser) getValue(name string) string {
	b.t.Helper()
	return runInBrowser(b, chromedp.Evaluate[string](fmt.Sprintf("document.getElementsByName(%s)[0].value", encodeJSON(name))))
}

func TestBrowserRestoresLevelDraftAfterNavigation(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		app := s.newVipApp("fami", tieredPreset)
		b := newBrowser(t, s)
		b.openPage("/apps/fami/levels")
		b.signIn(app.admin.credential)
		const price, restored = "levels.1.price_coin", "Your unsaved edits have been restored."

		b.enterValue(price, "112")
		b.clickControl("Avatar frame")
		b.clickAndRequireText("Cancel", restored)
		require.Equal(t, "112", b.getValue(price))
		b.checkLayout("levels-draft")

		b.clickControl("Review the changes")
		_, err := store.OpenSQL(t).ExecContext(t.Context(), "DELETE FROM console_sessions")
		require.NoError(t, err)
		time.Sleep(time.Second) // An instance caches a session for less than this.
		require.Equal(t, http.StatusUnauthorized, b.clickControl("Save"))
		b.checkLayout("sign-in-expired")
		app.editLevel(2, body{"price_coin": 222}).requireOK()
		b.signIn(app.admin.credential)
		require.Equal(t, []string{"112", "222"}, []string{b.getValue(price), b.getValue("levels.2.price_coin")})

		require.Equal(t, http.StatusConflict, b.clickControl("Review the changes"))
		b.checkLayout("levels-conflict")
		b.clickControl("Review the changes")
		b.clickAndRequireText("Save", "The levels have been saved.")
		require.NotContains(t, b.getText("body"), restored)
		app.admin.get(levelsPath).requireFields("levels.0.price_coin", 112, "levels.1.price_coin", 222)

		b.enterValue(price, "113")
		b.clickControl("Keys")
		b.clickAndRequireText("Levels and benefits", restored)
		b.clickControl("Discard them")
		require.Equal(t, "112", b.getValue(price))

		b.fillFields(price, "111")
		b.clickAndRequireText("Review the changes", "Level 1 · Price in coins")
		// A page from the back/forward cache has no response to wait for.
		runInBrowser(b, chromedp.Evaluate[any]("history.back()"))
		waitUntil(t, "the previous page", func() bool {
			isLoaded, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`location.search === "" && document.readyState === "complete"`))
			return err == nil && isLoaded
		})
		require.Equal(t, "111", b.getValue(price))
	})
}

func TestBrowserPromptsForUnsavedSecret(t *testing.T) {
	t.Parallel()
	s := startInstance(t, testenv.NewSQLiteStore(t))
	s.newApp("shop", nil)
	b := newBrowser(t, s)
	b.openPage("")
	b.signIn(rootKey)
	b.clickControl("Settings")
	b.fillFields("auth.hs256_secret", secretPrefix+"new", "cors_origins", "not-an-origin")
	require.Equal(t, http.StatusBadRequest, b.clickControl("Edit an app"))
	require.Contains(t, b.getText(".dialog"), "Enter it again.")
	b.checkLayout("secret-pending")
	b.fillFields("cors_origins", "", "auth.hs256_secret.discard", true)
	b.clickAndRequireText("Edit an app", "The settings have been saved.")
}
