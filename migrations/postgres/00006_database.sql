-- Views get the mark too, so that start-up can tell them from an app's own when it revokes privileges.
CREATE OR REPLACE PROCEDURE perkwallet_protect(VARIADIC relations regclass[]) LANGUAGE plpgsql AS $$
DECLARE
    relation regclass;
    grantee  text;
BEGIN
    FOREACH relation IN ARRAY relations LOOP
        IF (SELECT relkind FROM pg_class WHERE oid = relation) = 'r' THEN
            EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', relation);
            EXECUTE format('COMMENT ON TABLE %s IS ''Perkwallet''', relation);
        ELSIF (SELECT relkind FROM pg_class WHERE oid = relation) = 'v' THEN
            EXECUTE format('COMMENT ON VIEW %s IS ''Perkwallet''', relation);
        END IF;
        FOR grantee IN
            SELECT DISTINCT CASE acl.grantee WHEN 0 THEN 'PUBLIC' ELSE acl.grantee::regrole::text END
            FROM pg_class, aclexplode(relacl) AS acl
            WHERE oid = relation AND acl.grantee <> relowner
        LOOP
            EXECUTE format('REVOKE ALL ON %s FROM %s', relation, grantee);
        END LOOP;
    END LOOP;
END
$$;

COMMENT ON VIEW coin_postings IS 'Perkwallet';
COMMENT ON VIEW trial_cards IS 'Perkwallet';
COMMENT ON VIEW equipped_trial_cards IS 'Perkwallet';

-- An open snapshot keeps every version of a counter row, and a lookup by app_code alone visits them all.
-- With last_seq in the key, the newest version is the app's last index entry.
ALTER TABLE event_counters DROP CONSTRAINT event_counters_pkey, ADD PRIMARY KEY (app_code, last_seq), RESET (fillfactor);

-- A unique index on app_code would visit every version too, so this trigger keeps one row for each app.
CREATE FUNCTION perkwallet_skip_duplicate_counter() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM event_counters WHERE app_code = NEW.app_code) THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
END
$$;
CREATE TRIGGER one_row_per_app BEFORE INSERT ON event_counters FOR EACH ROW EXECUTE FUNCTION perkwallet_skip_duplicate_counter();

-- A run that was made before its day, on a wrong clock, is invalidated and made again on that day.
ALTER TABLE vip_daily_coin_rebate_runs ADD COLUMN invalidated boolean NOT NULL DEFAULT false;

-- A readiness probe inserts a row and deletes it in one transaction, so the table is always empty.
CREATE TABLE readiness_probes (probe_id bigint PRIMARY KEY);

CALL perkwallet_protect('perkwallet_migrations', 'readiness_probes');
