-- +goose Up

ALTER TABLE sinks ADD COLUMN paused INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sinks ADD COLUMN last_event_rejected INTEGER NOT NULL DEFAULT 0;

ALTER TABLE sink_parked_events ADD COLUMN attempts INTEGER NOT NULL DEFAULT 1;
ALTER TABLE sink_parked_events ADD COLUMN retry_at_ms INTEGER;

-- Existing parked webhook events start the retry schedule. A sink has at most 10,000 rows here.
UPDATE sink_parked_events SET retry_at_ms = parked_at_ms + 5000
WHERE (app_code, sink_id) IN (SELECT s.app_code, s.sink_id FROM sinks s WHERE s.target ->> 'kind' = 'webhook');

CREATE INDEX ix_sink_parked_events_retry ON sink_parked_events (app_code, sink_id, retry_at_ms, seq) WHERE retry_at_ms IS NOT NULL;
