package gormstore

import (
	"database/sql"
	"errors"
	"fmt"
	"hash/fnv"
	"regexp"
	"strings"

	"perkwallet/domain"
	"perkwallet/ports"
)

// postgresDialect uses no session-level lock, and behind a pooler no session-level setting.
type postgresDialect struct {
	pool     *sql.DB
	poolSize int
	schema   string
	// pooled is true behind a connection pooler, where each transaction sets its own search path.
	pooled  bool
	clock   databaseClock
	monitor *monitor
	// snapshotOpening and writeOpening are the statements that follow BEGIN.
	snapshotOpening, writeOpening statement
}

func (d *postgresDialect) getTime() domain.Millis { return d.clock.getTime() }

func (d *postgresDialect) getCapacity() ports.Capacity {
	return ports.Capacity{Writers: d.poolSize, Readers: d.poolSize}
}

// getMaxParameters is below the protocol's limit of 65,535.
func (d *postgresDialect) getMaxParameters() int { return 30000 }

func (d *postgresDialect) close() error { return errors.Join(d.monitor.close(), d.pool.Close()) }

// getCatalogSQL tells Perkwallet's tables from any others in the schema by the mark that perkwallet_protect leaves.
func (d *postgresDialect) getCatalogSQL() string {
	return `SELECT t.relname::text, c.attname::text, y.typname::text
		FROM pg_class t JOIN pg_attribute c ON c.attrelid = t.oid JOIN pg_type y ON y.oid = c.atttypid
		WHERE t.relnamespace = to_regnamespace(quote_ident(current_schema())) AND t.relkind = 'r' AND obj_description(t.oid, 'pg_class') = 'Perkwallet'
			AND t.relname NOT IN ('` + versionTable + `', '` + format1VersionTable + `') AND c.attnum > 0 AND NOT c.attisdropped AND c.attgenerated = '' ORDER BY t.oid, c.attnum`
}

// hashLockName names an advisory lock. Two names that collide only wait for each other.
func hashLockName(parts ...string) int64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte("perkwallet/" + strings.Join(parts, "/")))
	return int64(hash.Sum64() >> 1)
}

// lockApp uses an advisory lock, which queues fairly. Shared locks on a row can starve its writer.
// The outer query reads the clock after the lock is granted.
func (d *postgresDialect) lockApp(t *tx, exclusive bool) {
	sql := "SELECT " + databaseTimeSQL + ", true FROM pg_advisory_xact_lock_shared($1)"
	if exclusive {
		sql = "SELECT " + databaseTimeSQL + ", true FROM pg_advisory_xact_lock($1)"
	}
	t.queueStatement(statement{sql: sql, args: []any{hashLockName(string(t.app))}, readRow: d.clock.newObserver()})
}

// lockUsersSQL locks each user's row. For one that it does not get, it tells a row that was skipped
// from one that is not there.
const lockUsersSQL = `SELECT k.id, locked.deleted,
	CASE WHEN locked.deleted IS NULL THEN EXISTS (SELECT FROM profiles WHERE app_code = $1 AND id = k.id OFFSET 0) ELSE false END
	FROM unnest($2::text[]) AS k(id) LEFT JOIN LATERAL (
		SELECT deleted_at IS NOT NULL AS deleted FROM profiles WHERE app_code = $1 AND id = k.id FOR NO KEY UPDATE %s
	) AS locked ON true`

var lockUsersByWait = map[bool]string{true: fmt.Sprintf(lockUsersSQL, ""), false: fmt.Sprintf(lockUsersSQL, "SKIP LOCKED")}

func (d *postgresDialect) lockUsers(t *tx, request ports.UserLocks, locked func(ports.UserLock)) {
	if len(request.Registering) > 0 {
		lockUserIDs(t, request, locked)
	}
	var user string
	var deleted *bool
	var busy bool
	targets := []any{&user, &deleted, &busy}
	t.queueQuery(0, lockUsersByWait[request.Wait], func(row rowScanner) error {
		if err := row.Scan(targets...); err != nil {
			return err
		}
		lock := ports.UserLock{User: domain.UserID(user), Busy: busy}
		if deleted != nil {
			lock.Status = getUserStatus(*deleted)
		}
		locked(lock)
		return nil
	}, convertUserIDs(request.Users))
}

// lockUserIDs locks users who may have no row yet. It is a statement of its own, so that the row
// locks' statement sees a user whom the last holder registered.
func lockUserIDs(t *tx, request ports.UserLocks, locked func(ports.UserLock)) {
	keys := make([]int64, len(request.Registering))
	for i, user := range request.Registering {
		keys[i] = hashLockName(string(t.app), string(user))
	}
	if request.Wait {
		t.queueStatement(statement{sql: "SELECT pg_advisory_xact_lock(k) FROM unnest($1::int8[]) AS k", args: []any{keys}})
		return
	}
	t.queued = append(t.queued, statement{
		sql:  "SELECT k.id FROM unnest($1::text[], $2::int8[]) AS k(id, name) WHERE NOT pg_try_advisory_xact_lock(k.name)",
		args: []any{convertUserIDs(request.Registering), keys},
		readRow: func(row rowScanner) error {
			lock := ports.UserLock{Busy: true}
			err := row.Scan(&lock.User)
			locked(lock)
			return err
		},
	})
}

func convertUserIDs(users []domain.UserID) []string {
	texts := make([]string, len(users))
	for i, user := range users {
		texts[i] = string(user)
	}
	return texts
}

func (d *postgresDialect) buildReadExpression(dataType columnType, name string) string {
	switch dataType {
	case typeTimestamp:
		return "(date_part('epoch', " + name + ") * 1000)::int8"
	case typeDecimal:
		return "(" + name + " * 1000000)::int8"
	case typeJSON:
		return name + "::text"
	default:
		return name
	}
}

func (d *postgresDialect) buildWriteExpression(dataType columnType, value string) string {
	switch dataType {
	case typeTimestamp:
		return "(timestamptz '1970-01-01 00:00:00+00' + " + value + "::int8 * interval '1 millisecond')"
	case typeDecimal:
		return "(" + value + "::int8 * 0.000001)"
	case typeJSON:
		return value + "::jsonb"
	case typeInteger:
		return value + "::int8"
	default:
		return value
	}
}

// buildBulkWrite sends each column as one array, so the statement is the same for any number of rows.
func (d *postgresDialect) buildBulkWrite(s rowTemplate) string {
	return s.head + " SELECT " + replaceRowParameters(s.body) + " FROM " + buildUnnest(s.parameters) + " " + s.tail
}

// buildBulkRead runs the query once for each key. OFFSET 0 keeps the planner from making that a join,
// which it might execute by scanning the table.
func (d *postgresDialect) buildBulkRead(s rowTemplate) string {
	return "SELECT found.* FROM " + buildUnnest(s.parameters) + ", LATERAL (" + replaceRowParameters(s.body) + " OFFSET 0) AS found"
}

var rowParameterPattern = regexp.MustCompile(`\$([2-9]|[1-9][0-9]+)\b`)

func replaceRowParameters(sql string) string {
	return rowParameterPattern.ReplaceAllString(sql, "k.c$1")
}

func buildUnnest(params []column) string {
	arrays, names := make([]string, len(params)), make([]string, len(params))
	for i, c := range params {
		arrays[i], names[i] = fmt.Sprintf("$%d::%s[]", i+2, getArrayElementType(c.dataType)), fmt.Sprintf("c%d", i+2)
	}
	return "unnest(" + strings.Join(arrays, ", ") + ") AS k(" + strings.Join(names, ", ") + ")"
}
