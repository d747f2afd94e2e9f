package gormstore

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

func (d *sqliteDialect) getMigrationDirectory() string { return "sqlite" }

func (d *sqliteDialect) beginSchemaTx(ctx context.Context, readOnly bool) (*sql.Tx, error) {
	tx, err := d.pool.BeginTx(ctx, &sql.TxOptions{ReadOnly: readOnly})
	if err != nil {
		return nil, fmt.Errorf("locking the database file: %w", err)
	}
	return tx, nil
}

// lockSchema has nothing to do, because BEGIN IMMEDIATE has locked the file.
func (d *sqliteDialect) lockSchema(context.Context, *sql.Tx) error { return nil }

// findVersionTable recognizes a format-1 table by the index that format 1 created on it.
func (d *sqliteDialect) findVersionTable(ctx context.Context, tx *sql.Tx) (table string, err error) {
	err = tx.QueryRowContext(ctx, `SELECT coalesce((SELECT name FROM sqlite_schema WHERE name = $1),
		(SELECT tbl_name FROM sqlite_schema WHERE name = 'ux_goose_db_version'), '')`, versionTable).Scan(&table)
	return table, err
}

func (d *sqliteDialect) secureSchema(context.Context, *sql.Tx) error { return nil }

// classifyMigrationError matches the message, because SQLite has no error code for a name collision.
func (d *sqliteDialect) classifyMigrationError(err error) error {
	if err != nil && strings.Contains(err.Error(), "already exists") {
		return fmt.Errorf("%w: another program uses that name; give Perkwallet its own file (PERKWALLET_DATABASE_SCHEMA applies only to PostgreSQL)", err)
	}
	return classifySQLiteError(err)
}
