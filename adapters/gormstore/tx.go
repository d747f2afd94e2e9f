package gormstore

import (
	"cmp"
	"context"
	"math/rand/v2"
	"reflect"
	"slices"

	"gorm.io/gorm"

	"perkwallet/domain"
	"perkwallet/ports"
)

// tx implements ports.Tx: a queue of statements, and the session that they are sent on.
type tx struct {
	db      *DB
	app     domain.AppCode
	session session
	queued  []statement
}

// statement is one queued statement.
type statement struct {
	// rank orders a send: reads and locks are 0, and a write ranks above the tables it refers to.
	rank int
	sql  string
	args []any
	// If rows is valid, it is a slice, and the statement runs for each of its elements with that
	// element's parameters after args.
	rows       reflect.Value
	parameters []column
	// readRow is called for each row of the result.
	readRow func(rowScanner) error
	// executeGORM, if set, is called instead of sending sql.
	executeGORM func(ctx context.Context, conn gorm.ConnPool) error
}

// rowScanner is a result set, at one of its rows.
type rowScanner interface {
	Scan(targets ...any) error
}

// Ranks above those of tables.
const (
	// rankAfterRows is for statements that change rows in bulk, once the send's own rows are there.
	rankAfterRows = 100
	// rankEvents is last, so that the app's event counter is held for as short a time as can be.
	rankEvents = 200
)

// unwrapTx returns the transaction behind b.
func unwrapTx(b ports.Batch) *tx {
	if wrapper, ok := b.(interface{ Unwrap() ports.Batch }); ok {
		return unwrapTx(wrapper.Unwrap())
	}
	return b.(*tx)
}

func (t *tx) queueStatement(s statement) { t.queued = append(t.queued, s) }

// queueExec queues a statement in which $1 is the app, and args follow from $2.
func (t *tx) queueExec(rank int, sql string, args ...any) { t.queueQuery(rank, sql, nil, args...) }

// queueQuery is queueExec for a statement with a result.
func (t *tx) queueQuery(rank int, sql string, each func(rowScanner) error, args ...any) {
	t.queueStatement(statement{rank: rank, sql: sql, args: append([]any{string(t.app)}, args...), readRow: each})
}

// scanInto reads a result's one row.
func scanInto(targets ...any) func(rowScanner) error {
	return func(row rowScanner) error { return row.Scan(targets...) }
}

// countInto counts a result's rows.
func countInto(count *int) func(rowScanner) error {
	return func(rowScanner) error {
		*count++
		return nil
	}
}

func (t *tx) App() domain.AppCode { return t.app }

func (t *tx) LockApp(exclusive bool) { t.db.dialect.lockApp(t, exclusive) }

func (t *tx) LockUsers(request ports.UserLocks, locked func(ports.UserLock)) {
	t.db.dialect.lockUsers(t, request, locked)
}

func (t *tx) LoadRevision(into *int64) {
	t.queueQuery(0, "SELECT revision FROM apps WHERE app_code = $1", scanInto(into))
}

// IncrementRevision draws the revision at random. A counter would repeat its values after a restore or a failover.
func (t *tx) IncrementRevision() {
	t.queueExec(rankAfterRows, "UPDATE apps SET revision = $2 WHERE app_code = $1", rand.Int64()) //nolint:gosec // A revision is no secret.
}

func (t *tx) Flush(ctx context.Context) error { return t.sendQueued(ctx, false) }

func (t *tx) Commit(ctx context.Context) error { return t.sendQueued(ctx, true) }

func (t *tx) sendQueued(ctx context.Context, commit bool) error {
	statements := t.queued
	t.queued = nil
	slices.SortStableFunc(statements, func(a, b statement) int { return cmp.Compare(a.rank, b.rank) })
	return t.session.sendStatements(ctx, statements, commit)
}

func (t *tx) Close() { t.session.release() }

// containsWrite reports whether a send changes anything.
func containsWrite(statements []statement) bool {
	return len(statements) > 0 && statements[len(statements)-1].rank > 0
}
