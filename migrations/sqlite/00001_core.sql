-- +goose Up

-- Times are epoch milliseconds, UUIDs and JSON are text, and booleans are 0 or 1.

CREATE TABLE root_keys (
    id       INTEGER PRIMARY KEY CHECK (id = 1),
    key_hash BLOB NOT NULL
) STRICT;

CREATE TABLE apps (
    app_code        TEXT PRIMARY KEY,
    name            TEXT    NOT NULL,
    preset          TEXT    NOT NULL,
    welcome_points  INTEGER NOT NULL CHECK (welcome_points >= 0),
    hs256_secret    TEXT    NOT NULL,
    jwks_url        TEXT    NOT NULL,
    issuer          TEXT    NOT NULL,
    audience        TEXT    NOT NULL,
    allow_anonymous INTEGER NOT NULL,
    profile_writes  TEXT    NOT NULL CHECK (profile_writes IN ('user', 'backend')),
    cors_origins    TEXT    NOT NULL,
    created_at_ms   INTEGER NOT NULL,
    revision        INTEGER NOT NULL DEFAULT 0,
    CHECK ((hs256_secret = '') <> (jwks_url = ''))
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX ux_apps_secret ON apps (hs256_secret) WHERE hs256_secret <> '';
CREATE UNIQUE INDEX ux_apps_jwks ON apps (jwks_url, audience) WHERE jwks_url <> '';

CREATE TABLE api_keys (
    app_code      TEXT    NOT NULL REFERENCES apps,
    key_id        TEXT    NOT NULL,
    name          TEXT    NOT NULL,
    role          TEXT    NOT NULL CHECK (role IN ('viewer', 'service', 'admin')),
    key_hash      BLOB    NOT NULL UNIQUE,
    created_at_ms INTEGER NOT NULL,
    revoked_at_ms INTEGER,
    PRIMARY KEY (app_code, key_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE audit_log (
    app_code      TEXT    NOT NULL,
    id            TEXT    NOT NULL,
    operator_id   TEXT    NOT NULL,
    operator_role TEXT    NOT NULL,
    action        TEXT    NOT NULL,
    target        TEXT    NOT NULL,
    before_json   TEXT    NOT NULL,
    after_json    TEXT    NOT NULL,
    request_id    TEXT    NOT NULL,
    created_at_ms INTEGER NOT NULL,
    PRIMARY KEY (app_code, id)
) STRICT;

CREATE TABLE event_counters (
    app_code   TEXT PRIMARY KEY REFERENCES apps,
    last_seq   INTEGER NOT NULL DEFAULT 0,
    pruned_seq INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

CREATE TABLE events (
    app_code       TEXT    NOT NULL,
    seq            INTEGER NOT NULL,
    occurred_at_ms INTEGER NOT NULL,
    event_id       TEXT    NOT NULL,
    type           TEXT    NOT NULL,
    user_id        TEXT    NOT NULL,
    data           TEXT    NOT NULL,
    PRIMARY KEY (app_code, seq)
) STRICT, WITHOUT ROWID;

-- The key starts with the id, so that nearly every comparison in the index ends at its first column.
CREATE TABLE command_receipts (
    app_code      TEXT NOT NULL,
    space         TEXT NOT NULL,
    owner_id      TEXT NOT NULL,
    command_id    TEXT NOT NULL,
    fingerprint   BLOB NOT NULL,
    reply         TEXT NOT NULL,
    expires_at_ms INTEGER,
    PRIMARY KEY (command_id, app_code, space, owner_id)
) STRICT;
CREATE INDEX ix_command_receipts_expiry ON command_receipts (app_code, expires_at_ms) WHERE expires_at_ms IS NOT NULL;

CREATE TABLE vip_command_locks (
    app_code      TEXT NOT NULL,
    space         TEXT NOT NULL,
    owner_id      TEXT NOT NULL,
    command_id    TEXT NOT NULL,
    fingerprint   BLOB NOT NULL,
    reply         TEXT NOT NULL,
    expires_at_ms INTEGER,
    PRIMARY KEY (command_id, app_code, space, owner_id)
) STRICT;

CREATE TABLE profiles (
    app_code   TEXT    NOT NULL REFERENCES apps,
    id         TEXT    NOT NULL,
    username   TEXT    NOT NULL CHECK (length(username) <= 30),
    avatar_url TEXT,
    bio        TEXT    CHECK (length(bio) <= 200),
    settings   TEXT    NOT NULL DEFAULT '{}' CHECK (json_type(settings) = 'object'),
    created_at INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    updated_at INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    deleted_at INTEGER,
    PRIMARY KEY (app_code, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE coin_accounts (
    app_code        TEXT    NOT NULL,
    user_id         TEXT    NOT NULL,
    balance         INTEGER NOT NULL DEFAULT 0,
    frozen_balance  INTEGER NOT NULL DEFAULT 0,
    lifetime_earned INTEGER NOT NULL DEFAULT 0,
    lifetime_spent  INTEGER NOT NULL DEFAULT 0,
    version         INTEGER NOT NULL DEFAULT 0,
    base_version    INTEGER NOT NULL DEFAULT 0,
    created_at      INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    updated_at      INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles,
    CONSTRAINT ck_coin_accounts_amounts CHECK (
        frozen_balance >= 0 AND frozen_balance <= balance AND lifetime_earned >= 0 AND lifetime_spent >= 0)
) STRICT, WITHOUT ROWID;

-- One row is a whole transaction: the user's side, and by its kind the system account's.
CREATE TABLE coin_entries (
    app_code       TEXT    NOT NULL,
    user_id        TEXT    NOT NULL,
    version        INTEGER NOT NULL,
    amount         INTEGER NOT NULL,
    balance_after  INTEGER NOT NULL,
    created_at_ms  INTEGER NOT NULL,
    transaction_id TEXT    NOT NULL,
    ref_id         TEXT,
    direction      INTEGER NOT NULL,
    kind           TEXT    NOT NULL,
    reason         TEXT    NOT NULL,
    command_id     TEXT    NOT NULL,
    external_ref   TEXT    NOT NULL,
    ticket_id      TEXT    NOT NULL,
    operator_id    TEXT    NOT NULL,
    PRIMARY KEY (app_code, user_id, version),
    CONSTRAINT ck_coin_entries_amounts CHECK (amount > 0 AND balance_after >= 0),
    CONSTRAINT ck_coin_entries_direction_by_kind CHECK (
        direction = 1 AND (kind = 'credit' OR kind = 'adjustment' OR kind = 'vip_refund' OR kind = 'rebate' OR kind = 'import')
        OR direction = -1 AND (kind = 'debit' OR kind = 'adjustment' OR kind = 'vip_purchase'))
) STRICT;

-- coin_postings shows both sides of each transaction, for accountants. They sum to zero.
CREATE VIEW coin_postings AS
    SELECT app_code, transaction_id, 'user:' || user_id AS account, direction * amount AS amount, created_at_ms FROM coin_entries
    UNION ALL
    SELECT app_code, transaction_id, 'system:' || kind, -direction * amount, created_at_ms FROM coin_entries;

CREATE TRIGGER audit_log_no_update BEFORE UPDATE ON audit_log BEGIN SELECT RAISE(ABORT, 'audit_log is append-only'); END;
CREATE TRIGGER audit_log_no_delete BEFORE DELETE ON audit_log BEGIN SELECT RAISE(ABORT, 'audit_log is append-only'); END;
CREATE TRIGGER coin_entries_no_update BEFORE UPDATE ON coin_entries BEGIN SELECT RAISE(ABORT, 'coin_entries is append-only'); END;
CREATE TRIGGER coin_entries_no_delete BEFORE DELETE ON coin_entries BEGIN SELECT RAISE(ABORT, 'coin_entries is append-only'); END;
