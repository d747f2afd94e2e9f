package e2e

import (
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// Databases depend on column names, and generated clients on OpenAPI names, which Go type names choose.
// These tests pin them.

var updateGolden = flag.Bool("update-golden", false, "rewrite the files in testdata/golden")

func requireGolden(t *testing.T, name string, lines []string) {
	t.Helper()
	slices.Sort(lines)
	path, actual := "testdata/golden/"+name, strings.Join(lines, "\n")+"\n"
	if *updateGolden {
		require.NoError(t, os.WriteFile(path, []byte(actual), 0o644))
	}
	expected, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, string(expected), actual, "%s differs: if a name was only added, run the test with -update-golden", path)
}

// The store's tests prove that PostgreSQL has the same columns, and that the code reads and writes them.
func TestGoldenColumnNames(t *testing.T) {
	t.Parallel()
	store := testenv.NewSQLiteStore(t)
	runCommand(t, store, nil, "migrate")
	var columns string
	require.NoError(t, store.OpenSQL(t).QueryRowContext(t.Context(), `SELECT group_concat(t.name || '.' || c.name, ' ')
		FROM sqlite_schema t, pragma_table_xinfo(t.name) c WHERE t.type IN ('table', 'view') AND t.name NOT LIKE 'sqlite_%'`).Scan(&columns))
	requireGolden(t, "columns.txt", strings.Fields(columns))
}

func TestGoldenOpenAPINames(t *testing.T) {
	t.Parallel()
	d := startInstance(t, testenv.NewSQLiteStore(t)).loadOpenAPIDocument()
	var operations, schemas []string
	for route, operation := range d.operations {
		operations = append(operations, operation.Get("operationId").Str+" "+route)
	}
	for name, schema := range d.Get("components.schemas").Map() {
		schemas = append(schemas, strings.Join(append([]string{name}, slices.Sorted(maps.Keys(schema.Get("properties").Map()))...), " "))
	}
	requireGolden(t, "operations.txt", operations)
	requireGolden(t, "schemas.txt", schemas)
}
