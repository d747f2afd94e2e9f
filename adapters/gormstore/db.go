// Package gormstore implements the store ports on PostgreSQL and on embedded SQLite.
//
// Each table is declared once, as a GORM model with explicit tags in its subject's *_model.go file. GORM
// executes what is off the hot path (table_gorm.go). The pipelined executor sends group commits, coalesced
// reads and list pages in one round trip (table_pipelined.go), with the columns of GORM's parsed schema.
// Subjects use SQL that both databases accept. What differs is in postgres.go and sqlite.go: locking, and
// how one statement is executed for many rows.
//
// A transaction holds one connection and never asks the pool for a second. The package has no business rules.
package gormstore

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"perkwallet/domain"
	"perkwallet/ports"
)

// Options says which database to open.
type Options struct {
	// URL is sqlite:PATH or postgres://….
	URL string
	// PoolSize bounds the connections.
	PoolSize int
	// MustExist rejects a missing SQLite file, instead of creating it.
	MustExist bool
	// Schema is the PostgreSQL schema of every table. Empty means the role's search_path. SQLite ignores it.
	Schema string
	// UnboundedSnapshots exempts read-only transactions from the lost-client timeouts. The source of a
	// copy needs it, because it waits for the target.
	UnboundedSnapshots bool
	// Warn, if set, receives messages for the operator, such as what a migration is waiting for.
	Warn func(message string)
}

// DB is an open database. It implements ports.Database and ports.Credentials.
type DB struct {
	// gorm uses the pool. tx.queueGORM binds it to a transaction's connection.
	gorm    *gorm.DB
	dialect dialect
	warn    func(message string)
}

// dialect is all that differs between the two databases.
type dialect interface {
	schemaDialect
	// begin takes a connection for a transaction. A zero lockTimeout means a read-only snapshot.
	begin(ctx context.Context, lockTimeout time.Duration) (session, error)
	lockApp(t *tx, exclusive bool)
	lockUsers(t *tx, request ports.UserLocks, locked func(ports.UserLock))
	// buildReadExpression returns the expression that selects a column, and buildWriteExpression the one that stores value in it.
	buildReadExpression(dataType columnType, name string) string
	buildWriteExpression(dataType columnType, value string) string
	// buildBulkWrite and buildBulkRead turn a statement about one row into one about all the rows of a queued statement.
	buildBulkWrite(statement rowTemplate) string
	buildBulkRead(statement rowTemplate) string
	// getCatalogSQL selects the table, name and type of every stored column, tables in the order made.
	getCatalogSQL() string
	// getMaxParameters bounds the parameters of a multi-row INSERT.
	getMaxParameters() int
	getCapacity() ports.Capacity
	getTime() domain.Millis
	close() error
}

// session is one connection inside one transaction.
type session interface {
	// sendStatements runs statements in order and then, if asked, commits.
	sendStatements(ctx context.Context, statements []statement, commit bool) error
	// release rolls back whatever is not committed, and returns the connection to the pool.
	release()
}

// Open connects to a database. It does not migrate it.
func Open(ctx context.Context, options Options) (*DB, error) {
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	if path, ok := strings.CutPrefix(options.URL, "sqlite:"); ok {
		return openSQLite(ctx, path, options)
	}
	if strings.HasPrefix(options.URL, "postgres://") || strings.HasPrefix(options.URL, "postgresql://") {
		return openPostgres(ctx, options)
	}
	return nil, errors.New("must be sqlite:PATH or postgres://…")
}

func newDB(dialector gorm.Dialector, d dialect, options Options) (*DB, error) {
	// GORM's logger would print statements with their values, which include secrets.
	db, err := gorm.Open(dialector, &gorm.Config{Logger: logger.Discard, SkipDefaultTransaction: true, DisableAutomaticPing: true})
	if err != nil {
		return nil, errors.Join(err, d.close())
	}
	return &DB{gorm: db, dialect: d, warn: options.Warn}, nil
}

// Close closes every connection.
func (db *DB) Close() error { return db.dialect.close() }

// Capacity implements ports.Database.
func (db *DB) Capacity() ports.Capacity { return db.dialect.getCapacity() }

// Now implements ports.Database.
func (db *DB) Now() domain.Millis { return db.dialect.getTime() }

// Ping implements ports.Database. Each probe writes a row of its own, so probes never wait for each other.
func (db *DB) Ping(ctx context.Context) error {
	probe, err := db.Begin(ctx, "", time.Second)
	if err != nil {
		return err
	}
	defer probe.Close()
	probeID := []any{rand.Int64()} //nolint:gosec // The id needs only to be distinct.
	unwrapTx(probe).queued = []statement{
		{rank: 1, sql: "INSERT INTO readiness_probes (probe_id) VALUES ($1)", args: probeID},
		{rank: 1, sql: "DELETE FROM readiness_probes WHERE probe_id = $1", args: probeID},
	}
	return probe.Commit(ctx)
}

// Begin implements ports.Database.
func (db *DB) Begin(ctx context.Context, app domain.AppCode, lockTimeout time.Duration) (ports.Tx, error) {
	s, err := db.dialect.begin(ctx, lockTimeout)
	if err != nil {
		return nil, err
	}
	return &tx{db: db, app: app, session: s}, nil
}

// Snapshot implements ports.Database.
func (db *DB) Snapshot(ctx context.Context, app domain.AppCode) (ports.Tx, error) {
	return db.Begin(ctx, app, 0)
}
