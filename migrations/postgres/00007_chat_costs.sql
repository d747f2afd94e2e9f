-- +goose Up

-- No statement here rewrites or scans a large table. A wider varchar, or a numeric of the same scale,
-- changes only the catalog, but PostgreSQL would verify the column's CHECK constraints again. So those are
-- recreated NOT VALID: the stored rows already satisfy them, and new rows are still checked.
ALTER TABLE model_prices ALTER model_code TYPE varchar(255) COLLATE "C";
ALTER TABLE points_ledger ALTER event_id TYPE varchar(255) COLLATE "C";
ALTER TABLE point_holds ADD model_code text NOT NULL DEFAULT '';

ALTER TABLE messages DROP CONSTRAINT ck_messages_amounts;
ALTER TABLE messages ALTER model_code TYPE varchar(255), ALTER cost TYPE numeric(18, 6), ADD content_parts text;
ALTER TABLE messages ADD CONSTRAINT ck_messages_amounts CHECK (
    least(input_tokens, output_tokens, latency_ms, points_refunded) >= 0 AND seq > 0 AND cost >= 0 AND points_refunded <= points_charged) NOT VALID;

-- A cost to nine places is its rounded column plus its remainder, which is in billionths.
ALTER TABLE user_cost_ledger DROP CONSTRAINT ck_user_cost_ledger_amounts;
ALTER TABLE user_cost_ledger ALTER raw_cost TYPE numeric(18, 6), ALTER billable_cost TYPE numeric(18, 6),
    ADD raw_cost_remainder smallint NOT NULL DEFAULT 0, ADD billable_cost_remainder smallint NOT NULL DEFAULT 0;
ALTER TABLE user_cost_ledger ADD CONSTRAINT ck_user_cost_ledger_amounts CHECK (
    least(points, input_tokens, output_tokens) >= 0 AND billable_cost BETWEEN 0 AND raw_cost) NOT VALID;

-- A policy cannot hide a column, so a role that may read a cost sees no row that has one.
ALTER POLICY read_own ON points_ledger USING (
    (app_code, user_id) = ((SELECT app_code FROM profiles), (SELECT id FROM profiles))
    AND (coalesce(metadata #>> '{charge,cost}', '0.000000') = '0.000000'
        OR NOT (SELECT has_column_privilege('points_ledger'::regclass, 'metadata', 'SELECT'))));
ALTER POLICY read_own ON sessions USING (
    (app_code, user_id) = ((SELECT app_code FROM profiles), (SELECT id FROM profiles)) AND deleted_at IS NULL
    AND (state_snapshot IS NULL OR NOT (SELECT has_column_privilege('sessions'::regclass, 'state_snapshot', 'SELECT')))
    AND (total_cost = 0 OR NOT (SELECT has_column_privilege('sessions'::regclass, 'total_cost', 'SELECT'))));
ALTER POLICY read_own ON messages USING (
    (app_code, user_id) = ((SELECT app_code FROM profiles), (SELECT id FROM profiles)) AND deleted_at IS NULL
    AND visibility_mask & 1 = 1 AND session_id IN (SELECT id FROM sessions)
    AND (cost = 0 OR NOT (SELECT has_column_privilege('messages'::regclass, 'cost', 'SELECT'))));

-- points_ledger.metadata holds charge.cost, so readers get the rest of it from this function. It runs as
-- the owner, whom no policy filters, and so repeats the policy of profiles. A RETURN body binds its names
-- at creation, so the caller's search_path has no effect.
CREATE FUNCTION perkwallet_entry_metadata(entry_id uuid) RETURNS jsonb LANGUAGE sql STABLE SECURITY DEFINER
RETURN (
    SELECT entry.metadata #- '{charge,cost}'
    FROM points_ledger AS entry JOIN profiles AS reader ON (reader.app_code, reader.id) = (entry.app_code, entry.user_id)
    WHERE entry.id = entry_id AND reader.app_code = current_setting('perkwallet.app_code', true)
        AND reader.id = nullif(current_setting('request.jwt.claims', true), '')::jsonb ->> 'sub' AND reader.deleted_at IS NULL);

-- This grants a role the columns that the API shows a user, and no others.
-- +goose StatementBegin
CREATE OR REPLACE PROCEDURE perkwallet_grant_reads(reader regrole) LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    EXECUTE format('
        GRANT USAGE ON SCHEMA %2$I TO %1$s;
        GRANT SELECT (app_code, id, username, avatar_url, bio, settings, created_at, updated_at) ON profiles TO %1$s;
        GRANT SELECT (app_code, user_id, balance, frozen_balance, lifetime_earned, lifetime_spent, version) ON user_points TO %1$s;
        GRANT SELECT (app_code, user_id, version, id, direction, amount, balance_after, change_type, biz_type, biz_id, event_id,
            operator_id, occurred_at, created_at) ON points_ledger TO %1$s;
        GRANT EXECUTE ON FUNCTION perkwallet_entry_metadata TO %1$s;
        GRANT SELECT (app_code, user_id, id, session_type, title, status, message_count, total_tokens,
            last_activity_at, created_at) ON sessions TO %1$s;
        GRANT SELECT (app_code, user_id, session_id, id, seq, role, content, content_parts, model_code, tool_name, input_tokens,
            output_tokens, latency_ms, visibility_mask, metadata, created_at) ON messages TO %1$s', reader, current_schema());
END
$$;
-- +goose StatementEnd

-- Existing column grants lose the cost columns. Start-up revokes table-level grants.
-- +goose StatementBegin
DO $$
DECLARE
    privilege record;
BEGIN
    FOR privilege IN
        SELECT DISTINCT CASE acl.grantee WHEN 0 THEN 'PUBLIC' ELSE acl.grantee::regrole::text END AS grantee
        FROM pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner))) AS acl
        WHERE oid = 'perkwallet_entry_metadata'::regproc AND acl.grantee <> proowner
    LOOP
        EXECUTE format('REVOKE ALL ON FUNCTION perkwallet_entry_metadata FROM %s', privilege.grantee);
    END LOOP;

    FOR privilege IN
        SELECT CASE acl.grantee WHEN 0 THEN 'PUBLIC' ELSE acl.grantee::regrole::text END AS grantee,
            cost.relation, cost.column_name
        FROM (VALUES ('messages'::regclass, 'cost'), ('sessions', 'total_cost'), ('points_ledger', 'metadata')) AS cost (relation, column_name)
        JOIN pg_class ON pg_class.oid = cost.relation
        JOIN pg_attribute ON attrelid = cost.relation AND attname = cost.column_name,
        aclexplode(attacl) AS acl
        WHERE acl.privilege_type = 'SELECT' AND acl.grantee <> relowner
    LOOP
        EXECUTE format('REVOKE SELECT (%I) ON %s FROM %s CASCADE', privilege.column_name, privilege.relation, privilege.grantee);
        IF privilege.relation = 'points_ledger'::regclass THEN
            EXECUTE format('GRANT EXECUTE ON FUNCTION perkwallet_entry_metadata TO %s', privilege.grantee);
        ELSIF privilege.relation = 'messages'::regclass THEN
            EXECUTE format('GRANT SELECT (content_parts) ON messages TO %s', privilege.grantee);
        END IF;
    END LOOP;
END
$$;
-- +goose StatementEnd
