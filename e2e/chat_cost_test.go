package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"perkwallet/e2e/testenv"
)

func TestUserResponsesOmitCosts(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		messageID := alice.postAssistantMessage(body{"cost": "0.5"}).requireFields("message.cost", "0.500000", "session.total_cost", "0.500000").getString("message.id")
		alice.postPoints("refunds", body{"message_id": messageID}).requireFields("entry.metadata.charge.cost", "0.500000")
		question := body{"event_id": "question", "content": "hi"}
		for _, r := range []apiResponse{
			alice.post(alice.clientPath+"/messages", question), alice.post(alice.clientPath+"/messages", question),
			alice.post("/api/v1/sessions", body{"session_id": alice.sessionID}), alice.get("/api/v1/sessions"), alice.get(alice.clientPath),
			alice.get(alice.clientPath + "/messages"), alice.get("/api/v1/points/ledger").requireFields("items.1.metadata.charge.message_id", messageID),
			alice.patch(alice.clientPath, body{"title": "t"}), alice.delete(alice.clientPath),
		} {
			assert.NotContains(t, r.requireOK().getData(), "cost", r.request)
		}

		d := app.instance.loadOpenAPIDocument()
		var requireNoCostProperty func(route string, schema gjson.Result)
		requireNoCostProperty = func(route string, schema gjson.Result) {
			for name, child := range d.resolveRef(schema).ForEach {
				require.NotContains(t, []string{"cost", "total_cost"}, name.Str, route)
				if child.IsObject() || child.IsArray() {
					requireNoCostProperty(route, child)
				}
			}
		}
		for route, operation := range d.operations {
			if strings.Contains(route, " /api/v1/") {
				requireNoCostProperty(route, operation.Get("responses.200"))
			}
		}
	})
}

func TestCostLedgerKeepsNineDecimalPlaces(t *testing.T) {
	runChatTest(t, func(_ *testing.T, app tenant, alice chatUser) {
		for _, cost := range []any{"0.0000004", 4e-7, "4E-7", ".00000040000000000000001", "0.0000004"} {
			alice.postAssistantMessage(body{"cost": cost}).requireFields("message.cost", "0.000000")
		}
		app.admin.get("/v1/admin/costs").requireFields("items.0.raw_cost", "0.000002", "items.0.billable_cost", "0.000002")
		for range 5 {
			alice.postAssistantMessage(body{"cost": "0.0000006"}).requireFields("message.cost", "0.000001")
		}
		alice.postAssistantMessage(body{"cost": 2500000}).requireFields("message.cost", "2500000.000000")
		app.admin.get("/v1/admin/costs").requireFields("items.0.raw_cost", "2500000.000005")
	})
}

func TestSettlementFallsBackToHoldModelPrice(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		app.admin.put(modelPricesPath, body{"models": []body{newModelPrice("m", 2, 1000, 3000), newModelPrice("cheap", 1, 0, 0)}}).requireOK()
		settle := func(fields body) apiResponse {
			hold := alice.postPoints("holds", body{"model_code": "m", "input_tokens": 0, "max_output_tokens": 2000}).requireOK().getString("hold.hold_id")
			return alice.postAssistantMessage(mergeFields(body{"hold_id": hold, "output_tokens": 1000}, fields))
		}
		settle(body{"model_code": ""}).requireFields("charge", newExpectedCharge(5, 0, false), "message.model_code", "m")
		settle(body{"model_code": "m-2030-01-01"}).requireFields("charge", newExpectedCharge(5, 0, false), "message.model_code", "m-2030-01-01")
		settle(body{"model_code": "cheap"}).requireFields("charge", newExpectedCharge(1, 0, false))
		settle(body{"model_code": "", "role": "tool"}).requireFields("charge", newExpectedCharge(0, 0, false))
		settle(body{"model_code": "", "points": 0}).requireFields("charge", newExpectedCharge(0, 0, false))

		unpriced := body{"event_id": "unpriced", "hold_id": alice.placeHold(5), "model_code": "unlisted"}
		alice.postAssistantMessage(unpriced).requireFields("charge", newExpectedCharge(0, 0, true))
		alice.postAssistantMessage(unpriced).requireOK()
		alice.postAssistantMessage(body{"hold_id": alice.placeHold(5), "model_code": ""}).requireFields("charge", newExpectedCharge(0, 0, true))
		assert.Contains(t, app.instance.root.get("/metrics").text, `perkwallet_unpriced_replies_total{app_code="eryao"} 2`)
		app.instance.stop()
		assert.Equal(t, 2, strings.Count(app.instance.readLog(), "unpriced reply"))
		assert.Contains(t, app.instance.readLog(), `"model_code":"unlisted"`)
	})
}

func TestSQLReaderRolesCannotSelectCosts(t *testing.T) {
	t.Parallel()
	store := testenv.NewPostgresStore(t)
	loadFixture(t, "testdata/format1", store)
	existingReader := newRole(t, store, "CALL perkwallet_grant_reads('{role}')")
	existingTableReader := newRole(t, store, "GRANT SELECT ON profiles, sessions, messages, points_ledger TO {role}")
	serviceRole := newRole(t, store, "ALTER ROLE {role} BYPASSRLS", "GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}")
	app := startInstance(t, store).newChatApp("eryao", 100)
	app.newChatUser("alice").postAssistantMessage(body{"cost": "0.5"}).requireOK()
	otherEntryID := app.newChatUser("bob").getPointLedger().getString("items.0.id")

	db := store.OpenSQL(t)
	selectAs := func(role, query string) []string {
		tx, err := db.BeginTx(t.Context(), nil)
		require.NoError(t, err)
		defer func() { require.NoError(t, tx.Rollback()) }()
		_, err = tx.ExecContext(t.Context(), "SET LOCAL ROLE "+role+`; SET LOCAL perkwallet.app_code = 'eryao'; SET LOCAL request.jwt.claims = '{"sub":"alice"}'`)
		require.NoError(t, err)
		return queryCells(t, tx, query)
	}
	costQueries := []string{"SELECT cost FROM messages", "SELECT total_cost FROM sessions", "SELECT metadata FROM points_ledger WHERE change_type = 'consume'"}
	for _, query := range costQueries {
		assert.ErrorContains(t, executeAndRollBack(t, db, "SET LOCAL ROLE "+existingTableReader+"; "+query), "permission denied", query)
	}
	for _, role := range []string{existingReader, newRole(t, store, "CALL perkwallet_grant_reads('{role}')")} {
		for _, query := range costQueries {
			assert.ErrorContains(t, executeAndRollBack(t, db, "SET LOCAL ROLE "+role+"; "+query), "permission denied", query)
		}
		assert.Equal(t, []string{"hello", ""}, selectAs(role, "SELECT content, content_parts FROM messages"))
		metadata := selectAs(role, "SELECT perkwallet_entry_metadata(id) FROM points_ledger WHERE change_type = 'consume'")
		require.Len(t, metadata, 1)
		assert.Equal(t, "m", gjson.Get(metadata[0], "charge.model_code").Str)
		assert.NotContains(t, metadata[0], "cost")
		assert.Equal(t, []string{""}, selectAs(role, "SELECT perkwallet_entry_metadata('"+otherEntryID+"')"))
	}
	newTableReader := newRole(t, store, "GRANT SELECT ON profiles, sessions, messages, points_ledger TO {role}")
	for _, query := range costQueries {
		assert.Empty(t, selectAs(newTableReader, query), query)
		assert.NotEmpty(t, selectAs(serviceRole, query), query)
	}
}
