package e2e

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// requireOverviewMatchesCostReport compares the cost of each day in the report, and returns the number of those days.
func requireOverviewMatchesCostReport(t *testing.T, o consoleClient, admin client, appCode string, now int64) int {
	t.Helper()
	millionthsByDay := map[string]float64{}
	for _, line := range admin.get(fmt.Sprintf("/v1/admin/costs?from_ms=%d&to_ms=%d", now-80*day, now+day)).requireOK().getField("items").Array() {
		millionthsByDay[line.Get("day").String()[len("2006-"):]] += math.Round(line.Get("raw_cost").Float() * 1e6)
	}
	overview := o.get("/apps/" + appCode + "/overview?days=90")
	for date, millionths := range millionthsByDay {
		overview.requirePage(http.StatusOK, date+" · Cost: "+strconv.FormatFloat(millionths/1e6, 'f', -1, 64)+"<")
	}
	return len(millionthsByDay)
}

func TestUpgradeReaggregatesStoredCosts(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		recorded := loadFixture(t, "testdata/format1", store)
		// Format 1 left a total too low after a late cost.
		result, err := store.OpenSQL(t).ExecContext(t.Context(), "UPDATE daily_totals SET value = 1 WHERE metric = 'model_cost'")
		require.NoError(t, err)
		rowCount, err := result.RowsAffected()
		require.NoError(t, err)
		require.Positive(t, rowCount)

		s := startInstance(t, store)
		s.setClock(recorded.NowMs)
		admin, o := s.root.withApp("fami"), s.newConsoleClient(rootKey)
		for range 2 {
			require.Positive(t, requireOverviewMatchesCostReport(t, o, admin, "fami", recorded.NowMs))
			admin.post("/v1/admin/jobs/daily-totals/run", nil).requireOK()
		}
	})
}

func TestOverviewCountsLateCostsOnce(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s, now := startInstance(t, store), epoch+12*hour
		s.setClock(now)
		app := s.newApp("chat", nil)
		alice, o := app.newChatUser("alice"), s.newConsoleClient(app.admin.credential)
		const minute = hour / 60
		for _, cost := range []string{"0.25", "0.0000004", "0.0000007", "0.0000004"} {
			app.runJob("daily-totals")
			for _, age := range []int64{0, 4 * minute, 6 * minute, 3 * day, -2 * minute} {
				alice.postAssistantMessage(body{"points": 0, "cost": cost, "occurred_at_ms": now - age}).requireOK()
			}
			require.Equal(t, 2, requireOverviewMatchesCostReport(t, o, app.admin, app.code, now))
			now += 20 * minute
			s.setClock(now)
			require.Equal(t, map[string]int{"OK": 3}, countByCode(runConcurrently(3, func(int) apiResponse { return app.admin.post("/v1/admin/jobs/daily-totals/run", nil) })))
			requireOverviewMatchesCostReport(t, o, app.admin, app.code, now)
		}
		o.get("/apps/chat/overview").requirePage(http.StatusOK, "01-01 · Cost: 1.000006<", "12-29 · Cost: 0.250002<")
	})
}

func TestOverviewAggregatesCostBacklogInBatches(t *testing.T) {
	t.Parallel()
	store := testenv.NewSQLiteStore(t)
	s := startInstance(t, store)
	s.setClock(epoch + hour)
	app := s.newApp("chat", nil)
	app.newChatUser("alice").postAssistantMessage(body{"points": 0, "cost": "0.25", "occurred_at_ms": epoch}).requireOK()
	_, err := store.OpenSQL(t).ExecContext(t.Context(), `
			WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50009)
			INSERT INTO user_cost_ledger (app_code, occurred_at_ms, message_id, created_at_ms, points, input_tokens, output_tokens,
				user_id, event_id, provider, model_code, raw_cost, billable_cost)
			SELECT app_code, occurred_at_ms + i, message_id, created_at_ms, 0, 0, 0, user_id, event_id, provider, model_code, raw_cost, 0
			FROM user_cost_ledger, n;
			INSERT INTO late_costs SELECT app_code, occurred_at_ms, message_id, 250000, 0 FROM user_cost_ledger
			WHERE occurred_at_ms BETWEEN `+fmt.Sprint(epoch+1, " AND ", epoch+2100))
	require.NoError(t, err)
	o := s.newConsoleClient(app.admin.credential)
	o.get("/apps/chat/overview").requirePage(http.StatusOK, "not in these figures yet")
	app.runJob("daily-totals")
	require.NotContains(t, o.get("/apps/chat/overview").requirePage(http.StatusOK, "01-01 · Cost: 12502.5<").text, "not in these figures yet")
	// The copied rows have no messages, and reconciliation runs when the test ends.
	_, err = store.OpenSQL(t).ExecContext(t.Context(), fmt.Sprint("DROP TRIGGER user_cost_ledger_no_delete; DELETE FROM user_cost_ledger WHERE occurred_at_ms > ", epoch))
	require.NoError(t, err)
}
