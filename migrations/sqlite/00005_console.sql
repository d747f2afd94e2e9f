-- +goose Up

-- Partial, so that only a movement that names a payment pays for it.
CREATE INDEX ix_coin_entries_payment ON coin_entries (app_code, external_ref, created_at_ms) WHERE external_ref <> '';

-- These two are derived. Deleting an app's rows from both has them added up again from the events that are kept.
CREATE TABLE daily_total_cursors (
    app_code       TEXT PRIMARY KEY REFERENCES apps,
    version        INTEGER NOT NULL,
    base_version   INTEGER NOT NULL,
    event_seq      INTEGER NOT NULL,
    costs_until_ms INTEGER NOT NULL,
    members        TEXT    NOT NULL,
    taken_at_ms    INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE daily_totals (
    app_code TEXT    NOT NULL,
    day      INTEGER NOT NULL,
    metric   TEXT    NOT NULL,
    value    INTEGER NOT NULL CHECK (value >= 0),
    PRIMARY KEY (app_code, day, metric)
) STRICT, WITHOUT ROWID;
