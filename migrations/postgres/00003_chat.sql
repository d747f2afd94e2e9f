-- +goose Up

-- The operators' search. The index is partial so that no lookup by id can be planned on it.
ALTER TABLE profiles ADD COLUMN username_key text COLLATE "C" GENERATED ALWAYS AS (lower(username COLLATE "C")) STORED;
CREATE INDEX ix_profiles_username ON profiles (app_code, username_key, id) WHERE deleted_at IS NULL;

CREATE TABLE user_points (
    balance         bigint  NOT NULL DEFAULT 0,
    frozen_balance  bigint  NOT NULL DEFAULT 0,
    lifetime_earned bigint  NOT NULL DEFAULT 0,
    lifetime_spent  bigint  NOT NULL DEFAULT 0,
    version         bigint  NOT NULL DEFAULT 0,
    base_version    bigint  NOT NULL DEFAULT 0,
    created_at      timestamptz NOT NULL DEFAULT now(),
    updated_at      timestamptz NOT NULL DEFAULT now(),
    open_holds      integer NOT NULL DEFAULT 0,
    app_code        text COLLATE "C" NOT NULL,
    user_id         text COLLATE "C" NOT NULL,
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles,
    CONSTRAINT ck_user_points_amounts CHECK (least(frozen_balance, lifetime_earned, lifetime_spent, open_holds) >= 0 AND frozen_balance <= balance)
) WITH (fillfactor = 80);

CREATE TABLE point_holds (
    amount        bigint NOT NULL CHECK (amount >= 0),
    expires_at_ms bigint NOT NULL,
    created_at_ms bigint NOT NULL,
    hold_id       uuid   NOT NULL,
    app_code      text COLLATE "C" NOT NULL,
    user_id       text COLLATE "C" NOT NULL,
    status        text   NOT NULL CHECK (status = ANY ('{open,settled,released,expired}')),
    PRIMARY KEY (app_code, hold_id)
);
CREATE INDEX ix_point_holds_open ON point_holds (app_code, user_id, expires_at_ms) WHERE status = 'open';

CREATE TABLE model_prices (
    app_code               text COLLATE "C" NOT NULL REFERENCES apps,
    model_code             varchar(50) COLLATE "C" NOT NULL,
    position               integer NOT NULL,
    points_per_message     bigint  NOT NULL,
    input_points_per_mtok  bigint  NOT NULL,
    output_points_per_mtok bigint  NOT NULL,
    PRIMARY KEY (app_code, model_code),
    CONSTRAINT ck_model_prices_amounts CHECK (least(points_per_message, input_points_per_mtok, output_points_per_mtok) >= 0)
);

CREATE TABLE sessions (
    message_count    bigint      NOT NULL DEFAULT 0,
    total_tokens     bigint      NOT NULL DEFAULT 0,
    last_activity_at timestamptz NOT NULL DEFAULT now(),
    created_at       timestamptz NOT NULL DEFAULT now(),
    updated_at       timestamptz NOT NULL DEFAULT now(),
    deleted_at       timestamptz,
    id               uuid        NOT NULL,
    job_id           uuid,
    app_code         text COLLATE "C" NOT NULL,
    user_id          text COLLATE "C" NOT NULL,
    session_type     text        NOT NULL CHECK (session_type = ANY ('{chat,automation}')),
    status           text        NOT NULL CHECK (status = ANY ('{active,archived,closed}')),
    title            varchar(255),
    total_cost       numeric(18, 6) NOT NULL DEFAULT 0,
    state_snapshot   jsonb,
    PRIMARY KEY (app_code, user_id, id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles,
    CONSTRAINT ck_sessions_totals CHECK (least(message_count, total_tokens, total_cost) >= 0)
) WITH (fillfactor = 80);
CREATE INDEX ix_sessions_activity ON sessions (app_code, user_id, last_activity_at, id) WHERE deleted_at IS NULL;

CREATE TABLE messages (
    seq             bigint      NOT NULL,
    visibility_mask bigint      NOT NULL DEFAULT 0,
    points_charged  bigint      NOT NULL DEFAULT 0,
    points_refunded bigint      NOT NULL DEFAULT 0,
    created_at      timestamptz NOT NULL DEFAULT now(),
    updated_at      timestamptz NOT NULL DEFAULT now(),
    deleted_at      timestamptz,
    input_tokens    integer     NOT NULL DEFAULT 0,
    output_tokens   integer     NOT NULL DEFAULT 0,
    latency_ms      integer,
    id              uuid        NOT NULL UNIQUE,
    session_id      uuid        NOT NULL,
    app_code        text COLLATE "C" NOT NULL,
    user_id         text COLLATE "C" NOT NULL,
    role            text        NOT NULL CHECK (role = ANY ('{user,assistant,system,tool}')),
    model_code      varchar(50),
    tool_name       varchar(100),
    cost            numeric(12, 6) NOT NULL DEFAULT 0,
    session_title   varchar(255),
    metadata        jsonb       NOT NULL DEFAULT '{}' CHECK (jsonb_typeof(metadata) = 'object'),
    content         text        NOT NULL,
    PRIMARY KEY (app_code, user_id, session_id, seq),
    CONSTRAINT ux_messages_charge UNIQUE (app_code, user_id, session_id, seq, id),
    FOREIGN KEY (app_code, user_id, session_id) REFERENCES sessions ON DELETE CASCADE,
    CONSTRAINT ck_messages_amounts CHECK (
        least(input_tokens, output_tokens, latency_ms, points_refunded) >= 0 AND seq > 0 AND cost >= 0 AND points_refunded <= points_charged)
);

-- A check passes when it is NULL, as it is when a key of metadata is absent. Hence each IS TRUE.
CREATE TABLE points_ledger (
    version       bigint      NOT NULL,
    amount        bigint      NOT NULL,
    balance_after bigint      NOT NULL,
    occurred_at   timestamptz NOT NULL DEFAULT now(),
    created_at    timestamptz NOT NULL DEFAULT now(),
    id            uuid        NOT NULL UNIQUE,
    biz_id        uuid,
    direction     smallint    NOT NULL,
    app_code      text COLLATE "C" NOT NULL,
    user_id       text COLLATE "C" NOT NULL,
    change_type   text        NOT NULL,
    biz_type      text        NOT NULL CONSTRAINT ck_points_ledger_biz_type CHECK (biz_type = 'chat'),
    event_space   text COLLATE "C" NOT NULL,
    event_id      varchar(64) COLLATE "C" NOT NULL,
    operator_id   text,
    metadata      jsonb       NOT NULL,

    -- These serve the foreign keys. A charge's message vouches for its session and user, so a charge
    -- costs one lookup, and only an entry without one needs the other two.
    charge_message_id  uuid   GENERATED ALWAYS AS ((metadata #>> '{charge,message_id}')::uuid) STORED,
    charge_message_seq bigint GENERATED ALWAYS AS ((metadata #>> '{charge,message_seq}')::bigint) STORED,
    uncharged_user_id  text COLLATE "C" GENERATED ALWAYS AS (CASE WHEN NOT metadata ? 'charge' THEN user_id END) STORED,

    PRIMARY KEY (app_code, user_id, version),
    -- event_id leads, so that no page of the ledger can be planned on this index.
    CONSTRAINT ux_points_ledger_event UNIQUE (event_id, event_space, user_id, app_code),
    CONSTRAINT fk_points_ledger_charge FOREIGN KEY (app_code, user_id, biz_id, charge_message_seq, charge_message_id)
        REFERENCES messages (app_code, user_id, session_id, seq, id),
    CONSTRAINT fk_points_ledger_biz_session FOREIGN KEY (app_code, uncharged_user_id, biz_id) REFERENCES sessions,
    CONSTRAINT fk_points_ledger_user FOREIGN KEY (app_code, uncharged_user_id) REFERENCES user_points,
    CONSTRAINT ck_points_ledger_amounts CHECK (amount > 0 AND balance_after >= 0),
    CONSTRAINT ck_points_ledger_change_type CHECK ((change_type || ' ' || direction || ' ' || (metadata ->> 'reason_code') = ANY (
        '{register 1 REGISTER_WELCOME, consume -1 CHAT_CONSUME, grant 1 CHAT_GRANT, adjust 1 CHAT_ADJUST, adjust -1 CHAT_ADJUST}')) IS TRUE),
    CONSTRAINT ck_points_ledger_metadata_common CHECK ((
        metadata @@ 'strict $.schema_version == 1 && $.run_id > ""'
        AND metadata ->> 'operator_type' = ANY ('{user,system,admin}')
        AND coalesce(jsonb_typeof(metadata -> 'ext'), 'object') = 'object') IS TRUE),
    CONSTRAINT ck_points_ledger_metadata_charge CHECK (CASE WHEN metadata ? 'charge'
        THEN change_type <> 'register' AND biz_id IS NOT NULL AND metadata -> 'charge' @@ 'strict $.message_id > "" && $.message_seq > 0
            && $.model_code >= "" && $.input_tokens >= 0 && $.output_tokens >= 0 && $.cost > ""'
        ELSE change_type <> 'consume' END IS TRUE),
    CONSTRAINT ck_points_ledger_metadata_adjust CHECK ((change_type <> 'adjust' OR metadata #>> '{ext,ticket_id}' <> '') IS TRUE)
);

-- Keyed by time, which is how the report reads it.
CREATE TABLE user_cost_ledger (
    occurred_at_ms bigint  NOT NULL,
    created_at_ms  bigint  NOT NULL,
    points         bigint  NOT NULL,
    input_tokens   integer NOT NULL,
    output_tokens  integer NOT NULL,
    message_id     uuid    NOT NULL,
    app_code       text COLLATE "C" NOT NULL,
    user_id        text COLLATE "C" NOT NULL,
    event_id       text    NOT NULL,
    provider       text COLLATE "C" NOT NULL,
    model_code     text COLLATE "C" NOT NULL,
    raw_cost       numeric(12, 6) NOT NULL,
    billable_cost  numeric(12, 6) NOT NULL,
    PRIMARY KEY (app_code, occurred_at_ms, message_id),
    CONSTRAINT ck_user_cost_ledger_amounts CHECK (least(points, input_tokens, output_tokens) >= 0 AND billable_cost BETWEEN 0 AND raw_cost)
);

-- A row is here only while a deleted user's text is being erased.
CREATE TABLE user_erasures (
    app_code   text COLLATE "C" NOT NULL,
    user_id    text COLLATE "C" NOT NULL,
    session_id uuid   NOT NULL,
    seq        bigint NOT NULL,
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles
);

CALL perkwallet_append_only('points_ledger', 'user_cost_ledger');
CALL perkwallet_protect('user_points', 'point_holds', 'model_prices', 'sessions', 'messages', 'points_ledger', 'user_cost_ledger', 'user_erasures');

-- A reader sees one profile at most, and the other policies go by that one. So a deleted user sees
-- nothing. A setting that an earlier transaction made reads as '', not as NULL.
CREATE POLICY read_own ON profiles FOR SELECT USING (
    app_code = (SELECT current_setting('perkwallet.app_code', true))
    AND id = (SELECT nullif(current_setting('request.jwt.claims', true), '')::jsonb ->> 'sub')
    AND deleted_at IS NULL);
CREATE POLICY read_own ON user_points FOR SELECT USING ((app_code, user_id) = ((SELECT app_code FROM profiles), (SELECT id FROM profiles)));
CREATE POLICY read_own ON points_ledger FOR SELECT USING ((app_code, user_id) = ((SELECT app_code FROM profiles), (SELECT id FROM profiles)));
-- A policy cannot hide a column, so a role that may read state_snapshot sees no row that has one.
CREATE POLICY read_own ON sessions FOR SELECT USING (
    (app_code, user_id) = ((SELECT app_code FROM profiles), (SELECT id FROM profiles)) AND deleted_at IS NULL
    AND (state_snapshot IS NULL OR NOT (SELECT has_column_privilege('sessions'::regclass, 'state_snapshot', 'SELECT'))));
CREATE POLICY read_own ON messages FOR SELECT USING (
    (app_code, user_id) = ((SELECT app_code FROM profiles), (SELECT id FROM profiles)) AND deleted_at IS NULL
    AND visibility_mask & 1 = 1 AND session_id IN (SELECT id FROM sessions));

-- This grants a role the columns that the API shows a user, and no others.
-- +goose StatementBegin
CREATE PROCEDURE perkwallet_grant_reads(reader regrole) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('
        GRANT SELECT (app_code, id, username, avatar_url, bio, settings, created_at, updated_at) ON profiles TO %1$s;
        GRANT SELECT (app_code, user_id, balance, frozen_balance, lifetime_earned, lifetime_spent, version) ON user_points TO %1$s;
        GRANT SELECT (app_code, user_id, version, id, direction, amount, balance_after, change_type, biz_type, biz_id, event_id,
            operator_id, metadata, occurred_at, created_at) ON points_ledger TO %1$s;
        GRANT SELECT (app_code, user_id, id, session_type, title, status, message_count, total_tokens, total_cost,
            last_activity_at, created_at) ON sessions TO %1$s;
        GRANT SELECT (app_code, user_id, session_id, id, seq, role, content, model_code, tool_name, input_tokens, output_tokens,
            cost, latency_ms, visibility_mask, metadata, created_at) ON messages TO %1$s', reader);
END
$$;
-- +goose StatementEnd

REVOKE ALL ON PROCEDURE perkwallet_grant_reads FROM PUBLIC;
