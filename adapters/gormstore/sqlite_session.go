package gormstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"perkwallet/ports"
)

// maxPreparedStatements bounds a connection's statements. Lists put their limit in the text, so there are many.
const maxPreparedStatements = 256

// sqliteConn is a connection with its prepared statements. It is a session while it is checked out of idlePool.
type sqliteConn struct {
	conn          *sql.Conn
	idlePool      chan *sqliteConn
	prepared      map[string]*sql.Stmt
	inTransaction bool
}

func (d *sqliteDialect) begin(ctx context.Context, lockTimeout time.Duration) (session, error) {
	idle, opening := d.writer, "BEGIN IMMEDIATE"
	if lockTimeout == 0 {
		idle, opening = d.readers, "BEGIN"
	}
	select {
	case c := <-idle:
		if err := c.executeStatement(ctx, statement{sql: opening}); err != nil {
			idle <- c
			return nil, classifySQLiteError(err)
		}
		c.inTransaction = true
		return c, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *sqliteConn) sendStatements(ctx context.Context, statements []statement, commit bool) error {
	for _, queued := range statements {
		if err := c.executeStatement(ctx, queued); err != nil {
			return classifySQLiteError(err)
		}
	}
	if !commit {
		return nil
	}
	err := classifySQLiteError(c.executeStatement(ctx, statement{sql: "COMMIT"}))
	c.inTransaction = err != nil
	if err != nil && !errors.Is(err, ports.ErrRejected) && !errors.Is(err, ports.ErrLockTimeout) {
		return fmt.Errorf("%w: %w", ports.ErrOutcomeUnknown, err)
	}
	return err
}

func (c *sqliteConn) release() {
	if c.inTransaction {
		// This fails only if SQLite has already rolled back, as it does when the disk is full.
		_ = c.executeStatement(context.Background(), statement{sql: "ROLLBACK"})
		c.inTransaction = false
	}
	c.idlePool <- c
}

func (c *sqliteConn) executeStatement(ctx context.Context, queued statement) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// The driver watches a context that can end with a goroutine for each call, which costs more
	// than a lookup does. So ctx is checked between statements.
	ctx = context.WithoutCancel(ctx)
	if queued.executeGORM != nil {
		return queued.executeGORM(ctx, c.conn)
	}
	prepared, err := c.prepareStatement(ctx, queued.sql)
	if err != nil {
		return err
	}
	if !queued.rows.IsValid() {
		return executePrepared(ctx, prepared, queued.args, queued.readRow)
	}
	args := make([]any, 0, len(queued.args)+len(queued.parameters))
	for i := range queued.rows.Len() {
		args = append(args[:0], queued.args...)
		for _, parameter := range queued.parameters {
			args = append(args, parameter.getDriverValue(queued.rows.Index(i)))
		}
		if err := executePrepared(ctx, prepared, args, queued.readRow); err != nil {
			return err
		}
	}
	return nil
}

func (c *sqliteConn) prepareStatement(ctx context.Context, text string) (*sql.Stmt, error) {
	if prepared, ok := c.prepared[text]; ok {
		return prepared, nil
	}
	if len(c.prepared) == maxPreparedStatements {
		c.closePreparedStatements()
	}
	prepared, err := c.conn.PrepareContext(ctx, text)
	if err == nil {
		c.prepared[text] = prepared
	}
	return prepared, err
}

func (c *sqliteConn) closePreparedStatements() {
	for _, prepared := range c.prepared {
		_ = prepared.Close()
	}
	clear(c.prepared)
}

func executePrepared(ctx context.Context, prepared *sql.Stmt, args []any, each func(rowScanner) error) error {
	if each == nil {
		_, err := prepared.ExecContext(ctx, args...)
		return err
	}
	rows, err := prepared.QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func classifySQLiteError(err error) error {
	if databaseErr, ok := errors.AsType[*driver.Error](err); ok {
		switch databaseErr.Code() & 0xff { // the primary code
		case codes.SQLITE_BUSY:
			return fmt.Errorf("%w: %w", ports.ErrLockTimeout, err)
		case codes.SQLITE_CONSTRAINT, codes.SQLITE_TOOBIG, codes.SQLITE_MISMATCH:
			return fmt.Errorf("%w: %w", ports.ErrRejected, err)
		case codes.SQLITE_ERROR:
			if strings.Contains(err.Error(), versionConflictMessage) {
				return fmt.Errorf("%w: %w", ports.ErrRejected, err)
			}
		}
	}
	return err
}
