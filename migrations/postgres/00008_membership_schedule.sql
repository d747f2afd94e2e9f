-- +goose Up

ALTER TABLE vip_program_configs DROP CONSTRAINT vip_program_configs_upgrade_expiry_policy_check,
    ADD CONSTRAINT vip_program_configs_upgrade_expiry_policy_check CHECK (upgrade_expiry_policy IN ('keep_remaining', 'replace', 'pause'));

-- queued holds the terms that follow the row's own, as of the row's time.
ALTER TABLE user_vip_memberships ADD COLUMN queued jsonb NOT NULL DEFAULT '[]';
ALTER TABLE user_vip_history
    ADD COLUMN queued        jsonb NOT NULL DEFAULT '[]',
    ADD COLUMN queued_before jsonb NOT NULL DEFAULT '[]',
    ADD COLUMN command_id    text COLLATE "C" NOT NULL DEFAULT '';

ALTER TABLE user_resource_entitlements
    ADD COLUMN deferred_ms    bigint NOT NULL DEFAULT 0,
    ADD COLUMN queued_periods jsonb  NOT NULL DEFAULT '[]';
