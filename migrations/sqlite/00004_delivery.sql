-- +goose Up

CREATE TABLE sinks (
    app_code         TEXT    NOT NULL REFERENCES apps,
    sink_id          TEXT    NOT NULL,
    target           TEXT    NOT NULL,
    secret           TEXT    NOT NULL,
    created_at_ms    INTEGER NOT NULL,
    cursor_seq       INTEGER NOT NULL,
    failures         INTEGER NOT NULL,
    retry_at_ms      INTEGER NOT NULL,
    last_error       TEXT    NOT NULL,
    last_error_at_ms INTEGER,
    dropped          INTEGER NOT NULL,
    lease_id         TEXT    NOT NULL,
    leased_until_ms  INTEGER NOT NULL,
    PRIMARY KEY (app_code, sink_id)
) STRICT;

CREATE TABLE sink_parked_events (
    app_code       TEXT    NOT NULL,
    sink_id        TEXT    NOT NULL,
    seq            INTEGER NOT NULL,
    event_id       TEXT    NOT NULL,
    type           TEXT    NOT NULL,
    user_id        TEXT    NOT NULL,
    occurred_at_ms INTEGER NOT NULL,
    data           TEXT    NOT NULL,
    error          TEXT    NOT NULL,
    parked_at_ms   INTEGER NOT NULL,
    queued         INTEGER NOT NULL,
    PRIMARY KEY (app_code, sink_id, seq),
    FOREIGN KEY (app_code, sink_id) REFERENCES sinks ON DELETE CASCADE
) STRICT;
CREATE INDEX ix_sink_parked_events_queued ON sink_parked_events (app_code, sink_id, seq) WHERE queued;

-- seq is the event's.
CREATE TABLE system_messages (
    app_code      TEXT    NOT NULL,
    user_id       TEXT    NOT NULL,
    seq           INTEGER NOT NULL,
    created_at_ms INTEGER NOT NULL,
    message_id    TEXT    NOT NULL,
    rebate_id     TEXT    NOT NULL,
    kind          TEXT    NOT NULL,
    PRIMARY KEY (app_code, user_id, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE system_message_cursors (
    app_code   TEXT PRIMARY KEY REFERENCES apps,
    cursor_seq INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE user_online_notices (
    app_code   TEXT NOT NULL,
    user_id    TEXT NOT NULL,
    sent_at_ms TEXT NOT NULL,
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles
) STRICT, WITHOUT ROWID;

-- space is here only to complete the receipt's key, so that pruning the receipt removes the row.
CREATE TABLE room_entrants (
    app_code   TEXT NOT NULL,
    user_id    TEXT NOT NULL,
    command_id TEXT NOT NULL,
    space      TEXT NOT NULL DEFAULT 'backend',
    username   TEXT NOT NULL,
    avatar_url TEXT,
    PRIMARY KEY (app_code, user_id, command_id),
    FOREIGN KEY (app_code, space, user_id, command_id) REFERENCES command_receipts (app_code, space, owner_id, command_id) ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
