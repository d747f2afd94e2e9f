package e2e

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// queryCells returns every value of a query's result, row by row, with "" for NULL.
func queryCells(t *testing.T, db querier, query string) (cells []string) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query)
	require.NoError(t, err, query)
	defer func() { _ = rows.Close() }()
	columns, err := rows.Columns()
	require.NoError(t, err)
	for rows.Next() {
		targets := make([]any, len(columns))
		for i := range targets {
			targets[i] = new(sql.NullString)
		}
		require.NoError(t, rows.Scan(targets...))
		for _, target := range targets {
			cells = append(cells, target.(*sql.NullString).String)
		}
	}
	require.NoError(t, rows.Err())
	return cells
}

// executeAndRollBack executes statement in a transaction that it rolls back.
func executeAndRollBack(t *testing.T, db *sql.DB, statement string, args ...any) error {
	t.Helper()
	tx, err := db.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, tx.Rollback()) }()
	_, err = tx.ExecContext(t.Context(), statement, args...)
	return err
}

// deleteKey, as a value in cloneWithChanges, deletes the key.
type deleteKey struct{}

// cloneWithChanges returns a deep copy of row with each dotted path set.
func cloneWithChanges(t *testing.T, row, changes body) body {
	row = decodeJSON(t, encodeJSON(row))
	for path, value := range changes {
		keys, parent := strings.Split(path, "."), row
		for _, key := range keys[:len(keys)-1] {
			parent = parent[key].(body)
		}
		if parent[keys[len(keys)-1]] = value; value == (deleteKey{}) {
			delete(parent, keys[len(keys)-1])
		}
	}
	return row
}

func insertEntryAndRollBack(t *testing.T, db *sql.DB, row body) error {
	columns := slices.Sorted(maps.Keys(row))
	placeholders, values := make([]string, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		if placeholders[i], values[i] = fmt.Sprint("$", i+1), row[column]; column == "metadata" {
			values[i] = encodeJSON(row[column])
		}
	}
	return executeAndRollBack(t, db, "INSERT INTO points_ledger ("+strings.Join(columns, ", ")+") VALUES ("+strings.Join(placeholders, ", ")+")", values...)
}

func TestConstraintsRejectInvalidLedgerEntries(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		db, message := app.instance.store.OpenSQL(t), alice.postAssistantMessage(body{"event_id": "taken"}).requireOK().getString("message.id")
		alice.postUserMessage("the session has a seq 2").requireOK()
		otherSession, bob := app.newChatUser("alice"), app.newChatUser("bob")
		otherSession.postUserMessage("so has this one a seq 1").requireOK()
		bob.post("/api/v1/sessions", body{"session_id": alice.sessionID}).requireOK()

		consume := body{
			"app_code": "eryao", "user_id": "alice", "version": 99, "id": newID(), "direction": -1, "amount": 1, "balance_after": 0,
			"change_type": "consume", "biz_type": "chat", "biz_id": alice.sessionID, "event_space": "backend", "event_id": "new", "metadata": body{
				"schema_version": 1, "reason_code": "CHAT_CONSUME", "operator_type": "user", "run_id": "r",
				"charge": body{"message_id": message, "message_seq": 1, "model_code": "m", "input_tokens": 0, "output_tokens": 0, "cost": "0.000000"},
			},
		}
		grant := cloneWithChanges(t, consume, body{"change_type": "grant", "direction": 1, "metadata.reason_code": "CHAT_GRANT", "metadata.charge": deleteKey{}, "biz_id": nil})
		register := cloneWithChanges(t, grant, body{"change_type": "register", "metadata.reason_code": "REGISTER_WELCOME"})
		adjust := cloneWithChanges(t, grant, body{"change_type": "adjust", "direction": -1, "metadata.reason_code": "CHAT_ADJUST", "metadata.ext": body{"ticket_id": "T"}})

		commonChanges := []body{
			{"amount": 0}, {"balance_after": -1}, {"direction": 0}, {"direction": 2}, {"change_type": "gift"}, {"biz_type": "shop"}, {"biz_type": nil},
			{"biz_id": newID()}, {"biz_id": bob.sessionID}, {"user_id": "nobody"}, {"version": 1}, {"event_id": "taken"}, {"event_id": strings.Repeat("e", 256)},
			{"id": alice.getPointLedger().getString("items.0.id")}, {"metadata": body{}}, {"metadata": []int{}}, {"metadata": nil},
			{"metadata.schema_version": 2}, {"metadata.reason_code": "OTHER"}, {"metadata.operator_type": "robot"}, {"metadata.run_id": ""},
			{"metadata.ext": "text"}, {"metadata.ext": nil}, {"metadata.charge": nil}, {"metadata.charge": body{}},
		}
		for _, key := range []string{"schema_version", "reason_code", "operator_type", "run_id"} {
			commonChanges = append(commonChanges, body{"metadata." + key: deleteKey{}}, body{"metadata." + key: nil})
		}
		invalidCharges := []body{
			{"direction": 1}, {"metadata.reason_code": "CHAT_GRANT"}, {"metadata.charge": deleteKey{}}, {"biz_id": nil}, {"biz_id": otherSession.sessionID},
			{"user_id": "bob"}, {"metadata.charge.message_id": newID()}, {"metadata.charge.message_seq": 2},
		}
		charge := consume["metadata"].(body)["charge"].(body)
		for key := range charge {
			invalidCharges = append(invalidCharges, body{"metadata.charge." + key: deleteKey{}}, body{"metadata.charge." + key: nil})
		}
		for _, kind := range []struct {
			validRow       body
			invalidChanges []body
		}{
			{consume, invalidCharges},
			{grant, []body{{"direction": -1}, {"metadata.charge": charge}}},
			{register, []body{{"direction": -1}, {"metadata.reason_code": "CHAT_GRANT"}, {"metadata.charge": charge, "biz_id": alice.sessionID}}},
			{adjust, []body{{"metadata.ext": deleteKey{}}, {"metadata.ext": body{}}, {"metadata.ext.ticket_id": ""}, {"metadata.ext.ticket_id": nil}}},
		} {
			require.NoError(t, insertEntryAndRollBack(t, db, kind.validRow))
			for _, changes := range slices.Concat(commonChanges, kind.invalidChanges) {
				assert.ErrorContains(t, normalizeConstraintError(insertEntryAndRollBack(t, db, cloneWithChanges(t, kind.validRow, changes))), "constraint", "%s with %v", kind.validRow["change_type"], changes)
			}
		}
	})
}

// normalizeConstraintError reports PostgreSQL's varchar length error as a constraint violation, as SQLite does.
func normalizeConstraintError(err error) error {
	if err != nil && strings.Contains(err.Error(), "value too long") {
		return fmt.Errorf("length constraint: %w", err)
	}
	return err
}

func TestConstraintsRejectInvalidChatRows(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, alice chatUser) {
		db := app.instance.store.OpenSQL(t)
		alice.postAssistantMessage(body{"cost": "1"}).requireOK()
		alice.postUserMessage("hi").requireOK()
		alice.placeHold(1)
		makeOversizedLiteral := func(limit int) string { return "'" + strings.Repeat("汉", limit+1) + "'" }
		for table, assignments := range map[string][]string{
			"profiles":     {"username = NULL", "username = " + makeOversizedLiteral(30), "bio = " + makeOversizedLiteral(200), "settings = '[]'"},
			"user_points":  {"balance = -1", "frozen_balance = -1", "frozen_balance = balance + 1", "lifetime_earned = -1", "lifetime_spent = -1", "user_id = 'nobody'"},
			"point_holds":  {"amount = -1", "status = 'lost'"},
			"model_prices": {"points_per_message = -1", "input_points_per_mtok = -1", "output_points_per_mtok = -1"},
			"sessions":     {"session_type = 'game'", "status = 'gone'", "total_tokens = -1", "total_cost = -1", "title = " + makeOversizedLiteral(255), "user_id = 'nobody'"},
			"messages": {
				"role = 'robot'", "seq = 1", "seq = seq + 10", "content = NULL", "input_tokens = -1", "cost = -1", "latency_ms = -1", "metadata = '1'",
				"points_refunded = points_charged + 1", "session_id = id", "id = session_id", "model_code = " + makeOversizedLiteral(255), "tool_name = " + makeOversizedLiteral(100),
			},
		} {
			for _, assignment := range assignments {
				assert.ErrorContains(t, normalizeConstraintError(executeAndRollBack(t, db, "UPDATE "+table+" SET "+assignment)), "constraint", "%s: %.50s", table, assignment)
			}
		}
		for _, table := range []string{"messages", "sessions", "profiles"} {
			assert.ErrorContains(t, executeAndRollBack(t, db, "DELETE FROM "+table), "constraint", "the ledger references a row of %s", table)
		}
		assert.NoError(t, executeAndRollBack(t, db, "UPDATE sessions SET session_type = 'automation', job_id = id"))

		for _, table := range []string{"points_ledger", "user_cost_ledger"} {
			assert.ErrorContains(t, executeAndRollBack(t, db, "UPDATE "+table+" SET event_id = event_id"), "append-only")
			assert.ErrorContains(t, executeAndRollBack(t, db, "DELETE FROM "+table), "append-only")
			if app.instance.store.IsPostgres() {
				assert.ErrorContains(t, executeAndRollBack(t, db, "TRUNCATE "+table), "append-only")
			}
		}
	})
}
