-- A run that was made before its day, on a wrong clock, is invalidated and made again on that day.
ALTER TABLE vip_daily_coin_rebate_runs ADD COLUMN invalidated INTEGER NOT NULL DEFAULT 0;

-- A readiness probe inserts a row and deletes it in one transaction, so the table is always empty.
CREATE TABLE readiness_probes (probe_id INTEGER PRIMARY KEY) STRICT;
