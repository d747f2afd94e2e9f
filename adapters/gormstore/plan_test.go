package gormstore_test

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/adapters/gormstore"
	"perkwallet/e2e/testenv"
)

// requireStablePlans checks that statistics cannot change the indexes that a statement reads. A connection
// keeps its plans while a table grows, and one made on a tiny table can come to read a whole index.
func requireStablePlans(t *testing.T, populated testenv.Store, sent *sync.Map) {
	t.Helper()
	empty := testenv.NewPostgresStore(t)
	openMigrated(t, empty)
	expected := listPlanIndexes(t, empty, "", sent)
	require.NotEmpty(t, expected)
	assertSameIndexes := func(state string, actual map[string][]string) {
		for statement := range expected {
			assert.ElementsMatch(t, expected[statement], actual[statement], "%s: %s", state, statement)
		}
	}
	assertSameIndexes("empty, analyzed", listPlanIndexes(t, empty, "VACUUM ANALYZE", sent))
	assertSameIndexes("a few rows", listPlanIndexes(t, populated, "", sent))
	assertSameIndexes("a few rows, analyzed", listPlanIndexes(t, populated, "VACUUM ANALYZE", sent))
}

// tableScanPattern captures a scan's index, its table, and what bounds it.
var tableScanPattern = regexp.MustCompile(`(?:Seq Scan|using (\w+)) on (\w+).*(\n +Index Cond.*)?`)

// fullScanTables are the tables that a statement may read in full. They have a few rows for each app.
var fullScanTables = []string{"apps", "event_counters", "sinks"}

// listPlanIndexes returns the indexes in each statement's plan, after setupSQL has run. Each must be entered by its first column.
func listPlanIndexes(t *testing.T, store testenv.Store, setupSQL string, sent *sync.Map) map[string][]string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), store.URL)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close(t.Context())) }()
	for _, statement := range []string{setupSQL, "BEGIN; SELECT " + gormstore.PlanSettings} {
		_, err = conn.Exec(t.Context(), statement)
		require.NoError(t, err)
	}
	scans := map[string][]string{}
	for key := range sent.Range {
		prepared, err := conn.Prepare(t.Context(), "planned", key.(string))
		require.NoError(t, err)
		explain := "EXPLAIN EXECUTE planned"
		if count := len(prepared.ParamOIDs); count > 0 {
			explain += "(" + strings.Repeat("NULL, ", count-1) + "NULL)"
		}
		rows, _ := conn.Query(t.Context(), explain, pgx.QueryExecModeSimpleProtocol)
		lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		require.NoError(t, conn.Deallocate(t.Context(), "planned"))
		for _, scan := range tableScanPattern.FindAllStringSubmatch(strings.Join(lines, "\n"), -1) {
			index, table, indexCondition := scan[1], scan[2], scan[3]
			if !slices.Contains(fullScanTables, table) && assert.NotEmpty(t, index, "all of %s is read by %s", table, prepared.SQL) {
				var column string
				require.NoError(t, conn.QueryRow(t.Context(), "SELECT pg_get_indexdef($1::text::regclass, 1, true)", index).Scan(&column))
				assert.Contains(t, indexCondition, "("+column+" ", "all of %s is read by %s", index, prepared.SQL)
				scans[prepared.SQL] = append(scans[prepared.SQL], index)
			}
		}
	}
	return scans
}
