package gormstore

import (
	"fmt"
	"strings"

	"gorm.io/gorm"

	"perkwallet/ports"
)

// The methods of this file queue statements for the pipelined executor, which sends a whole batch in one round trip.

// rowTemplate is a statement about one row, in which $1 is the app and that row's parameters are $2, $3 and
// so on. For a write, body is the values between head and tail. For a read, body is the whole query.
type rowTemplate struct {
	head, body, tail string
	parameters       []column
}

// insert queues the insertion of rows.
func (t *table[T]) insert(b ports.Batch, rows ...T) {
	t.queueWrite(b, "insert", rows, func(d dialect) rowTemplate { return t.buildInsert(d, nil) })
}

// upsert queues rows to be inserted, or to replace those with their primary keys. It is used even where
// the rows are known to exist, because an upsert has no plan that depends on statistics.
func (t *table[T]) upsert(b ports.Batch, rows ...T) {
	t.queueWrite(b, "upsert", rows, func(d dialect) rowTemplate {
		var assignments []string
		for _, a := range t.listUpsertAssignments() {
			assignments = append(assignments, a.column+" = "+a.valueSQL)
		}
		action := "NOTHING"
		if len(assignments) > 0 {
			action = "UPDATE SET " + strings.Join(assignments, ", ")
		}
		template := t.buildInsert(d, nil)
		template.tail = "ON CONFLICT (" + strings.Join(t.listKeyColumns(), ", ") + ") DO " + action
		return template
	})
}

// buildInsert returns the INSERT of one row. valueFormats maps a column to a format that wraps its parameter.
func (s *tableSchema) buildInsert(d dialect, valueFormats map[string]string) rowTemplate {
	names, values := []string{"app_code"}, []string{"$1"}
	for i, c := range s.columns {
		value := d.buildWriteExpression(c.dataType, fmt.Sprintf("$%d", i+2))
		if format, ok := valueFormats[c.name]; ok {
			value = fmt.Sprintf(format, value)
		}
		if c.name != "app_code" {
			names, values = append(names, c.name), append(values, value)
		}
	}
	return rowTemplate{head: "INSERT INTO " + s.name + " (" + strings.Join(names, ", ") + ")", body: strings.Join(values, ", "), parameters: s.columns}
}

// queueWrite queues one statement for all of rows. Its SQL is built once and cached under purpose.
func (t *table[T]) queueWrite(b ports.Batch, purpose string, rows []T, buildTemplate func(dialect) rowTemplate) {
	if len(rows) == 0 {
		return
	}
	transaction := unwrapTx(b)
	d := transaction.db.dialect
	sql := t.sqlCache.getOrRender(d, purpose, func() string { return d.buildBulkWrite(buildTemplate(d)) })
	transaction.queueStatement(statement{rank: t.rank, sql: sql, args: []any{string(transaction.app)}, rows: t.convertRows(rows), parameters: t.columns})
}

// load queues a query that GORM has built, so that it shares the batch's round trip.
func (t *table[T]) load(b ports.Batch, query *gorm.DB, found func(T)) {
	built := query.Find(&[]map[string]any{}).Statement
	unwrapTx(b).queueStatement(statement{sql: built.SQL.String(), args: built.Vars, readRow: t.newRowReader(found)})
}

// loadAll is load into a slice.
func (t *table[T]) loadAll(b ports.Batch, query *gorm.DB, into *[]T) {
	t.load(b, query, func(row T) { *into = append(*into, row) })
}
