package gormstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// connectionIdleTimeout is how long an unused connection stays in the pool.
const connectionIdleTimeout = 10 * time.Second

func openPostgres(ctx context.Context, options Options) (*DB, error) {
	config, err := parsePostgresURL(options.URL)
	if err != nil {
		return nil, err
	}
	d := &postgresDialect{poolSize: options.PoolSize, schema: options.Schema}
	if err := d.inspectServer(ctx, config.ConnConfig); err != nil {
		return nil, explainConnectError(err)
	}
	if d.pooled && !strings.Contains(options.URL, "default_query_exec_mode=") {
		config.DefaultQueryExecMode = pgx.QueryExecModeExec
	}
	var hooks []stdlib.OptionOpenDB
	if config.randomizesHosts {
		hooks = append(hooks, stdlib.OptionBeforeConnect(stdlib.RandomizeHostOrderFunc))
	}
	if options.Schema != "" && !d.pooled {
		hooks = append(hooks, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, "SET search_path TO "+d.quoteSchema())
			return err
		}))
	}
	d.buildOpeningStatements(options.UnboundedSnapshots)
	d.pool = stdlib.OpenDB(*config.ConnConfig, hooks...)
	if err := d.checkQueryMode(ctx, config.DefaultQueryExecMode, options.Schema); err != nil {
		return nil, errors.Join(err, d.pool.Close())
	}
	// The monitor's connection counts against the pool size.
	d.pool.SetMaxOpenConns(max(1, d.poolSize-1))
	d.pool.SetMaxIdleConns(d.poolSize)
	d.pool.SetConnMaxIdleTime(connectionIdleTimeout)
	d.monitor = startMonitor(stdlib.OpenDB(*config.ConnConfig, hooks...), d, options.Warn)
	db, err := newDB(postgres.New(postgres.Config{Conn: d.pool}), d, options)
	if err == nil {
		if err = d.registerCallbacks(db.gorm); err != nil {
			return nil, errors.Join(err, d.close())
		}
	}
	return db, err
}

// inspectServerSQL finds the schema that has the tables, or in which they would be created.
const inspectServerSQL = `SELECT ` + databaseTimeSQL + `, pg_backend_pid(), current_setting('server_version_num')::int, current_setting('server_encoding'),
	coalesce((SELECT nspname FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace WHERE p.oid = to_regproc('perkwallet_protect')), current_schema(), '')::text,
	coalesce(obj_description(to_regclass('profiles'), 'pg_class') = 'Perkwallet' AND row_security_active(to_regclass('profiles')), false)`

// inspectServer sets d.schema, d.pooled and the clock, and rejects a server on which the service would give wrong answers.
func (d *postgresDialect) inspectServer(ctx context.Context, config *pgx.ConnConfig) error {
	config = config.Copy()
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	var searchPath *string // NULL restores the role's default, which pg_dump clears on a pooler's shared connection.
	if d.schema != "" {
		searchPath = new(d.quoteSchema())
	}
	var (
		databaseMicros, backendPID int64
		version                    int
		encoding, visibleSchema    string
		filtered                   bool
	)
	sentAt := readMonotonicClock()
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT set_config('search_path', $1, true)", searchPath); err != nil {
			return err
		}
		return tx.QueryRow(ctx, inspectServerSQL).Scan(&databaseMicros, &backendPID, &version, &encoding, &visibleSchema, &filtered)
	})
	// A pooler gives its client a process id that it generates.
	d.schema, d.pooled = cmp.Or(d.schema, visibleSchema), backendPID != int64(conn.PgConn().PID())
	switch {
	case err != nil:
		return err
	case version < 150000:
		return errors.New("the server must be PostgreSQL 15 or later")
	case encoding != "UTF8":
		return fmt.Errorf("the database's encoding is %s, and must be UTF8", encoding)
	case filtered:
		return errors.New("row-level security would hide rows from this role: connect as the tables' owner, or as a role with BYPASSRLS")
	case d.schema == "":
		return errors.New("the role's search_path names no existing schema: set PERKWALLET_DATABASE_SCHEMA")
	}
	d.clock.recordSample(databaseMicros, sentAt)
	return nil
}

// checkQueryMode rejects at start-up a default_query_exec_mode that would fail under traffic behind a pooler.
func (d *postgresDialect) checkQueryMode(ctx context.Context, mode pgx.QueryExecMode, configuredSchema string) error {
	if !d.pooled || mode == pgx.QueryExecModeExec || mode == pgx.QueryExecModeSimpleProtocol {
		return nil
	}
	if configuredSchema != "" {
		// pgx prepares a batch before its BEGIN, and so before the search path is set.
		return errors.New("behind a pooler, PERKWALLET_DATABASE_SCHEMA cannot be used with prepared statements: remove default_query_exec_mode from the URL")
	}
	// Two connections in turn share a session behind a transaction pooler.
	d.pool.SetMaxIdleConns(0)
	for range 2 {
		if err := d.pool.QueryRowContext(ctx, "SELECT 1").Scan(new(int)); err != nil {
			return classifyPostgresError(err, false)
		}
	}
	return nil
}

// registerCallbacks gives the statements that GORM executes outside a transaction what a transaction has:
// the schema, and cancellation when the server stops answering.
func (d *postgresDialect) registerCallbacks(db *gorm.DB) error {
	const stopKey = "perkwallet:stop_watching"
	before := func(db *gorm.DB) {
		statement := db.Statement
		if db.DryRun || statement.ConnPool != gorm.ConnPool(d.pool) {
			return
		}
		if statement.Table != "" {
			statement.TableExpr = &clause.Expr{SQL: pgx.Identifier{d.schema, statement.Table}.Sanitize()}
		}
		// The context is not cancelled afterwards, because Scan reads its rows after the callbacks have run.
		ctx, cancel := context.WithCancelCause(statement.Context)
		statement.Context = ctx
		db.InstanceSet(stopKey, d.monitor.cancelOnOutage(cancel))
	}
	after := func(db *gorm.DB) {
		if stop, found := db.InstanceGet(stopKey); found {
			stop.(func() bool)()
		}
	}
	const setupSQL, last = "perkwallet:before", "perkwallet:after"
	c := db.Callback()
	return errors.Join(
		c.Query().Before("*").Register(setupSQL, before), c.Query().After("*").Register(last, after),
		c.Row().Before("*").Register(setupSQL, before), c.Row().After("*").Register(last, after),
		c.Create().Before("*").Register(setupSQL, before), c.Create().After("*").Register(last, after),
		c.Update().Before("*").Register(setupSQL, before), c.Update().After("*").Register(last, after),
		c.Delete().Before("*").Register(setupSQL, before), c.Delete().After("*").Register(last, after),
	)
}

// closeIdleConnections makes the next transaction connect again, to whichever host is the primary by then.
func closeIdleConnections(pool *sql.DB, maxIdle int) {
	pool.SetMaxIdleConns(0)
	pool.SetMaxIdleConns(maxIdle)
}
