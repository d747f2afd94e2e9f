-- +goose Up

-- SQLite cannot change a column's check, so the column is replaced.
ALTER TABLE vip_program_configs RENAME COLUMN upgrade_expiry_policy TO replaced_policy;
ALTER TABLE vip_program_configs ADD COLUMN upgrade_expiry_policy TEXT NOT NULL DEFAULT 'pause'
    CHECK (upgrade_expiry_policy IN ('keep_remaining', 'replace', 'pause'));
UPDATE vip_program_configs SET upgrade_expiry_policy = replaced_policy;
ALTER TABLE vip_program_configs DROP COLUMN replaced_policy;

-- queued holds the terms that follow the row's own, as of the row's time.
ALTER TABLE user_vip_memberships ADD COLUMN queued TEXT NOT NULL DEFAULT '[]';
ALTER TABLE user_vip_history ADD COLUMN queued TEXT NOT NULL DEFAULT '[]';
ALTER TABLE user_vip_history ADD COLUMN queued_before TEXT NOT NULL DEFAULT '[]';
ALTER TABLE user_vip_history ADD COLUMN command_id TEXT NOT NULL DEFAULT '';

ALTER TABLE user_resource_entitlements ADD COLUMN deferred_ms INTEGER NOT NULL DEFAULT 0;
ALTER TABLE user_resource_entitlements ADD COLUMN queued_periods TEXT NOT NULL DEFAULT '[]';
