-- +goose Up

-- Tables that gain a row with every purchase or rebate have no foreign key to profiles: the command
-- holds that row's lock, profiles are never deleted, and the check would cost a lookup a row.

CREATE TABLE vip_program_configs (
    app_code                   TEXT    PRIMARY KEY REFERENCES apps,
    program_type               TEXT    NOT NULL CHECK (program_type IN ('legacy_timed', 'tiered_privilege_v1')),
    level_count                INTEGER NOT NULL CHECK (level_count BETWEEN 1 AND 100),
    same_level_expiry_policy   TEXT    NOT NULL CHECK (same_level_expiry_policy = 'extend'),
    upgrade_expiry_policy      TEXT    NOT NULL CHECK (upgrade_expiry_policy IN ('keep_remaining', 'replace')),
    downgrade_purchase_policy  TEXT    NOT NULL CHECK (downgrade_purchase_policy = 'reject'),
    benefit_inheritance_policy TEXT    NOT NULL CHECK (benefit_inheritance_policy = 'target_only'),
    grant_mode                 TEXT    NOT NULL CHECK (grant_mode IN ('direct_membership', 'trial_card')),
    trial_card_enabled         INTEGER NOT NULL,
    status                     TEXT    NOT NULL CHECK (status IN ('active', 'disabled')),
    config_version             INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE vip_levels (
    app_code               TEXT    NOT NULL REFERENCES vip_program_configs,
    level                  INTEGER NOT NULL CHECK (level BETWEEN 1 AND 100),
    name                   TEXT    NOT NULL,
    status                 TEXT    NOT NULL CHECK (status IN ('active', 'disabled')),
    price_coin             INTEGER NOT NULL CHECK (price_coin >= 0),
    duration_ms            INTEGER NOT NULL CHECK (duration_ms > 0),
    resource_group_id      INTEGER NOT NULL,
    trial_card_resource_id INTEGER NOT NULL,
    sort_order             INTEGER NOT NULL,
    PRIMARY KEY (app_code, level),
    CONSTRAINT ck_vip_levels_active_price CHECK (status <> 'active' OR price_coin > 0)
) STRICT, WITHOUT ROWID;

CREATE TABLE vip_level_benefits (
    app_code      TEXT    NOT NULL,
    level         INTEGER NOT NULL,
    benefit_code  TEXT    NOT NULL,
    position      INTEGER NOT NULL,
    trial_enabled INTEGER NOT NULL,
    resource_id   INTEGER NOT NULL,
    unlock_level  INTEGER NOT NULL,
    metadata_json TEXT    NOT NULL,
    PRIMARY KEY (app_code, level, benefit_code),
    FOREIGN KEY (app_code, level) REFERENCES vip_levels
) STRICT;

CREATE TABLE user_vip_memberships (
    started_at_ms  INTEGER NOT NULL,
    expires_at_ms  INTEGER NOT NULL,
    config_version INTEGER NOT NULL,
    version        INTEGER NOT NULL,
    base_version   INTEGER NOT NULL DEFAULT 0,
    updated_at_ms  INTEGER NOT NULL,
    level          INTEGER NOT NULL CHECK (level >= 0),
    app_code       TEXT    NOT NULL,
    user_id        TEXT    NOT NULL,
    program_type   TEXT    NOT NULL,
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles
) STRICT, WITHOUT ROWID;

-- level, started_at_ms and expires_at_ms are the membership after the change.
CREATE TABLE user_vip_history (
    version        INTEGER NOT NULL,
    started_at_ms  INTEGER NOT NULL,
    expires_at_ms  INTEGER NOT NULL,
    config_version INTEGER NOT NULL,
    forfeited_ms   INTEGER NOT NULL,
    created_at_ms  INTEGER NOT NULL,
    level          INTEGER NOT NULL,
    order_id       TEXT,
    app_code       TEXT    NOT NULL,
    user_id        TEXT    NOT NULL,
    program_type   TEXT    NOT NULL,
    cause          TEXT    NOT NULL,
    operator_id    TEXT    NOT NULL,
    reason         TEXT    NOT NULL,
    before_json    TEXT,
    PRIMARY KEY (app_code, user_id, version)
) STRICT;

CREATE TABLE vip_orders (
    price_coin         INTEGER NOT NULL CHECK (price_coin > 0),
    expires_at_ms      INTEGER NOT NULL,
    config_version     INTEGER NOT NULL,
    membership_version INTEGER NOT NULL,
    created_at_ms      INTEGER NOT NULL,
    refunded_at_ms     INTEGER,
    level              INTEGER NOT NULL,
    order_id           TEXT    NOT NULL,
    app_code           TEXT    NOT NULL,
    user_id            TEXT    NOT NULL,
    program_type       TEXT    NOT NULL,
    outfit             TEXT    NOT NULL,
    PRIMARY KEY (app_code, user_id, order_id)
) STRICT;

CREATE TABLE user_vip_settings (
    app_code                     TEXT    NOT NULL,
    user_id                      TEXT    NOT NULL,
    room_entry_notice_enabled    INTEGER NOT NULL DEFAULT true,
    online_global_notice_enabled INTEGER NOT NULL DEFAULT true,
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles
) STRICT, WITHOUT ROWID;

CREATE TABLE vip_managers (
    app_code      TEXT    NOT NULL,
    user_id       TEXT    NOT NULL,
    created_at_ms INTEGER NOT NULL,
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles
) STRICT, WITHOUT ROWID;
-- The condition holds for every row. It keeps the planner from taking this index to find one manager.
CREATE INDEX ix_vip_managers_newest ON vip_managers (app_code, created_at_ms, user_id) WHERE user_id <> '';

CREATE TABLE resource_ids (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    last_id INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE resources (
    app_code      TEXT    NOT NULL REFERENCES apps,
    resource_id   INTEGER NOT NULL,
    resource_type TEXT    NOT NULL,
    name          TEXT    NOT NULL,
    asset_url     TEXT    NOT NULL,
    metadata_json TEXT    NOT NULL,
    PRIMARY KEY (app_code, resource_id)
) STRICT;

CREATE TABLE resource_groups (
    app_code          TEXT    NOT NULL REFERENCES apps,
    resource_group_id INTEGER NOT NULL,
    name              TEXT    NOT NULL,
    items             TEXT    NOT NULL,
    PRIMARY KEY (app_code, resource_group_id)
) STRICT;

CREATE TABLE user_resource_entitlements (
    resource_id     INTEGER NOT NULL,
    effective_at_ms INTEGER NOT NULL,
    expires_at_ms   INTEGER NOT NULL,
    owned_until_ms  INTEGER NOT NULL,
    member_until_ms INTEGER NOT NULL,
    updated_at_ms   INTEGER NOT NULL,
    entitlement_id  TEXT    NOT NULL,
    app_code        TEXT    NOT NULL,
    user_id         TEXT    NOT NULL,
    resource_type   TEXT    NOT NULL,
    PRIMARY KEY (app_code, user_id, entitlement_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles,
    FOREIGN KEY (app_code, resource_id) REFERENCES resources,
    CONSTRAINT ck_entitlements_window CHECK (effective_at_ms <= expires_at_ms)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX ux_entitlements_decoration ON user_resource_entitlements (app_code, user_id, resource_id)
    WHERE resource_type <> 'vip_trial_card';
CREATE INDEX ix_entitlements_card_expiry ON user_resource_entitlements (app_code, user_id, expires_at_ms)
    WHERE resource_type = 'vip_trial_card';

CREATE TABLE user_resource_equipment (
    app_code       TEXT    NOT NULL,
    user_id        TEXT    NOT NULL,
    resource_type  TEXT    NOT NULL,
    entitlement_id TEXT,
    PRIMARY KEY (app_code, user_id, resource_type),
    FOREIGN KEY (app_code, user_id, entitlement_id) REFERENCES user_resource_entitlements
) STRICT, WITHOUT ROWID;

CREATE TABLE user_vip_trial_cards (
    app_code       TEXT    NOT NULL,
    user_id        TEXT    NOT NULL,
    entitlement_id TEXT    NOT NULL,
    level          INTEGER NOT NULL CHECK (level > 0),
    source         TEXT    NOT NULL,
    duration_ms    INTEGER NOT NULL CHECK (duration_ms > 0),
    program_type   TEXT    NOT NULL,
    config_version INTEGER NOT NULL,
    PRIMARY KEY (app_code, user_id, entitlement_id),
    FOREIGN KEY (app_code, user_id, entitlement_id) REFERENCES user_resource_entitlements
) STRICT, WITHOUT ROWID;

-- CROSS JOIN fixes the order of these joins.
CREATE VIEW trial_cards AS
    SELECT c.*, e.resource_id, e.effective_at_ms, e.expires_at_ms, e.updated_at_ms
    FROM user_vip_trial_cards c CROSS JOIN user_resource_entitlements e USING (app_code, user_id, entitlement_id);

CREATE VIEW equipped_trial_cards AS
    SELECT s.app_code, s.user_id, c.entitlement_id, c.level, c.source, c.duration_ms, c.program_type, c.config_version,
        c.resource_id, c.effective_at_ms, c.expires_at_ms, c.updated_at_ms
    FROM user_resource_equipment s CROSS JOIN trial_cards c USING (app_code, user_id, entitlement_id)
    WHERE s.resource_type = 'vip_trial_card';

-- day counts UTC days from 1970-01-01.
CREATE TABLE vip_daily_coin_rebate_runs (
    app_code       TEXT    NOT NULL REFERENCES apps,
    day            INTEGER NOT NULL,
    config_version INTEGER NOT NULL,
    amounts        TEXT    NOT NULL,
    last_user_id   TEXT    NOT NULL,
    created_at_ms  INTEGER NOT NULL,
    finished_at_ms INTEGER,
    PRIMARY KEY (app_code, day)
) STRICT, WITHOUT ROWID;

CREATE TABLE vip_daily_coin_rebates (
    day           INTEGER NOT NULL,
    coin_amount   INTEGER NOT NULL CHECK (coin_amount > 0),
    claimed_at_ms INTEGER,
    level         INTEGER NOT NULL,
    rebate_id     TEXT    NOT NULL,
    app_code      TEXT    NOT NULL,
    user_id       TEXT    NOT NULL,
    PRIMARY KEY (app_code, user_id, day)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER user_vip_history_no_update BEFORE UPDATE ON user_vip_history BEGIN SELECT RAISE(ABORT, 'user_vip_history is append-only'); END;
CREATE TRIGGER user_vip_history_no_delete BEFORE DELETE ON user_vip_history BEGIN SELECT RAISE(ABORT, 'user_vip_history is append-only'); END;
