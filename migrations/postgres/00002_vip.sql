-- +goose Up

-- Tables that gain a row with every purchase or rebate have no foreign key to profiles: the command
-- holds that row's lock, profiles are never deleted, and the check would cost a lookup a row.

CREATE TABLE vip_program_configs (
    app_code                   text COLLATE "C" PRIMARY KEY REFERENCES apps,
    program_type               text    NOT NULL CHECK (program_type IN ('legacy_timed', 'tiered_privilege_v1')),
    level_count                integer NOT NULL CHECK (level_count BETWEEN 1 AND 100),
    same_level_expiry_policy   text    NOT NULL CHECK (same_level_expiry_policy = 'extend'),
    upgrade_expiry_policy      text    NOT NULL CHECK (upgrade_expiry_policy IN ('keep_remaining', 'replace')),
    downgrade_purchase_policy  text    NOT NULL CHECK (downgrade_purchase_policy = 'reject'),
    benefit_inheritance_policy text    NOT NULL CHECK (benefit_inheritance_policy = 'target_only'),
    grant_mode                 text    NOT NULL CHECK (grant_mode IN ('direct_membership', 'trial_card')),
    trial_card_enabled         boolean NOT NULL,
    status                     text    NOT NULL CHECK (status IN ('active', 'disabled')),
    config_version             bigint  NOT NULL
);

CREATE TABLE vip_levels (
    app_code               text COLLATE "C" NOT NULL REFERENCES vip_program_configs,
    level                  integer NOT NULL CHECK (level BETWEEN 1 AND 100),
    name                   text    NOT NULL,
    status                 text    NOT NULL CHECK (status IN ('active', 'disabled')),
    price_coin             bigint  NOT NULL CHECK (price_coin >= 0),
    duration_ms            bigint  NOT NULL CHECK (duration_ms > 0),
    resource_group_id      bigint  NOT NULL,
    trial_card_resource_id bigint  NOT NULL,
    sort_order             integer NOT NULL,
    PRIMARY KEY (app_code, level),
    CONSTRAINT ck_vip_levels_active_price CHECK (status <> 'active' OR price_coin > 0)
);

CREATE TABLE vip_level_benefits (
    app_code      text COLLATE "C" NOT NULL,
    level         integer NOT NULL,
    benefit_code  text COLLATE "C" NOT NULL,
    position      integer NOT NULL,
    trial_enabled boolean NOT NULL,
    resource_id   bigint  NOT NULL,
    unlock_level  integer NOT NULL,
    metadata_json jsonb   NOT NULL,
    PRIMARY KEY (app_code, level, benefit_code),
    FOREIGN KEY (app_code, level) REFERENCES vip_levels
);

CREATE TABLE user_vip_memberships (
    started_at_ms  bigint  NOT NULL,
    expires_at_ms  bigint  NOT NULL,
    config_version bigint  NOT NULL,
    version        bigint  NOT NULL,
    base_version   bigint  NOT NULL DEFAULT 0,
    updated_at_ms  bigint  NOT NULL,
    level          integer NOT NULL CHECK (level >= 0),
    app_code       text COLLATE "C" NOT NULL,
    user_id        text COLLATE "C" NOT NULL,
    program_type   text    NOT NULL,
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles
) WITH (fillfactor = 80);

-- level, started_at_ms and expires_at_ms are the membership after the change.
CREATE TABLE user_vip_history (
    version        bigint  NOT NULL,
    started_at_ms  bigint  NOT NULL,
    expires_at_ms  bigint  NOT NULL,
    config_version bigint  NOT NULL,
    forfeited_ms   bigint  NOT NULL,
    created_at_ms  bigint  NOT NULL,
    level          integer NOT NULL,
    order_id       uuid,
    app_code       text COLLATE "C" NOT NULL,
    user_id        text COLLATE "C" NOT NULL,
    program_type   text    NOT NULL,
    cause          text    NOT NULL,
    operator_id    text    NOT NULL,
    reason         text    NOT NULL,
    before_json    jsonb,
    PRIMARY KEY (app_code, user_id, version)
);

CREATE TABLE vip_orders (
    price_coin         bigint  NOT NULL CHECK (price_coin > 0),
    expires_at_ms      bigint  NOT NULL,
    config_version     bigint  NOT NULL,
    membership_version bigint  NOT NULL,
    created_at_ms      bigint  NOT NULL,
    refunded_at_ms     bigint,
    level              integer NOT NULL,
    order_id           uuid    NOT NULL,
    app_code           text COLLATE "C" NOT NULL,
    user_id            text COLLATE "C" NOT NULL,
    program_type       text    NOT NULL,
    outfit             jsonb   NOT NULL,
    PRIMARY KEY (app_code, user_id, order_id)
);

CREATE TABLE user_vip_settings (
    app_code                     text COLLATE "C" NOT NULL,
    user_id                      text COLLATE "C" NOT NULL,
    room_entry_notice_enabled    boolean NOT NULL DEFAULT true,
    online_global_notice_enabled boolean NOT NULL DEFAULT true,
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles
);

CREATE TABLE vip_managers (
    app_code      text COLLATE "C" NOT NULL,
    user_id       text COLLATE "C" NOT NULL,
    created_at_ms bigint NOT NULL,
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles
);
-- The condition holds for every row. It keeps the planner from taking this index to find one manager.
CREATE INDEX ix_vip_managers_newest ON vip_managers (app_code, created_at_ms, user_id) WHERE user_id <> '';

CREATE TABLE resource_ids (
    id      integer PRIMARY KEY CHECK (id = 1),
    last_id bigint NOT NULL
);

CREATE TABLE resources (
    app_code      text COLLATE "C" NOT NULL REFERENCES apps,
    resource_id   bigint NOT NULL,
    resource_type text COLLATE "C" NOT NULL,
    name          text   NOT NULL,
    asset_url     text   NOT NULL,
    metadata_json jsonb  NOT NULL,
    PRIMARY KEY (app_code, resource_id)
);

CREATE TABLE resource_groups (
    app_code          text COLLATE "C" NOT NULL REFERENCES apps,
    resource_group_id bigint NOT NULL,
    name              text   NOT NULL,
    items             jsonb  NOT NULL,
    PRIMARY KEY (app_code, resource_group_id)
);

CREATE TABLE user_resource_entitlements (
    resource_id     bigint NOT NULL,
    effective_at_ms bigint NOT NULL,
    expires_at_ms   bigint NOT NULL,
    owned_until_ms  bigint NOT NULL,
    member_until_ms bigint NOT NULL,
    updated_at_ms   bigint NOT NULL,
    entitlement_id  uuid   NOT NULL,
    app_code        text COLLATE "C" NOT NULL,
    user_id         text COLLATE "C" NOT NULL,
    resource_type   text COLLATE "C" NOT NULL,
    PRIMARY KEY (app_code, user_id, entitlement_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles,
    FOREIGN KEY (app_code, resource_id) REFERENCES resources,
    CONSTRAINT ck_entitlements_window CHECK (effective_at_ms <= expires_at_ms)
) WITH (fillfactor = 80);
CREATE UNIQUE INDEX ux_entitlements_decoration ON user_resource_entitlements (app_code, user_id, resource_id)
    WHERE resource_type <> 'vip_trial_card';
CREATE INDEX ix_entitlements_card_expiry ON user_resource_entitlements (app_code, user_id, expires_at_ms)
    WHERE resource_type = 'vip_trial_card';

CREATE TABLE user_resource_equipment (
    app_code       text COLLATE "C" NOT NULL,
    user_id        text COLLATE "C" NOT NULL,
    resource_type  text COLLATE "C" NOT NULL,
    entitlement_id uuid,
    PRIMARY KEY (app_code, user_id, resource_type),
    FOREIGN KEY (app_code, user_id, entitlement_id) REFERENCES user_resource_entitlements
);

CREATE TABLE user_vip_trial_cards (
    app_code       text COLLATE "C" NOT NULL,
    user_id        text COLLATE "C" NOT NULL,
    entitlement_id uuid    NOT NULL,
    level          integer NOT NULL CHECK (level > 0),
    source         text    NOT NULL,
    duration_ms    bigint  NOT NULL CHECK (duration_ms > 0),
    program_type   text    NOT NULL,
    config_version bigint  NOT NULL,
    PRIMARY KEY (app_code, user_id, entitlement_id),
    FOREIGN KEY (app_code, user_id, entitlement_id) REFERENCES user_resource_entitlements
);

-- LATERAL with OFFSET 0 fixes the order of these joins, whatever the statistics say.
CREATE VIEW trial_cards WITH (security_invoker = true) AS
    SELECT c.*, e.* FROM user_vip_trial_cards c, LATERAL (
        SELECT resource_id, effective_at_ms, expires_at_ms, updated_at_ms FROM user_resource_entitlements
        WHERE app_code = c.app_code AND user_id = c.user_id AND entitlement_id = c.entitlement_id OFFSET 0) e;

CREATE VIEW equipped_trial_cards WITH (security_invoker = true) AS
    SELECT s.app_code, s.user_id, c.* FROM user_resource_equipment s, LATERAL (
        SELECT entitlement_id, level, source, duration_ms, program_type, config_version,
            resource_id, effective_at_ms, expires_at_ms, updated_at_ms
        FROM trial_cards WHERE app_code = s.app_code AND user_id = s.user_id AND entitlement_id = s.entitlement_id OFFSET 0) c
    WHERE s.resource_type = 'vip_trial_card';

-- day counts UTC days from 1970-01-01.
CREATE TABLE vip_daily_coin_rebate_runs (
    app_code       text COLLATE "C" NOT NULL REFERENCES apps,
    day            bigint NOT NULL,
    config_version bigint NOT NULL,
    amounts        jsonb  NOT NULL,
    last_user_id   text COLLATE "C" NOT NULL,
    created_at_ms  bigint NOT NULL,
    finished_at_ms bigint,
    PRIMARY KEY (app_code, day)
);

CREATE TABLE vip_daily_coin_rebates (
    day           bigint  NOT NULL,
    coin_amount   bigint  NOT NULL CHECK (coin_amount > 0),
    claimed_at_ms bigint,
    level         integer NOT NULL,
    rebate_id     uuid    NOT NULL,
    app_code      text COLLATE "C" NOT NULL,
    user_id       text COLLATE "C" NOT NULL,
    PRIMARY KEY (app_code, user_id, day)
) WITH (fillfactor = 90);

CALL perkwallet_append_only('user_vip_history');
CALL perkwallet_protect('vip_program_configs', 'vip_levels', 'vip_level_benefits', 'user_vip_memberships', 'user_vip_history',
    'vip_orders', 'user_vip_settings', 'vip_managers', 'resource_ids', 'resources', 'resource_groups',
    'user_resource_entitlements', 'user_resource_equipment', 'user_vip_trial_cards', 'trial_cards', 'equipped_trial_cards',
    'vip_daily_coin_rebate_runs', 'vip_daily_coin_rebates');
