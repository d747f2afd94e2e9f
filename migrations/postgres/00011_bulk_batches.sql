-- +goose Up

CREATE TABLE bulk_batches (
    app_code      text COLLATE "C" NOT NULL,
    folded_id     text COLLATE "C" NOT NULL,
    variant       bigint NOT NULL,
    batch_id      text COLLATE "C" NOT NULL,
    kind          text   NOT NULL,
    operator_id   text   NOT NULL,
    created_at_ms bigint NOT NULL,
    PRIMARY KEY (app_code, folded_id, variant)
);

-- The audit log has a record of every earlier run, written before its first row.
INSERT INTO bulk_batches (app_code, folded_id, variant, batch_id, kind, operator_id, created_at_ms)
SELECT app_code, lower(target COLLATE "C"), row_number() OVER (PARTITION BY app_code, lower(target COLLATE "C") ORDER BY id) - 1,
       target, substr(action, 6), operator_id, created_at_ms
FROM (
    SELECT app_code, id, target, action, operator_id, created_at_ms,
           row_number() OVER (PARTITION BY app_code, target ORDER BY id) AS run_number
    FROM audit_log WHERE action IN ('bulk.members', 'bulk.grants')
) AS runs
WHERE run_number = 1;

CREATE INDEX ix_bulk_batches_created ON bulk_batches (app_code, created_at_ms, batch_id) WHERE batch_id <> '';

-- Added last, so that apps is not locked during the scan of audit_log.
ALTER TABLE bulk_batches ADD FOREIGN KEY (app_code) REFERENCES apps;

CALL perkwallet_protect('bulk_batches');
