-- +goose Up

-- Partial, so that only a movement that names a payment pays for it.
CREATE INDEX ix_coin_entries_payment ON coin_entries (app_code, external_ref, created_at_ms) WHERE external_ref <> '';

-- These two are derived. Deleting an app's rows from both has them added up again from the events that are kept.
CREATE TABLE daily_total_cursors (
    app_code       text COLLATE "C" PRIMARY KEY REFERENCES apps,
    version        bigint NOT NULL,
    base_version   bigint NOT NULL,
    event_seq      bigint NOT NULL,
    costs_until_ms bigint NOT NULL,
    members        jsonb  NOT NULL,
    taken_at_ms    bigint NOT NULL
) WITH (fillfactor = 50);

CREATE TABLE daily_totals (
    app_code text COLLATE "C" NOT NULL,
    day      bigint NOT NULL,
    metric   text COLLATE "C" NOT NULL,
    value    bigint NOT NULL CHECK (value >= 0),
    PRIMARY KEY (app_code, day, metric)
) WITH (fillfactor = 80);

CALL perkwallet_protect('daily_total_cursors', 'daily_totals');
