-- +goose Up

-- Ids are compared byte by byte (COLLATE "C"): it is faster, and sorts as SQLite and Go do.

-- perkwallet_protect hides tables from every role but their owner, whatever default privileges the
-- schema has, so that exposing the schema through PostgREST leaks nothing. It also marks them as
-- the tables that `perkwallet copy` takes, since the schema may hold an app's own as well.
-- +goose StatementBegin
CREATE PROCEDURE perkwallet_protect(VARIADIC relations regclass[]) LANGUAGE plpgsql AS $$
DECLARE
    relation regclass;
    grantee  text;
BEGIN
    FOREACH relation IN ARRAY relations LOOP
        IF (SELECT relkind FROM pg_class WHERE oid = relation) = 'r' THEN
            EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', relation);
            EXECUTE format('COMMENT ON TABLE %s IS ''Perkwallet''', relation);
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
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION perkwallet_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME USING ERRCODE = 'integrity_constraint_violation';
END
$$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE PROCEDURE perkwallet_append_only(VARIADIC relations regclass[]) LANGUAGE plpgsql AS $$
DECLARE
    relation regclass;
BEGIN
    FOREACH relation IN ARRAY relations LOOP
        EXECUTE format('CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON %s
            FOR EACH STATEMENT EXECUTE FUNCTION perkwallet_refuse_change()', relation);
    END LOOP;
END
$$;
-- +goose StatementEnd

REVOKE ALL ON PROCEDURE perkwallet_protect, perkwallet_append_only FROM PUBLIC;

CREATE TABLE root_keys (
    id       integer PRIMARY KEY CHECK (id = 1),
    key_hash bytea NOT NULL
);

CREATE TABLE apps (
    app_code        text COLLATE "C" PRIMARY KEY,
    name            text    NOT NULL,
    preset          text    NOT NULL,
    welcome_points  bigint  NOT NULL CHECK (welcome_points >= 0),
    hs256_secret    text    NOT NULL,
    jwks_url        text    NOT NULL,
    issuer          text    NOT NULL,
    audience        text    NOT NULL,
    allow_anonymous boolean NOT NULL,
    profile_writes  text    NOT NULL CHECK (profile_writes IN ('user', 'backend')),
    cors_origins    jsonb   NOT NULL,
    created_at_ms   bigint  NOT NULL,
    revision        bigint  NOT NULL DEFAULT 0,
    CHECK ((hs256_secret = '') <> (jwks_url = ''))
);
CREATE UNIQUE INDEX ux_apps_secret ON apps (hs256_secret) WHERE hs256_secret <> '';
CREATE UNIQUE INDEX ux_apps_jwks ON apps (md5(jwks_url), audience) WHERE jwks_url <> '';

CREATE TABLE api_keys (
    app_code      text COLLATE "C" NOT NULL REFERENCES apps,
    key_id        uuid   NOT NULL,
    name          text   NOT NULL,
    role          text   NOT NULL CHECK (role IN ('viewer', 'service', 'admin')),
    key_hash      bytea  NOT NULL UNIQUE,
    created_at_ms bigint NOT NULL,
    revoked_at_ms bigint,
    PRIMARY KEY (app_code, key_id)
);

CREATE TABLE audit_log (
    app_code      text COLLATE "C" NOT NULL,
    id            uuid   NOT NULL,
    operator_id   text   NOT NULL,
    operator_role text   NOT NULL,
    action        text   NOT NULL,
    target        text   NOT NULL,
    before_json   text   NOT NULL,
    after_json    text   NOT NULL,
    request_id    text   NOT NULL,
    created_at_ms bigint NOT NULL,
    PRIMARY KEY (app_code, id)
);

-- Every group updates its app's counter, so the page keeps room for the row's versions.
CREATE TABLE event_counters (
    app_code   text COLLATE "C" PRIMARY KEY REFERENCES apps,
    last_seq   bigint NOT NULL DEFAULT 0,
    pruned_seq bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 10);

CREATE TABLE events (
    seq            bigint NOT NULL,
    occurred_at_ms bigint NOT NULL,
    event_id       uuid   NOT NULL,
    app_code       text COLLATE "C" NOT NULL,
    type           text   NOT NULL,
    user_id        text COLLATE "C" NOT NULL,
    data           text   NOT NULL,
    PRIMARY KEY (app_code, seq)
);

-- The key starts with the id, so that nearly every comparison in the index ends at its first column.
CREATE TABLE command_receipts (
    app_code      text COLLATE "C" NOT NULL,
    space         text COLLATE "C" NOT NULL,
    owner_id      text COLLATE "C" NOT NULL,
    command_id    text COLLATE "C" NOT NULL,
    fingerprint   bytea NOT NULL,
    reply         text  NOT NULL,
    expires_at_ms bigint,
    PRIMARY KEY (command_id, app_code, space, owner_id)
);
CREATE TABLE vip_command_locks (LIKE command_receipts INCLUDING ALL);
CREATE INDEX ix_command_receipts_expiry ON command_receipts (app_code, expires_at_ms) WHERE expires_at_ms IS NOT NULL;

CREATE TABLE profiles (
    app_code   text COLLATE "C" NOT NULL REFERENCES apps,
    id         text COLLATE "C" NOT NULL,
    username   varchar(30) NOT NULL,
    avatar_url text,
    bio        varchar(200),
    settings   jsonb       NOT NULL DEFAULT '{}' CHECK (jsonb_typeof(settings) = 'object'),
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    deleted_at timestamptz,
    PRIMARY KEY (app_code, id)
);

-- Room on each page lets a balance change without touching the index.
CREATE TABLE coin_accounts (
    balance         bigint NOT NULL DEFAULT 0,
    frozen_balance  bigint NOT NULL DEFAULT 0,
    lifetime_earned bigint NOT NULL DEFAULT 0,
    lifetime_spent  bigint NOT NULL DEFAULT 0,
    version         bigint NOT NULL DEFAULT 0,
    base_version    bigint NOT NULL DEFAULT 0,
    created_at      timestamptz NOT NULL DEFAULT now(),
    updated_at      timestamptz NOT NULL DEFAULT now(),
    app_code        text COLLATE "C" NOT NULL,
    user_id         text COLLATE "C" NOT NULL,
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles,
    CONSTRAINT ck_coin_accounts_amounts CHECK (
        frozen_balance >= 0 AND frozen_balance <= balance AND lifetime_earned >= 0 AND lifetime_spent >= 0)
) WITH (fillfactor = 80);

-- One row is a whole transaction: the user's side, and by its kind the system account's.
CREATE TABLE coin_entries (
    version        bigint   NOT NULL,
    amount         bigint   NOT NULL,
    balance_after  bigint   NOT NULL,
    created_at_ms  bigint   NOT NULL,
    transaction_id uuid     NOT NULL,
    ref_id         uuid,
    direction      smallint NOT NULL,
    app_code       text COLLATE "C" NOT NULL,
    user_id        text COLLATE "C" NOT NULL,
    kind           text     NOT NULL,
    reason         text     NOT NULL,
    command_id     text     NOT NULL,
    external_ref   text COLLATE "C" NOT NULL,
    ticket_id      text     NOT NULL,
    operator_id    text     NOT NULL,
    PRIMARY KEY (app_code, user_id, version),
    CONSTRAINT ck_coin_entries_amounts CHECK (amount > 0 AND balance_after >= 0),
    CONSTRAINT ck_coin_entries_direction_by_kind CHECK (
        direction = 1 AND kind = ANY ('{credit,adjustment,vip_refund,rebate,import}')
        OR direction = -1 AND kind = ANY ('{debit,adjustment,vip_purchase}'))
);

-- coin_postings shows both sides of each transaction, for accountants. They sum to zero.
CREATE VIEW coin_postings WITH (security_invoker = true) AS
    SELECT app_code, transaction_id, 'user:' || user_id AS account, direction * amount AS amount, created_at_ms FROM coin_entries
    UNION ALL
    SELECT app_code, transaction_id, 'system:' || kind, -direction * amount, created_at_ms FROM coin_entries;

CALL perkwallet_append_only('audit_log', 'coin_entries');
CALL perkwallet_protect('root_keys', 'apps', 'api_keys', 'audit_log', 'event_counters', 'events',
    'command_receipts', 'vip_command_locks', 'profiles', 'coin_accounts', 'coin_entries', 'coin_postings');
