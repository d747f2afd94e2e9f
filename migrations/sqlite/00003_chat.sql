-- +goose Up

-- Costs are whole millionths.

-- The operators' search.
ALTER TABLE profiles ADD COLUMN username_key TEXT GENERATED ALWAYS AS (lower(username)) VIRTUAL;
CREATE INDEX ix_profiles_username ON profiles (app_code, username_key, id) WHERE deleted_at IS NULL;

CREATE TABLE user_points (
    app_code        TEXT    NOT NULL,
    user_id         TEXT    NOT NULL,
    balance         INTEGER NOT NULL DEFAULT 0,
    frozen_balance  INTEGER NOT NULL DEFAULT 0,
    lifetime_earned INTEGER NOT NULL DEFAULT 0,
    lifetime_spent  INTEGER NOT NULL DEFAULT 0,
    open_holds      INTEGER NOT NULL DEFAULT 0,
    version         INTEGER NOT NULL DEFAULT 0,
    base_version    INTEGER NOT NULL DEFAULT 0,
    created_at      INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    updated_at      INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles,
    CONSTRAINT ck_user_points_amounts CHECK (min(frozen_balance, lifetime_earned, lifetime_spent, open_holds) >= 0 AND frozen_balance <= balance)
) STRICT, WITHOUT ROWID;

CREATE TABLE point_holds (
    app_code      TEXT    NOT NULL,
    hold_id       TEXT    NOT NULL,
    user_id       TEXT    NOT NULL,
    amount        INTEGER NOT NULL CHECK (amount >= 0),
    status        TEXT    NOT NULL CHECK (status = 'open' OR status = 'settled' OR status = 'released' OR status = 'expired'),
    expires_at_ms INTEGER NOT NULL,
    created_at_ms INTEGER NOT NULL,
    PRIMARY KEY (app_code, hold_id)
) STRICT;
CREATE INDEX ix_point_holds_open ON point_holds (app_code, user_id, expires_at_ms) WHERE status = 'open';

CREATE TABLE model_prices (
    app_code               TEXT    NOT NULL REFERENCES apps,
    model_code             TEXT    NOT NULL CHECK (length(model_code) <= 50),
    position               INTEGER NOT NULL,
    points_per_message     INTEGER NOT NULL,
    input_points_per_mtok  INTEGER NOT NULL,
    output_points_per_mtok INTEGER NOT NULL,
    PRIMARY KEY (app_code, model_code),
    CONSTRAINT ck_model_prices_amounts CHECK (min(points_per_message, input_points_per_mtok, output_points_per_mtok) >= 0)
) STRICT, WITHOUT ROWID;

CREATE TABLE sessions (
    app_code         TEXT    NOT NULL,
    user_id          TEXT    NOT NULL,
    id               TEXT    NOT NULL,
    session_type     TEXT    NOT NULL CHECK (session_type = 'chat' OR session_type = 'automation'),
    job_id           TEXT,
    title            TEXT    CHECK (length(title) <= 255),
    status           TEXT    NOT NULL CHECK (status = 'active' OR status = 'archived' OR status = 'closed'),
    message_count    INTEGER NOT NULL DEFAULT 0,
    total_tokens     INTEGER NOT NULL DEFAULT 0,
    total_cost       INTEGER NOT NULL DEFAULT 0,
    last_activity_at INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    created_at       INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    updated_at       INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    deleted_at       INTEGER,
    state_snapshot   TEXT,
    PRIMARY KEY (app_code, user_id, id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles,
    CONSTRAINT ck_sessions_totals CHECK (min(message_count, total_tokens, total_cost) >= 0)
) STRICT;
CREATE INDEX ix_sessions_activity ON sessions (app_code, user_id, last_activity_at, id) WHERE deleted_at IS NULL;

CREATE TABLE messages (
    app_code        TEXT    NOT NULL,
    user_id         TEXT    NOT NULL,
    session_id      TEXT    NOT NULL,
    seq             INTEGER NOT NULL,
    id              TEXT    NOT NULL UNIQUE,
    role            TEXT    NOT NULL CHECK (role = 'user' OR role = 'assistant' OR role = 'system' OR role = 'tool'),
    model_code      TEXT    CHECK (length(model_code) <= 50),
    tool_name       TEXT    CHECK (length(tool_name) <= 100),
    input_tokens    INTEGER NOT NULL DEFAULT 0,
    output_tokens   INTEGER NOT NULL DEFAULT 0,
    cost            INTEGER NOT NULL DEFAULT 0,
    latency_ms      INTEGER CHECK (latency_ms >= 0),
    visibility_mask INTEGER NOT NULL DEFAULT 0,
    points_charged  INTEGER NOT NULL DEFAULT 0,
    points_refunded INTEGER NOT NULL DEFAULT 0,
    created_at      INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    updated_at      INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    deleted_at      INTEGER,
    session_title   TEXT    CHECK (length(session_title) <= 255),
    metadata        TEXT    NOT NULL DEFAULT '{}' CHECK (json_type(metadata) = 'object'),
    content         TEXT    NOT NULL,
    PRIMARY KEY (app_code, user_id, session_id, seq),
    CONSTRAINT ux_messages_charge UNIQUE (app_code, user_id, session_id, seq, id),
    FOREIGN KEY (app_code, user_id, session_id) REFERENCES sessions ON DELETE CASCADE,
    CONSTRAINT ck_messages_amounts CHECK (
        min(input_tokens, output_tokens, cost, points_refunded) >= 0 AND seq > 0 AND points_refunded <= points_charged)
) STRICT;

-- A check passes when it is NULL, as it is when a key of metadata is absent. Hence each IS TRUE.
CREATE TABLE points_ledger (
    app_code      TEXT    NOT NULL,
    user_id       TEXT    NOT NULL,
    version       INTEGER NOT NULL,
    id            TEXT    NOT NULL UNIQUE,
    direction     INTEGER NOT NULL,
    amount        INTEGER NOT NULL,
    balance_after INTEGER NOT NULL,
    change_type   TEXT    NOT NULL,
    biz_type      TEXT    NOT NULL CONSTRAINT ck_points_ledger_biz_type CHECK (biz_type = 'chat'),
    biz_id        TEXT,
    event_space   TEXT    NOT NULL,
    event_id      TEXT    NOT NULL CHECK (length(event_id) <= 64),
    operator_id   TEXT,
    occurred_at   INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    created_at    INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    metadata      TEXT    NOT NULL,

    -- These serve the foreign keys. A charge's message vouches for its session and user, so a charge
    -- costs one lookup, and only an entry without one needs the other two.
    charge_message_id  TEXT    GENERATED ALWAYS AS (metadata ->> '$.charge.message_id') VIRTUAL,
    charge_message_seq INTEGER GENERATED ALWAYS AS (metadata ->> '$.charge.message_seq') VIRTUAL,
    uncharged_user_id  TEXT    GENERATED ALWAYS AS (CASE WHEN json_type(metadata, '$.charge') IS NULL THEN user_id END) VIRTUAL,

    PRIMARY KEY (app_code, user_id, version),
    CONSTRAINT ux_points_ledger_event UNIQUE (event_id, event_space, user_id, app_code),
    CONSTRAINT fk_points_ledger_charge FOREIGN KEY (app_code, user_id, biz_id, charge_message_seq, charge_message_id)
        REFERENCES messages (app_code, user_id, session_id, seq, id),
    CONSTRAINT fk_points_ledger_biz_session FOREIGN KEY (app_code, uncharged_user_id, biz_id) REFERENCES sessions,
    CONSTRAINT fk_points_ledger_user FOREIGN KEY (app_code, uncharged_user_id) REFERENCES user_points,
    CONSTRAINT ck_points_ledger_amounts CHECK (amount > 0 AND balance_after >= 0),
    CONSTRAINT ck_points_ledger_change_type CHECK ((metadata ->> '$.reason_code' = CASE change_type || ' ' || direction
        WHEN 'register 1' THEN 'REGISTER_WELCOME' WHEN 'consume -1' THEN 'CHAT_CONSUME' WHEN 'grant 1' THEN 'CHAT_GRANT'
        WHEN 'adjust 1' THEN 'CHAT_ADJUST' WHEN 'adjust -1' THEN 'CHAT_ADJUST' END) IS TRUE),
    CONSTRAINT ck_points_ledger_metadata_common CHECK ((
        metadata -> '$.schema_version' = '1'
        AND json_type(metadata, '$.run_id') = 'text' AND metadata ->> '$.run_id' <> ''
        AND metadata ->> '$.operator_type' IN ('user', 'system', 'admin')
        AND coalesce(json_type(metadata, '$.ext'), 'object') = 'object') IS TRUE),
    CONSTRAINT ck_points_ledger_metadata_charge CHECK (CASE WHEN json_type(metadata, '$.charge') IS NOT NULL
        THEN change_type <> 'register' AND biz_id IS NOT NULL
            AND json_type(metadata, '$.charge.message_id') = 'text' AND json_type(metadata, '$.charge.message_seq') = 'integer'
            AND json_type(metadata, '$.charge.model_code') = 'text' AND json_type(metadata, '$.charge.cost') = 'text'
            AND metadata -> '$.charge.input_tokens' GLOB '[0-9]*' AND metadata -> '$.charge.output_tokens' GLOB '[0-9]*'
        ELSE change_type <> 'consume' END IS TRUE),
    CONSTRAINT ck_points_ledger_metadata_adjust CHECK ((change_type <> 'adjust' OR metadata ->> '$.ext.ticket_id' <> '') IS TRUE)
) STRICT;

-- Keyed by time, which is how the report reads it.
CREATE TABLE user_cost_ledger (
    app_code       TEXT    NOT NULL,
    occurred_at_ms INTEGER NOT NULL,
    message_id     TEXT    NOT NULL,
    user_id        TEXT    NOT NULL,
    event_id       TEXT    NOT NULL,
    provider       TEXT    NOT NULL,
    model_code     TEXT    NOT NULL,
    input_tokens   INTEGER NOT NULL,
    output_tokens  INTEGER NOT NULL,
    raw_cost       INTEGER NOT NULL,
    billable_cost  INTEGER NOT NULL,
    points         INTEGER NOT NULL,
    created_at_ms  INTEGER NOT NULL,
    PRIMARY KEY (app_code, occurred_at_ms, message_id),
    CONSTRAINT ck_user_cost_ledger_amounts CHECK (min(points, input_tokens, output_tokens) >= 0 AND billable_cost BETWEEN 0 AND raw_cost)
) STRICT, WITHOUT ROWID;

-- A row is here only while a deleted user's text is being erased.
CREATE TABLE user_erasures (
    app_code   TEXT    NOT NULL,
    user_id    TEXT    NOT NULL,
    session_id TEXT    NOT NULL,
    seq        INTEGER NOT NULL,
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles
) STRICT, WITHOUT ROWID;

CREATE TRIGGER points_ledger_no_update BEFORE UPDATE ON points_ledger BEGIN SELECT RAISE(ABORT, 'points_ledger is append-only'); END;
CREATE TRIGGER points_ledger_no_delete BEFORE DELETE ON points_ledger BEGIN SELECT RAISE(ABORT, 'points_ledger is append-only'); END;
CREATE TRIGGER user_cost_ledger_no_update BEFORE UPDATE ON user_cost_ledger BEGIN SELECT RAISE(ABORT, 'user_cost_ledger is append-only'); END;
CREATE TRIGGER user_cost_ledger_no_delete BEFORE DELETE ON user_cost_ledger BEGIN SELECT RAISE(ABORT, 'user_cost_ledger is append-only'); END;
