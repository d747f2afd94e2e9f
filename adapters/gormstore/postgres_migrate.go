package gormstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// migrationSettings limit a lock wait, because every statement on a table queues behind a waiting ALTER TABLE.
const migrationSettings = "SELECT " + lostClientSettings + `, set_config('search_path', $1, true),
	set_config('lock_timeout', '1s', true), set_config('statement_timeout', '0', true)`

// cancelOnLostClientSQL makes the server cancel a running statement about 10 seconds after its client's host
// is lost: keepalives fail the socket, and the server polls it. A platform that cannot poll rejects the setting.
const cancelOnLostClientSQL = `DO $$
BEGIN
	PERFORM set_config('tcp_keepalives_idle', '5', true), set_config('tcp_keepalives_interval', '1', true), set_config('tcp_keepalives_count', '3', true);
	PERFORM set_config('client_connection_check_interval', '1s', true);
EXCEPTION WHEN invalid_parameter_value THEN
	NULL;
END
$$`

func (d *postgresDialect) getMigrationDirectory() string { return "postgres" }

func (d *postgresDialect) beginSchemaTx(ctx context.Context, readOnly bool) (*sql.Tx, error) {
	tx, err := d.pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted, ReadOnly: readOnly})
	if err != nil {
		return nil, err
	}
	if _, err := tx.ExecContext(ctx, migrationSettings, d.quoteSchema()); err != nil {
		return nil, errors.Join(err, tx.Rollback())
	}
	if _, err := tx.ExecContext(ctx, cancelOnLostClientSQL); err != nil {
		return nil, errors.Join(err, tx.Rollback())
	}
	return tx, nil
}

func (d *postgresDialect) quoteSchema() string { return pgx.Identifier{d.schema}.Sanitize() }

func (d *postgresDialect) lockSchema(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock($1)", hashLockName("migrations")); err != nil {
		return fmt.Errorf("another instance holds the migration lock: %w", err)
	}
	// CREATE SCHEMA IF NOT EXISTS needs the CREATE privilege on the database even if the schema exists.
	var exists bool
	err := tx.QueryRowContext(ctx, "SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)", d.schema).Scan(&exists)
	if err == nil && !exists {
		_, err = tx.ExecContext(ctx, "CREATE SCHEMA "+d.quoteSchema())
	}
	return err
}

// findVersionTable recognizes a format-1 table by the procedure that the first migration created beside it.
func (d *postgresDialect) findVersionTable(ctx context.Context, tx *sql.Tx) (table string, err error) {
	err = tx.QueryRowContext(ctx, `SELECT coalesce((
		SELECT relname::text FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
		WHERE nspname = $1 AND relname IN ($2, $3)
			AND EXISTS (SELECT FROM pg_proc WHERE pronamespace = n.oid AND proname = 'perkwallet_protect')
		ORDER BY relname = $2 DESC LIMIT 1), '')`, d.schema, versionTable, format1VersionTable).Scan(&table)
	return table, err
}

// secureSchemaSQL revokes the table-level privileges that default privileges grant during a restore. REVOKE
// also removes column privileges, so those, which perkwallet_grant_reads makes, are granted again. A role with
// BYPASSRLS keeps its privileges, since the service may connect as one. It then sets each routine's search
// path, so that a caller in any schema reaches these tables.
const secureSchemaSQL = `DO $$
DECLARE
	schema_id  oid := to_regnamespace(quote_ident(current_schema()));
	privilege  record;
	statements text[];
	statement  text;
	routine    regprocedure;
BEGIN
	IF current_setting('transaction_read_only')::boolean THEN
		RETURN;
	END IF;
	FOR privilege IN
		SELECT DISTINCT c.oid::regclass AS relation, acl.grantee, CASE acl.grantee WHEN 0 THEN 'PUBLIC' ELSE acl.grantee::regrole::text END AS role
		FROM pg_class c, aclexplode(c.relacl) AS acl
		WHERE c.relnamespace = schema_id AND obj_description(c.oid, 'pg_class') = 'Perkwallet' AND pg_has_role(c.relowner, 'USAGE')
			AND acl.grantee <> c.relowner AND acl.grantee NOT IN (SELECT oid FROM pg_roles WHERE rolbypassrls)
	LOOP
		statements := format('REVOKE ALL ON %s FROM %s CASCADE', privilege.relation, privilege.role) || ARRAY(
			SELECT format('GRANT SELECT (%I) ON %s TO %s', a.attname, privilege.relation, privilege.role)
			FROM pg_attribute a, aclexplode(a.attacl) AS acl
			WHERE a.attrelid = privilege.relation AND NOT a.attisdropped AND acl.grantee = privilege.grantee AND acl.privilege_type = 'SELECT');
		FOREACH statement IN ARRAY statements LOOP
			EXECUTE statement;
		END LOOP;
	END LOOP;
	FOR routine IN
		SELECT oid FROM pg_proc WHERE pronamespace = schema_id AND proname LIKE 'perkwallet\_%' AND proconfig IS NULL AND pg_has_role(proowner, 'USAGE')
	LOOP
		EXECUTE format('ALTER ROUTINE %s SET search_path FROM CURRENT', routine);
	END LOOP;
END
$$`

func (d *postgresDialect) secureSchema(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, secureSchemaSQL)
	return err
}

func (d *postgresDialect) classifyMigrationError(err error) error {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch failure.Code {
		case "42P07", "42710", "42723": // duplicate_table, duplicate_object, duplicate_function
			return fmt.Errorf("%w: another program uses that name in the schema %s; set PERKWALLET_DATABASE_SCHEMA to a schema for Perkwallet alone", err, d.quoteSchema())
		}
	}
	return classifyPostgresError(err, false)
}
