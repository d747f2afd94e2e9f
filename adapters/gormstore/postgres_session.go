package gormstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"

	"perkwallet/ports"
)

// planSettings makes a transaction's plans independent of statistics. By default PostgreSQL plans a
// lookup on an empty table as a scan, and keeps that plan as the table grows.
const planSettings = `set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
	set_config('plan_cache_mode', 'force_generic_plan', true), set_config('jit', 'off', true)`

// writeSettings bound a lock wait, and make the commit wait for the disk even on a server where that is turned off.
const writeSettings = `set_config('lock_timeout', $1, true),
	CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`

// buildOpeningStatements renders the one statement that reads the clock and applies a transaction's settings.
func (d *postgresDialect) buildOpeningStatements(unboundedSnapshots bool) {
	build := func(schemaParameter string, settings ...string) (opening statement) {
		if d.pooled {
			settings, opening.args = append(settings, "set_config('search_path', "+schemaParameter+", true)"), []any{d.quoteSchema()}
		}
		opening.sql = "SELECT " + databaseTimeSQL + ", num_nulls(" + strings.Join(settings, ", ") + ")"
		return opening
	}
	d.writeOpening = build("$2", planSettings, lostClientSettings, writeSettings)
	if d.snapshotOpening = build("$1", planSettings, lostClientSettings); unboundedSnapshots {
		d.snapshotOpening = build("$1", planSettings)
	}
}

// rollbackTimeout bounds a rollback. Past it the connection is closed, which rolls back too.
const rollbackTimeout = 2 * time.Second

// postgresSession pipelines each send through pgx, on a connection from GORM's own pool.
type postgresSession struct {
	conn    *sql.Conn
	monitor *monitor
	// openingStatements is sent ahead of the first statements, so beginning costs no round trip.
	openingStatements []statement
	hasWritten        bool
}

func (d *postgresDialect) begin(ctx context.Context, lockTimeout time.Duration) (session, error) {
	s := &postgresSession{monitor: d.monitor}
	err := d.monitor.runUntilOutage(ctx, func(ctx context.Context) (err error) {
		s.conn, err = d.pool.Conn(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	begin, settings := "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", d.snapshotOpening
	if lockTimeout != 0 {
		begin, settings = "BEGIN ISOLATION LEVEL READ COMMITTED", d.writeOpening
		settings.args = append([]any{strconv.FormatInt(lockTimeout.Milliseconds(), 10)}, settings.args...)
	}
	settings.readRow = d.clock.newObserver()
	s.openingStatements = []statement{{sql: begin}, settings}
	return s, nil
}

// sendStatements pipelines consecutive statements. An operation of GORM's ends a pipeline, and runs after it.
func (s *postgresSession) sendStatements(ctx context.Context, statements []statement, commit bool) error {
	s.hasWritten = s.hasWritten || containsWrite(statements)
	start := 0
	for i, queued := range statements {
		if queued.executeGORM == nil {
			continue
		}
		if err := s.sendPipeline(ctx, statements[start:i], false); err != nil {
			return err
		}
		if err := s.runRoundTrip(ctx, false, func(ctx context.Context) error { return queued.executeGORM(ctx, s.conn) }); err != nil {
			return err
		}
		start = i + 1
	}
	return s.sendPipeline(ctx, statements[start:], commit)
}

func (s *postgresSession) sendPipeline(ctx context.Context, statements []statement, commit bool) error {
	batch := &pgx.Batch{}
	for _, queued := range append(s.openingStatements, statements...) {
		queueInBatch(batch, queued)
	}
	s.openingStatements = nil
	if commit {
		batch.Queue("COMMIT").Exec(func(tag pgconn.CommandTag) error {
			if tag.String() != "COMMIT" {
				return pgx.ErrTxCommitRollback
			}
			return nil
		})
	}
	if batch.Len() == 0 {
		return nil
	}
	return s.runRoundTrip(ctx, commit, func(ctx context.Context) error {
		return s.usePgxConn(func(conn *pgx.Conn) error { return conn.SendBatch(ctx, batch).Close() })
	})
}

// runRoundTrip runs operation under the monitor, and classifies its error.
func (s *postgresSession) runRoundTrip(ctx context.Context, commit bool, operation func(context.Context) error) error {
	err := s.monitor.runUntilOutage(ctx, operation)
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == "25006" { // read_only_sql_transaction
		// The next connection looks for the primary again.
		_ = s.usePgxConn(func(conn *pgx.Conn) error { return conn.Close(ctx) })
	}
	if err == nil {
		s.monitor.recordReply()
	}
	return classifyPostgresError(err, commit && s.hasWritten)
}

func (s *postgresSession) release() {
	_ = s.usePgxConn(func(conn *pgx.Conn) error {
		if conn.IsClosed() || conn.PgConn().TxStatus() == 'I' {
			return nil
		}
		ctx, cancel := context.WithTimeout(context.Background(), rollbackTimeout)
		defer cancel()
		if _, err := conn.Exec(ctx, "ROLLBACK"); err != nil {
			return conn.Close(ctx)
		}
		return nil
	})
	_ = s.conn.Close()
}

func (s *postgresSession) usePgxConn(use func(*pgx.Conn) error) error {
	return s.conn.Raw(func(driverConn any) error { return use(driverConn.(*stdlib.Conn).Conn()) })
}

func queueInBatch(batch *pgx.Batch, s statement) {
	for _, c := range s.parameters {
		s.args = append(s.args, buildArray(c, s.rows))
	}
	queued := batch.Queue(s.sql, s.args...)
	if s.readRow == nil {
		return
	}
	queued.Query(func(rows pgx.Rows) error {
		for rows.Next() {
			if err := s.readRow(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

func getArrayElementType(k columnType) string {
	switch k {
	case typeInteger, typeTimestamp, typeDecimal:
		return "int8"
	case typeBoolean:
		return "bool"
	case typeBytes:
		return "bytea"
	case typeUUID:
		return "uuid"
	default:
		return "text"
	}
}

// buildArray collects one column of rows, in a type that pgx can send in any of its query modes.
func buildArray(c column, rows reflect.Value) any {
	switch getArrayElementType(c.dataType) {
	case "int8":
		return collectColumn(c, rows, func(v reflect.Value) pgtype.Int8 { return pgtype.Int8{Int64: v.Int(), Valid: true} })
	case "bool":
		return collectColumn(c, rows, func(v reflect.Value) pgtype.Bool { return pgtype.Bool{Bool: v.Bool(), Valid: true} })
	case "bytea":
		return collectColumn(c, rows, reflect.Value.Bytes)
	case "uuid":
		return collectColumn(c, rows, func(v reflect.Value) pgtype.UUID { return pgtype.UUID{Bytes: getUUID(v), Valid: true} })
	default:
		return collectColumn(c, rows, func(v reflect.Value) pgtype.Text { return pgtype.Text{String: c.formatText(v), Valid: true} })
	}
}

// collectColumn leaves the zero E, which pgx sends as NULL, where a field is nil.
func collectColumn[E any](c column, rows reflect.Value, convert func(reflect.Value) E) []E {
	elements := make([]E, rows.Len())
	for i := range elements {
		if value, present := c.getValue(rows.Index(i)); present {
			elements[i] = convert(value)
		}
	}
	return elements
}

// classifyPostgresError maps err to the failures that ports names. An ERROR from the server means that it
// rolled back. After anything else, a commit that was in flight may have happened.
func classifyPostgresError(err error, committing bool) error {
	if err == nil {
		return nil
	}
	databaseErr, fromServer := errors.AsType[*pgconn.PgError](err)
	if !fromServer || databaseErr.SeverityUnlocalized != "ERROR" {
		if committing && !pgconn.SafeToRetry(err) {
			return fmt.Errorf("%w: %w", ports.ErrOutcomeUnknown, err)
		}
		return err
	}
	switch class := databaseErr.Code[:2]; {
	case databaseErr.Code == "55P03": // lock_not_available
		return fmt.Errorf("%w: %w", ports.ErrLockTimeout, err)
	case databaseErr.Code == "42P05", databaseErr.Code == "26000": // a prepared statement exists already, or does not
		return fmt.Errorf("the pooler does not support prepared statements, so add default_query_exec_mode=exec to the URL: %w", err)
	case class == "21", class == "22", class == "23", class == "54": // cardinality, data, constraint, program limit
		return fmt.Errorf("%w: %w", ports.ErrRejected, err)
	}
	return err
}
