-- Times are RFC 3339 in UTC with microseconds, so they sort as text.
-- Sentences are JSON (an English template and its values), so they can be read in any language.

CREATE TABLE downloads (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    state         TEXT NOT NULL,
    revision      INTEGER NOT NULL DEFAULT 0,
    infohash_v1   TEXT,
    infohash_v2   TEXT,
    name          TEXT,
    source_name   TEXT,
    size          INTEGER,
    tracker       TEXT,
    author        TEXT NOT NULL,
    error_code    TEXT,
    error         TEXT,
    created_at    TEXT NOT NULL,
    updated_at    TEXT NOT NULL,
    retried_at    TEXT,
    excused_at    TEXT,
    ended_at      TEXT,
    waiting       TEXT,
    stuck_bytes   INTEGER NOT NULL DEFAULT 0,
    client        TEXT,
    folder        TEXT,
    add_pending   INTEGER NOT NULL DEFAULT 0,
    added_on      TEXT,
    owned         INTEGER NOT NULL DEFAULT 0,
    released      INTEGER NOT NULL DEFAULT 0,
    command       TEXT,
    allow_unsafe  INTEGER NOT NULL DEFAULT 0,
    superseded_by INTEGER REFERENCES downloads (id),
    context       TEXT NOT NULL DEFAULT '',
    CHECK (infohash_v1 IS NOT NULL OR infohash_v2 IS NOT NULL)
);
CREATE UNIQUE INDEX one_active_per_v1 ON downloads (infohash_v1)
    WHERE state IN ('catched', 'downloading', 'stuck', 'completed', 'review', 'linking');
CREATE UNIQUE INDEX one_active_per_v2 ON downloads (infohash_v2)
    WHERE state IN ('catched', 'downloading', 'stuck', 'completed', 'review', 'linking');
CREATE INDEX downloads_by_v1 ON downloads (infohash_v1);
CREATE INDEX downloads_by_v2 ON downloads (infohash_v2) WHERE infohash_v2 IS NOT NULL;
CREATE INDEX downloads_by_state ON downloads (state, id);
CREATE INDEX downloads_by_code ON downloads (error_code) WHERE error_code IS NOT NULL;
CREATE INDEX downloads_foreign_waiting ON downloads (state)
    WHERE NOT owned AND NOT released AND superseded_by IS NULL;
CREATE INDEX downloads_with_command ON downloads (id) WHERE command IS NOT NULL;

-- Counting a state's rows would read them all.
CREATE TABLE state_counts (state TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
CREATE TRIGGER count_new AFTER INSERT ON downloads BEGIN
    INSERT INTO state_counts VALUES (new.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER count_moved AFTER UPDATE OF state ON downloads BEGIN
    UPDATE state_counts SET count = count - 1 WHERE state = old.state;
    INSERT INTO state_counts VALUES (new.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;

-- Apart from `downloads`, because these hold passkeys and can be large.
CREATE TABLE sources (
    download_id INTEGER PRIMARY KEY REFERENCES downloads (id),
    magnet      TEXT,
    torrent     BLOB
);

-- Case-folded in Python: SQLite folds ASCII only.
CREATE TABLE search (download_id INTEGER PRIMARY KEY REFERENCES downloads (id), text TEXT NOT NULL);

CREATE TABLE events (
    id          INTEGER PRIMARY KEY,
    download_id INTEGER NOT NULL REFERENCES downloads (id),
    at          TEXT NOT NULL,
    from_state  TEXT,
    to_state    TEXT NOT NULL,
    actor       TEXT NOT NULL,
    code        TEXT,
    message     TEXT NOT NULL
);
CREATE INDEX events_by_download ON events (download_id);

CREATE TABLE plans (
    download_id INTEGER PRIMARY KEY REFERENCES downloads (id),
    approved    INTEGER NOT NULL,
    stale       INTEGER NOT NULL,
    review      INTEGER NOT NULL,
    record      TEXT NOT NULL
);

CREATE TABLE lessons (key TEXT PRIMARY KEY, lesson TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE roots (path TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE links (
    download_id INTEGER NOT NULL REFERENCES downloads (id),
    root        TEXT NOT NULL,
    target      TEXT NOT NULL,
    path        TEXT NOT NULL,
    source      TEXT NOT NULL,
    size        INTEGER NOT NULL,
    inode       TEXT NOT NULL,  -- Unsigned 64 bits, which INTEGER cannot hold.
    mtime_ns    INTEGER NOT NULL,
    is_copy     INTEGER NOT NULL,
    status      TEXT NOT NULL,
    PRIMARY KEY (download_id, path)
);
CREATE INDEX links_by_target ON links (root, target);
CREATE INDEX links_to_remove ON links (download_id) WHERE status IN ('undo', 'purge');

-- The library folders that we made, and so may remove once they are empty.
CREATE TABLE folders (root TEXT, path TEXT, PRIMARY KEY (root, path)) WITHOUT ROWID;

CREATE TABLE notices (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    kind        TEXT NOT NULL,
    subject     TEXT NOT NULL,
    message     TEXT NOT NULL,
    created_at  TEXT NOT NULL,
    download_id INTEGER REFERENCES downloads (id),
    revision    INTEGER NOT NULL DEFAULT 0,
    code        TEXT,
    author      TEXT,
    held_until  TEXT,
    routed_at   TEXT
);
CREATE INDEX notices_to_route ON notices (id) WHERE routed_at IS NULL;
CREATE INDEX notices_by_download ON notices (download_id);

-- A row is removed once it has been delivered.
CREATE TABLE deliveries (
    address   TEXT NOT NULL,
    notice_id INTEGER NOT NULL REFERENCES notices (id),
    PRIMARY KEY (address, notice_id)
) WITHOUT ROWID;

-- Parts whose `offline` notice has gone out.
CREATE TABLE outages (part TEXT PRIMARY KEY) WITHOUT ROWID;

-- Folders that a media server has yet to be told about.
CREATE TABLE refreshes (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    server      TEXT NOT NULL,
    folder      TEXT NOT NULL,
    download_id INTEGER NOT NULL REFERENCES downloads (id),
    failed      INTEGER NOT NULL DEFAULT 0
);

-- The web login. A session is stored as the SHA-256 of its cookie.
CREATE TABLE password (id INTEGER PRIMARY KEY CHECK (id = 1), hash TEXT NOT NULL);
CREATE TABLE sessions (digest TEXT PRIMARY KEY, expires_at TEXT NOT NULL) WITHOUT ROWID;

-- Telegram. A card is a download's status message; `revision` is the one that it shows.
CREATE TABLE chats (id INTEGER PRIMARY KEY, language TEXT NOT NULL);
CREATE TABLE cards (
    download_id INTEGER NOT NULL REFERENCES downloads (id),
    chat_id     INTEGER NOT NULL,
    message_id  INTEGER,
    answers     INTEGER,  -- The message that a new card is still owed to.
    is_repeat   INTEGER NOT NULL DEFAULT 0,
    revision    INTEGER,
    PRIMARY KEY (download_id, chat_id)
) WITHOUT ROWID;
-- Every message that is about one download, so that a reply to it can be understood.
CREATE TABLE chat_messages (
    chat_id     INTEGER NOT NULL,
    message_id  INTEGER NOT NULL,
    download_id INTEGER NOT NULL REFERENCES downloads (id),
    PRIMARY KEY (chat_id, message_id, download_id)
) WITHOUT ROWID;
