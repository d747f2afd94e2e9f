package gormstore

import (
	"context"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"perkwallet/ports"
)

// The methods of this file queue operations that GORM executes on the transaction's connection, in the
// batch's order. Each costs a round trip of its own, so none belongs on the hot path.

// queueGORM queues operation. The *gorm.DB that it receives is valid only during the call.
func (t *tx) queueGORM(rank int, operation func(*gorm.DB) error) {
	t.queueStatement(statement{rank: rank, executeGORM: func(ctx context.Context, conn gorm.ConnPool) error {
		db := t.db.gorm.Session(&gorm.Session{NewDB: true, Context: ctx})
		db.Statement.ConnPool = conn
		return operation(db)
	}})
}

// queueRaw queues SQL in which $1 is the app and args follow from $2. readRow is called for each row of the result.
func (t *tx) queueRaw(rank int, sql string, readRow func(rowScanner) error, args ...any) {
	t.queueGORM(rank, func(db *gorm.DB) error {
		return readRows(db.Raw(sql, append([]any{string(t.app)}, args...)...), readRow)
	})
}

// readRows executes query and streams its result.
func readRows(query *gorm.DB, readRow func(rowScanner) error) error {
	rows, err := query.Rows()
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := readRow(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// newQuery starts a query on the app's rows. It is a dry run until find, load or loadPage queues it.
func (t *table[T]) newQuery(b ports.Batch) *gorm.DB {
	return t.newUnscopedQuery(b).Where(t.name+".app_code = ?", string(b.App()))
}

// newQueryWhere is newQuery with a further condition.
func (t *table[T]) newQueryWhere(b ports.Batch, condition string, args ...any) *gorm.DB {
	return t.newQuery(b).Where(condition, args...)
}

// newUnscopedQuery starts a query on the rows of every app. derivedArgs fill the placeholders of derivedSQL.
func (t *table[T]) newUnscopedQuery(b ports.Batch, derivedArgs ...any) *gorm.DB {
	db := unwrapTx(b).db
	query := db.gorm.Session(&gorm.Session{DryRun: true, NewDB: true}).Select(t.buildSelectList(db.dialect))
	if t.derivedSQL == "" {
		return query.Table(t.name)
	}
	// GORM runs a regular expression over a table's text, which is slow on a whole query.
	return query.Table("(?) AS "+t.name, gorm.Expr(t.derivedSQL, derivedArgs...))
}

// find queues query, and passes each of its rows to found.
func (t *table[T]) find(b ports.Batch, query *gorm.DB, found func(T)) {
	unwrapTx(b).queueGORM(0, func(db *gorm.DB) error {
		bound := query.WithContext(db.Statement.Context)
		bound.DryRun, bound.Statement.ConnPool = false, db.Statement.ConnPool
		return t.findRows(bound, found)
	})
}

// findAll is find into a slice.
func (t *table[T]) findAll(b ports.Batch, query *gorm.DB, into *[]T) {
	t.find(b, query, func(row T) { *into = append(*into, row) })
}

// create queues the insertion of rows.
func (t *table[T]) create(b ports.Batch, rows ...T) { t.createWithClauses(b, rows) }

// save queues rows to be inserted, or to replace those with their primary keys.
func (t *table[T]) save(b ports.Batch, rows ...T) {
	var onConflict clause.OnConflict
	for _, name := range t.listKeyColumns() {
		onConflict.Columns = append(onConflict.Columns, clause.Column{Name: name})
	}
	for _, a := range t.listUpsertAssignments() {
		onConflict.DoUpdates = append(onConflict.DoUpdates, clause.Assignment{Column: clause.Column{Name: a.column}, Value: gorm.Expr(a.valueSQL)})
	}
	onConflict.DoNothing = len(onConflict.DoUpdates) == 0
	t.createWithClauses(b, rows, onConflict)
}

// createWithClauses gives GORM each model as a map, which adds app_code and the dialect's conversions.
func (t *table[T]) createWithClauses(b ports.Batch, rows []T, clauses ...clause.Expression) {
	if len(rows) == 0 {
		return
	}
	transaction, models := unwrapTx(b), t.convertRows(rows)
	d, records := transaction.db.dialect, make([]map[string]any, len(rows))
	for i := range records {
		records[i] = map[string]any{}
		for _, c := range t.columns {
			records[i][c.name] = bindValue(d, c.dataType, c.getDriverValue(models.Index(i)))
		}
		records[i]["app_code"] = string(transaction.app)
	}
	transaction.queueCreate(t.tableSchema, records, clauses...)
}

func bindValue(d dialect, dataType columnType, value any) clause.Expr {
	return gorm.Expr(d.buildWriteExpression(dataType, "?"), value)
}

// queueCreate inserts records with as few statements as the dialect's parameter limit allows.
func (t *tx) queueCreate(target tableSchema, records []map[string]any, clauses ...clause.Expression) {
	for chunk := range slices.Chunk(records, t.db.dialect.getMaxParameters()/(len(target.columns)+1)) {
		t.queueGORM(target.rank, func(db *gorm.DB) error { return db.Table(target.name).Clauses(clauses...).Create(chunk).Error })
	}
}

// update queues the assignment of values, by column, in the app's rows that match condition.
func (t *table[T]) update(b ports.Batch, values map[string]any, condition string, args ...any) {
	unwrapTx(b).queueGORM(t.rank, func(db *gorm.DB) error {
		return db.Table(t.name).Where("app_code = ?", string(b.App())).Where(condition, args...).Updates(values).Error
	})
}

// delete queues the deletion of the app's rows that match condition, or of all of them if it is empty.
func (t *table[T]) delete(b ports.Batch, condition string, args ...any) {
	unwrapTx(b).queueGORM(t.rank, func(db *gorm.DB) error {
		return db.Table(t.name).Where("app_code = ?", string(b.App())).Where(condition, args...).Delete(map[string]any{}).Error
	})
}
