package gormstore

import (
	"reflect"
	"slices"
	"uuid"

	"perkwallet/ports"
)

// lookup reads a table's rows for many keys with one statement of the pipelined executor.
type lookup[K, T any] struct {
	table      *table[T]
	clauses    string
	parameters []column
	sqlCache   sqlCache
}

// newLookup declares a lookup. clauses follow "SELECT … FROM table", with $1 the app and the fields
// of a K from $2. They must constrain the leading columns of exactly one index: the plan is made once,
// perhaps while the table is empty, and is cached as it grows.
func newLookup[K, T any](t *table[T], clauses string) *lookup[K, T] {
	return &lookup[K, T]{table: t, clauses: clauses, parameters: listKeyParameters(reflect.TypeFor[K](), nil)}
}

// listKeyParameters flattens a key, which is a string, an integer, a UUID or a struct of those.
func listKeyParameters(key reflect.Type, fieldIndex []int) (parameters []column) {
	switch {
	case key == reflect.TypeFor[uuid.UUID]():
		return []column{{dataType: typeUUID, fieldIndex: fieldIndex}}
	case key.Kind() == reflect.String:
		return []column{{dataType: typeText, fieldIndex: fieldIndex}}
	case reflect.Zero(key).CanInt():
		return []column{{dataType: typeInteger, fieldIndex: fieldIndex}}
	}
	for field := range key.Fields() {
		parameters = append(parameters, listKeyParameters(field.Type, slices.Concat(fieldIndex, field.Index))...)
	}
	return parameters
}

func (l *lookup[K, T]) load(b ports.Batch, keys []K, found func(T)) {
	if len(keys) == 0 {
		return
	}
	transaction := unwrapTx(b)
	d := transaction.db.dialect
	sql := l.sqlCache.getOrRender(d, "", func() string {
		return d.buildBulkRead(rowTemplate{body: "SELECT " + l.table.buildSelectList(d) + " FROM " + l.table.name + " " + l.clauses, parameters: l.parameters})
	})
	transaction.queueStatement(statement{
		sql: sql, args: []any{string(transaction.app)}, rows: reflect.ValueOf(keys), parameters: l.parameters, readRow: l.table.newRowReader(found),
	})
}
