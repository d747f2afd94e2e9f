-- +goose Up

CREATE TABLE bulk_batches (
    app_code      TEXT    NOT NULL REFERENCES apps,
    folded_id     TEXT    NOT NULL,
    variant       INTEGER NOT NULL,
    batch_id      TEXT    NOT NULL,
    kind          TEXT    NOT NULL,
    operator_id   TEXT    NOT NULL,
    created_at_ms INTEGER NOT NULL,
    PRIMARY KEY (app_code, folded_id, variant)
) STRICT, WITHOUT ROWID;

-- The audit log has a record of every earlier run, written before its first row.
INSERT INTO bulk_batches (app_code, folded_id, variant, batch_id, kind, operator_id, created_at_ms)
SELECT app_code, lower(target), row_number() OVER (PARTITION BY app_code, lower(target) ORDER BY id) - 1,
       target, substr(action, 6), operator_id, created_at_ms
FROM (
    SELECT app_code, id, target, action, operator_id, created_at_ms,
           row_number() OVER (PARTITION BY app_code, target ORDER BY id) AS run_number
    FROM audit_log WHERE action IN ('bulk.members', 'bulk.grants')
) AS runs
WHERE run_number = 1;

CREATE INDEX ix_bulk_batches_created ON bulk_batches (app_code, created_at_ms, batch_id) WHERE batch_id <> '';
