-- key_hash has no foreign key: it may be the hash of a root key that is only in the environment.
CREATE TABLE console_sessions (
    token_hash    BLOB    PRIMARY KEY,
    key_hash      BLOB    NOT NULL,
    is_root       INTEGER NOT NULL,
    expires_at_ms INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX ix_console_sessions_key ON console_sessions (key_hash, expires_at_ms);
-- Partial, so that only a query that repeats the condition can use it.
CREATE INDEX ix_console_sessions_expiry ON console_sessions (expires_at_ms) WHERE expires_at_ms > 0;

-- Costs that arrived too late for daily_total_cursors.costs_until_ms, until the job daily-totals has added them.
CREATE TABLE late_costs (
    app_code       TEXT    NOT NULL,
    occurred_at_ms INTEGER NOT NULL,
    message_id     TEXT    NOT NULL,
    millionths     INTEGER NOT NULL,
    remainder      INTEGER NOT NULL,
    PRIMARY KEY (app_code, occurred_at_ms, message_id)
) STRICT, WITHOUT ROWID;

-- The stored totals lack the late costs, so the job adds them up again from the cost ledger.
UPDATE daily_total_cursors SET costs_until_ms = 0, base_version = version, version = version + 1;
DELETE FROM daily_totals WHERE metric = 'model_cost';
