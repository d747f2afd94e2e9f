package gormstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"perkwallet/migrations"
	"perkwallet/ports"
)

const (
	// versionTable has one row for each applied migration.
	versionTable = "perkwallet_migrations"
	// format1VersionTable is where storage format 1 recorded its migrations. The name is goose's default,
	// so a table of that name may belong to another program.
	format1VersionTable = "goose_db_version"
	// format1LastVersion is the last migration of storage format 1.
	format1LastVersion = 5
	// migrationRetryDelay lets the writes that queued behind a timed-out lock request run before the next attempt.
	migrationRetryDelay = time.Second
)

// schemaDialect is the part of a dialect that migration uses. Every method runs inside tx.
type schemaDialect interface {
	// getMigrationDirectory names the dialect's directory in migrations.Files.
	getMigrationDirectory() string
	// beginSchemaTx opens a transaction in which unqualified names resolve to Perkwallet's schema.
	beginSchemaTx(ctx context.Context, readOnly bool) (*sql.Tx, error)
	// lockSchema excludes other migrating processes until tx ends, and creates the schema if it is missing.
	lockSchema(ctx context.Context, tx *sql.Tx) error
	// findVersionTable returns versionTable, format1VersionTable if that is Perkwallet's, or "".
	findVersionTable(ctx context.Context, tx *sql.Tx) (string, error)
	// secureSchema runs at every start-up, once no migration is pending.
	secureSchema(ctx context.Context, tx *sql.Tx) error
	// classifyMigrationError marks a lock timeout as ports.ErrLockTimeout, and explains a name collision.
	classifyMigrationError(err error) error
}

type migration struct {
	version int64
	path    string
}

// Migrate applies every migration that is not recorded as applied, in order of version. Several instances
// may call it at once. It waits for locks until ctx ends, and reports each wait through Options.Warn.
func (db *DB) Migrate(ctx context.Context) error {
	for {
		finished, err := db.runMigrationTx(ctx)
		switch err = db.dialect.classifyMigrationError(err); {
		case errors.Is(err, ports.ErrLockTimeout):
			db.warn("migration is waiting, and will retry: " + err.Error())
			select {
			case <-time.After(migrationRetryDelay):
			case <-ctx.Done():
				return fmt.Errorf("migrating: %w: %w", ctx.Err(), err)
			}
		case err != nil:
			return fmt.Errorf("migrating: %w", err)
		case finished:
			return nil
		}
	}
}

// runMigrationTx applies one migration to an existing schema, so that its locks are held briefly, or all
// of them to a new schema, so that a failure creates nothing. The lock, the search path and the version
// row share the migration's transaction: a transaction pooler preserves nothing else.
func (db *DB) runMigrationTx(ctx context.Context) (finished bool, err error) {
	tx, err := db.dialect.beginSchemaTx(ctx, false)
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback() }()
	if err := db.dialect.lockSchema(ctx, tx); err != nil {
		return false, err
	}
	state, err := db.readSchemaState(ctx, tx)
	if err == nil && state.table != versionTable {
		err = createVersionTable(ctx, tx, state)
	}
	if err != nil {
		return false, err
	}
	batch := state.pending
	if len(state.applied) > 0 && len(batch) > 1 {
		batch = batch[:1]
	}
	for _, m := range batch {
		if err := applyMigration(ctx, tx, m); err != nil {
			return false, fmt.Errorf("applying %s: %w", m.path, err)
		}
	}
	if finished = len(batch) == len(state.pending); finished {
		if err := db.dialect.secureSchema(ctx, tx); err != nil {
			return false, err
		}
	}
	return finished, tx.Commit()
}

// createVersionTable adopts the versions of a format-1 database. It adds a later version to the old
// table, which makes a format-1 binary refuse the database.
func createVersionTable(ctx context.Context, tx *sql.Tx, state schemaState) error {
	script := "CREATE TABLE " + versionTable + " (version bigint PRIMARY KEY);"
	for _, version := range state.applied {
		script += formatVersionInsert(version)
	}
	if state.table == format1VersionTable {
		script += fmt.Sprintf("INSERT INTO %s (version_id, is_applied) VALUES (%d, true);", format1VersionTable, format1LastVersion+1)
	}
	_, err := tx.ExecContext(ctx, script)
	return err
}

func formatVersionInsert(version int64) string {
	return fmt.Sprintf("INSERT INTO %s (version) VALUES (%d);", versionTable, version)
}

func applyMigration(ctx context.Context, tx *sql.Tx, m migration) error {
	script, err := migrations.Files.ReadFile(m.path)
	if err == nil {
		_, err = tx.ExecContext(ctx, formatVersionInsert(m.version)+"\n"+string(script))
	}
	return err
}

type schemaState struct {
	// table is the result of findVersionTable.
	table   string
	applied []int64
	pending []migration
}

// readSchemaState rejects a database that has a migration which this binary lacks.
func (db *DB) readSchemaState(ctx context.Context, tx *sql.Tx) (state schemaState, err error) {
	known, err := listMigrations(db.dialect.getMigrationDirectory())
	if err != nil {
		return state, err
	}
	if state.table, err = db.dialect.findVersionTable(ctx, tx); err != nil {
		return state, err
	}
	if state.applied, err = readAppliedVersions(ctx, tx, state.table); err != nil {
		return state, err
	}
	for _, version := range slices.Backward(state.applied) {
		if !slices.ContainsFunc(known, func(m migration) bool { return m.version == version }) {
			return state, fmt.Errorf("the database is at schema version %d, newer than this binary's %d: run a later release", version, known[len(known)-1].version)
		}
	}
	state.pending = slices.DeleteFunc(known, func(m migration) bool { return slices.Contains(state.applied, m.version) })
	return state, nil
}

func listMigrations(directory string) ([]migration, error) {
	paths, err := fs.Glob(migrations.Files, directory+"/*.sql")
	if err != nil {
		return nil, err
	}
	known := make([]migration, len(paths))
	for i, file := range paths {
		prefix, _, _ := strings.Cut(path.Base(file), "_")
		known[i].path = file
		if known[i].version, err = strconv.ParseInt(prefix, 10, 64); err != nil {
			return nil, err
		}
	}
	return known, nil
}

func readAppliedVersions(ctx context.Context, tx *sql.Tx, table string) (versions []int64, err error) {
	query := "SELECT version FROM " + versionTable + " ORDER BY 1"
	switch table {
	case "":
		return nil, nil
	case format1VersionTable:
		query = fmt.Sprintf("SELECT DISTINCT version_id FROM %s WHERE version_id BETWEEN 1 AND %d ORDER BY 1", table, format1LastVersion)
	}
	rows, err := tx.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var version int64
		if err := rows.Scan(&version); err != nil {
			return nil, err
		}
		versions = append(versions, version)
	}
	return versions, rows.Err()
}

// CheckSchema rejects a database whose schema is not this binary's, and changes nothing.
func (db *DB) CheckSchema(ctx context.Context) error {
	tx, err := db.dialect.beginSchemaTx(ctx, true)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	state, err := db.readSchemaState(ctx, tx)
	if err == nil && len(state.pending) > 0 {
		return fmt.Errorf("the database lacks schema version %d, which this binary needs: run `perkwallet migrate` first", state.pending[0].version)
	}
	return err
}
