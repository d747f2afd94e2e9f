-- +goose Up

-- A busy sink's row changes every second, so the page keeps room for its versions.
CREATE TABLE sinks (
    app_code         text COLLATE "C" NOT NULL REFERENCES apps,
    sink_id          uuid    NOT NULL,
    target           jsonb   NOT NULL,
    secret           text    NOT NULL,
    created_at_ms    bigint  NOT NULL,
    cursor_seq       bigint  NOT NULL,
    failures         integer NOT NULL,
    retry_at_ms      bigint  NOT NULL,
    last_error       text    NOT NULL,
    last_error_at_ms bigint,
    dropped          bigint  NOT NULL,
    lease_id         uuid    NOT NULL,
    leased_until_ms  bigint  NOT NULL,
    PRIMARY KEY (app_code, sink_id)
) WITH (fillfactor = 50);

CREATE TABLE sink_parked_events (
    app_code       text COLLATE "C" NOT NULL,
    sink_id        uuid    NOT NULL,
    seq            bigint  NOT NULL,
    event_id       uuid    NOT NULL,
    type           text    NOT NULL,
    user_id        text COLLATE "C" NOT NULL,
    occurred_at_ms bigint  NOT NULL,
    data           text    NOT NULL,
    error          text    NOT NULL,
    parked_at_ms   bigint  NOT NULL,
    queued         boolean NOT NULL,
    PRIMARY KEY (app_code, sink_id, seq),
    FOREIGN KEY (app_code, sink_id) REFERENCES sinks ON DELETE CASCADE
);
CREATE INDEX ix_sink_parked_events_queued ON sink_parked_events (app_code, sink_id, seq) WHERE queued;

-- seq is the event's. There is no foreign key, whose check would lock every member's profile each day.
CREATE TABLE system_messages (
    seq           bigint NOT NULL,
    created_at_ms bigint NOT NULL,
    message_id    uuid   NOT NULL,
    rebate_id     uuid   NOT NULL,
    app_code      text COLLATE "C" NOT NULL,
    user_id       text COLLATE "C" NOT NULL,
    kind          text   NOT NULL,
    PRIMARY KEY (app_code, user_id, seq)
);

CREATE TABLE system_message_cursors (
    app_code   text COLLATE "C" PRIMARY KEY REFERENCES apps,
    cursor_seq bigint NOT NULL
) WITH (fillfactor = 50);

CREATE TABLE user_online_notices (
    app_code   text COLLATE "C" NOT NULL,
    user_id    text COLLATE "C" NOT NULL,
    sent_at_ms jsonb NOT NULL,
    PRIMARY KEY (app_code, user_id),
    FOREIGN KEY (app_code, user_id) REFERENCES profiles
);

-- space is here only to complete the receipt's key, so that pruning the receipt removes the row.
CREATE TABLE room_entrants (
    app_code   text COLLATE "C" NOT NULL,
    user_id    text COLLATE "C" NOT NULL,
    command_id text COLLATE "C" NOT NULL,
    space      text COLLATE "C" NOT NULL DEFAULT 'backend',
    username   varchar(30) NOT NULL,
    avatar_url text,
    PRIMARY KEY (app_code, user_id, command_id),
    FOREIGN KEY (app_code, space, user_id, command_id) REFERENCES command_receipts (app_code, space, owner_id, command_id) ON DELETE CASCADE
);

CALL perkwallet_protect('sinks', 'sink_parked_events', 'system_messages', 'system_message_cursors', 'user_online_notices', 'room_entrants');
