package gormstore

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"
)

// A copy buffers at most this many rows, and flushes earlier once their text has this many bytes.
const (
	copyBufferRows  = 2000
	copyBufferBytes = 8 << 20
)

// Copy writes every row of source, as of one instant, into the empty database target. Both must have the
// current schema. It is one transaction, so target receives all rows or none. The copied sinks
// are paused, so that an instance started on target does not call the source's receivers.
//
// It reads the databases' own catalogs and not this package's models, so that no table or column
// that a migration adds can be omitted.
func Copy(ctx context.Context, source, target *DB, reportProgress func(copiedRows, totalRows int)) error {
	sourceTx, err := source.Snapshot(ctx, "")
	if err != nil {
		return err
	}
	defer sourceTx.Close()
	c := &copier{source: unwrapTx(sourceTx), reportProgress: reportProgress}
	sourceTables, err := c.inspectSource(ctx)
	if err != nil {
		return err
	}
	targetTx, err := target.Begin(ctx, "", time.Minute)
	if err != nil {
		return err
	}
	defer targetTx.Close()
	c.target = unwrapTx(targetTx)
	// The target's order is that of its migrations, which create a table before those that reference it.
	targetTables, err := readCatalog(ctx, c.target)
	for _, targetTable := range targetTables {
		if err == nil {
			err = c.copyTable(ctx, targetTable, sourceTables[targetTable.name])
		}
	}
	if err != nil {
		return err
	}
	pauseAllSinks(c.target)
	return targetTx.Commit(ctx)
}

type copier struct {
	source, target        *tx
	copiedRows, totalRows int
	reportProgress        func(copiedRows, totalRows int)
}

// columnTypesByCatalogName maps both databases' type names. Any other type is typeText.
var columnTypesByCatalogName = map[string]columnType{
	"int2": typeInteger, "int4": typeInteger, "int8": typeInteger, "INTEGER": typeInteger, "bool": typeBoolean, "bytea": typeBytes, "BLOB": typeBytes,
	"uuid": typeUUID, "timestamptz": typeTimestamp, "numeric": typeDecimal, "jsonb": typeJSON,
}

// readCatalog returns a database's tables, without their generated columns.
func readCatalog(ctx context.Context, t *tx) (tables []tableSchema, err error) {
	t.queueGORM(0, func(db *gorm.DB) error {
		return readRows(db.Raw(t.db.dialect.getCatalogSQL()), func(row rowScanner) error {
			var tableName, columnName, typeName string
			if err := row.Scan(&tableName, &columnName, &typeName); err != nil {
				return err
			}
			if len(tables) == 0 || tables[len(tables)-1].name != tableName {
				tables = append(tables, tableSchema{name: tableName, rank: 1})
			}
			last := &tables[len(tables)-1]
			last.columns = append(last.columns, column{name: columnName, dataType: columnTypesByCatalogName[typeName]})
			return nil
		})
	})
	err = t.Flush(ctx)
	return tables, err
}

// inspectSource sets c.totalRows, and returns the source's tables by name.
func (c *copier) inspectSource(ctx context.Context) (map[string]tableSchema, error) {
	tables, err := readCatalog(ctx, c.source)
	tablesByName := map[string]tableSchema{}
	for _, table := range tables {
		tablesByName[table.name] = table
		c.source.queueGORM(0, func(db *gorm.DB) error {
			var rowCount int64
			err := db.Table(table.name).Count(&rowCount).Error
			c.totalRows += int(rowCount)
			return err
		})
	}
	return tablesByName, cmp.Or(err, c.source.Flush(ctx))
}

func (c *copier) copyTable(ctx context.Context, target, source tableSchema) error {
	var hasRows bool
	c.target.queueGORM(0, func(db *gorm.DB) error {
		return db.Raw("SELECT EXISTS (SELECT 1 FROM " + target.name + ")").Scan(&hasRows).Error
	})
	if err := c.target.Flush(ctx); err != nil || hasRows {
		return cmp.Or(err, fmt.Errorf("the target is not empty: its table %s has rows", target.name))
	}
	for i := range target.columns {
		targetColumn := &target.columns[i]
		sourceColumn, exists := source.findColumn(targetColumn.name)
		if !exists {
			return fmt.Errorf("the source has no column %s.%s", target.name, targetColumn.name)
		}
		// SQLite has only text, integers and bytes. If either side is PostgreSQL, its type is the more specific.
		targetColumn.dataType = max(targetColumn.dataType, sourceColumn.dataType)
	}
	if err := c.streamRows(ctx, target); err != nil {
		return fmt.Errorf("copying %s: %w", target.name, err)
	}
	return nil
}

// streamRows reads the table from the source while it writes it to the target.
func (c *copier) streamRows(ctx context.Context, table tableSchema) error {
	var records []map[string]any
	var bufferedBytes int
	flushRecords := func() error {
		c.target.queueCreate(table, records)
		err := c.target.Flush(ctx)
		c.copiedRows, records, bufferedBytes = c.copiedRows+len(records), nil, 0
		c.reportProgress(c.copiedRows, c.totalRows)
		return err
	}
	columnCount := len(table.columns)
	expressions, values, targets := make([]string, columnCount), make([]any, columnCount), make([]any, columnCount)
	for i, column := range table.columns {
		expressions[i], targets[i] = c.source.db.dialect.buildReadExpression(column.dataType, column.name), &values[i]
	}
	c.source.queueGORM(0, func(db *gorm.DB) error {
		return readRows(db.Table(table.name).Select(strings.Join(expressions, ", ")), func(row rowScanner) error {
			if err := row.Scan(targets...); err != nil {
				return err
			}
			record := make(map[string]any, columnCount)
			for i, column := range table.columns {
				switch value := values[i].(type) {
				case string:
					bufferedBytes += len(value)
				case int64:
					if column.dataType == typeBoolean {
						values[i] = value != 0
					}
				}
				record[column.name] = bindValue(c.target.db.dialect, column.dataType, values[i])
			}
			if records = append(records, record); len(records) < copyBufferRows && bufferedBytes < copyBufferBytes {
				return nil
			}
			return flushRecords()
		})
	})
	if err := c.source.Flush(ctx); err != nil {
		return err
	}
	return flushRecords()
}
