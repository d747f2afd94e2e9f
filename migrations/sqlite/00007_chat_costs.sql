-- +goose Up

-- SQLite cannot alter a CHECK constraint. Its manual allows a change that every stored row satisfies to be
-- made in sqlite_schema, which rewrites no table. The statements below raise the schema version, so that
-- other connections read the new definitions.
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = replace(sql, 'length(model_code) <= 50', 'length(model_code) <= 255')
    WHERE type = 'table' AND name IN ('model_prices', 'messages');
UPDATE sqlite_schema SET sql = replace(sql, 'length(event_id) <= 64', 'length(event_id) <= 255')
    WHERE type = 'table' AND name = 'points_ledger';
PRAGMA writable_schema = RESET;

ALTER TABLE point_holds ADD COLUMN model_code TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN content_parts TEXT;

-- A cost to nine places is its rounded column, in millionths, plus its remainder, in billionths.
ALTER TABLE user_cost_ledger ADD COLUMN raw_cost_remainder INTEGER NOT NULL DEFAULT 0;
ALTER TABLE user_cost_ledger ADD COLUMN billable_cost_remainder INTEGER NOT NULL DEFAULT 0;
