package e2e

import (
	"net/http"
	"testing"

	"perkwallet/e2e/testenv"
)

func TestConsolePriceRemovalConflictsWithAConcurrentEdit(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		const pricesPath = "/v1/admin/model-prices"
		instance := startInstance(t, store)
		app, client := instance.newVipApp("fami", tieredPreset), instance.newConsoleClient(rootKey)
		app.admin.put(pricesPath, body{"models": []body{newModelPrice("m", 1, 2, 3)}}).requireOK()

		removal := client.openForm("/apps/fami/prices?do=remove&item=m")
		app.admin.put(pricesPath, body{"models": []body{newModelPrice("m", 11, 2, 3)}}).requireOK()
		conflict := removal.submit().requirePage(http.StatusConflict, conflictMessage, "<ins>11</ins>")
		app.admin.get(pricesPath).requireFields("models.#.points_per_message", []int{11})

		for range 2 { // A resubmission is not a conflict.
			client.parseForm(conflict).submit().requirePage(http.StatusSeeOther)
		}
		app.admin.get(pricesPath).requireFields("models.#", 0)
	})
}
