package gormstore

import (
	"context"
	"database/sql"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/libtnb/sqlite"
	driver "modernc.org/sqlite"

	"perkwallet/domain"
	"perkwallet/ports"
)

// sqliteSettings make every commit durable: in WAL mode, only FULL syncs the log before it answers.
// On macOS, only fullfsync flushes the drive's cache.
// A checkpoint every 40 MB, and not every 4, writes each busy page back far less often.
const sqliteSettings = "_journal_mode=WAL&_synchronous=FULL&_foreign_keys=on&_busy_timeout=5000&_txlock=immediate" +
	"&_pragma=wal_autocheckpoint(10000)&_pragma=fullfsync(1)&_pragma=checkpoint_fullfsync(1)"

// sqliteWriterSettings give the writer 8 MB, so that a group's changed pages stay in memory until it commits.
const sqliteWriterSettings = "PRAGMA cache_size = -8000; PRAGMA temp_store = MEMORY"

// maxSQLiteReaders bounds the read connections. Each has a page cache, and reads wait only for the CPU.
const maxSQLiteReaders = 4

// sqliteDialect has one writing connection, whose BEGIN IMMEDIATE locks the whole file, so it needs
// no other locks. Readers have connections of their own and never wait for the writer.
type sqliteDialect struct {
	pool    *sql.DB
	conns   []*sqliteConn
	writer  chan *sqliteConn
	readers chan *sqliteConn
}

// versionConflictMessage begins the error of versionConflictFunction, which has no error code of its own on SQLite.
const versionConflictMessage = "version conflict in "

func init() {
	driver.MustRegisterScalarFunction(versionConflictFunction, 3, func(_ *driver.FunctionContext, args []sqldriver.Value) (sqldriver.Value, error) {
		return nil, fmt.Errorf(versionConflictMessage+"%v: stored version is %v, expected %v", args[0], args[1], args[2])
	})
}

func openSQLite(ctx context.Context, path string, options Options) (*DB, error) {
	if path == "" || path == ":memory:" || strings.Contains(path, "?") {
		return nil, errors.New("must name a file, with no options, as in sqlite:perkwallet.db")
	}
	path, err := filepath.Abs(strings.TrimPrefix(path, "//"))
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); err != nil && options.MustExist {
		return nil, err
	}
	if err := createPrivateFile(path); err != nil {
		return nil, err
	}
	// fdatasync is as durable as fsync, and does not wait for the file's times to be written.
	if _, err := driver.Fdatasync(true); err != nil && !errors.Is(err, driver.ErrFdatasyncUnavailable) {
		return nil, err
	}
	location := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: sqliteSettings}
	pool, err := sql.Open(sqlite.DriverName, location.String())
	if err != nil {
		return nil, err
	}
	d := &sqliteDialect{pool: pool, writer: make(chan *sqliteConn, 1), readers: make(chan *sqliteConn, min(options.PoolSize, maxSQLiteReaders))}
	if err := errors.Join(d.fillPool(ctx, d.writer), d.fillPool(ctx, d.readers)); err != nil {
		return nil, errors.Join(err, d.close())
	}
	if _, err := d.conns[0].conn.ExecContext(ctx, sqliteWriterSettings); err != nil {
		return nil, errors.Join(err, d.close())
	}
	pool.SetMaxOpenConns(len(d.conns) + 2) // the two are for GORM and for migration
	return newDB(sqlite.New(sqlite.Config{Conn: pool}), d, options)
}

// createPrivateFile makes a new file readable by its owner alone, since it will hold apps' secrets.
// SQLite gives its log the same mode. An existing file is not opened: closing any descriptor of a
// file drops the process's locks on it.
func createPrivateFile(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // The operator names the file.
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func (d *sqliteDialect) fillPool(ctx context.Context, idle chan *sqliteConn) error {
	for range cap(idle) {
		conn, err := d.pool.Conn(ctx)
		if err != nil {
			return err
		}
		opened := &sqliteConn{conn: conn, idlePool: idle, prepared: map[string]*sql.Stmt{}}
		d.conns = append(d.conns, opened)
		idle <- opened
	}
	return nil
}

func (d *sqliteDialect) getCapacity() ports.Capacity {
	return ports.Capacity{Writers: 1, Readers: cap(d.readers)}
}

// getMaxParameters is low because the driver binds parameters in quadratic time.
func (d *sqliteDialect) getMaxParameters() int { return 250 }

func (d *sqliteDialect) close() error {
	var errs []error
	for _, c := range d.conns {
		c.closePreparedStatements()
		errs = append(errs, c.conn.Close())
	}
	return errors.Join(append(errs, d.pool.Close())...)
}

// getTime is the process's clock, because the database runs inside the process.
func (d *sqliteDialect) getTime() domain.Millis { return domain.Millis(time.Now().UnixMilli()) }

func (d *sqliteDialect) getCatalogSQL() string {
	return `SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite_%' AND t.name NOT IN ('` + versionTable + `', '` + format1VersionTable + `')
		ORDER BY t.rowid, c.cid`
}

func (d *sqliteDialect) lockApp(*tx, bool) {}

func (d *sqliteDialect) lockUsers(t *tx, request ports.UserLocks, locked func(ports.UserLock)) {
	t.LoadUsers(request.Users, locked)
}

func (d *sqliteDialect) buildReadExpression(_ columnType, name string) string { return name }

func (d *sqliteDialect) buildWriteExpression(_ columnType, value string) string { return value }

// buildBulkWrite leaves the statement as it is. With no round trips to save, the session runs it row by row.
func (d *sqliteDialect) buildBulkWrite(s rowTemplate) string {
	return s.head + " VALUES (" + s.body + ") " + s.tail
}

func (d *sqliteDialect) buildBulkRead(s rowTemplate) string { return s.body }
