-- Messages that the broker has not yet accepted. Without a person they go under `unassigned`.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id INTEGER REFERENCES people ON DELETE CASCADE,
    kind TEXT NOT NULL,
    payload TEXT NOT NULL CHECK (json_valid(payload))
) STRICT;
CREATE INDEX outbox_by_topic ON outbox (person_id, kind);

-- Alerts and notices, kept so that each is given once and can be shown later.
CREATE TABLE notices (
    person_id INTEGER REFERENCES people ON DELETE CASCADE,
    topic TEXT NOT NULL CHECK (topic IN ('alert', 'notice')),
    id TEXT NOT NULL,
    time TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    given_at REAL NOT NULL,
    PRIMARY KEY (topic, id)
) STRICT;

-- Topics that the broker may still retain, so that they can be cleared when their subject goes.
CREATE TABLE retained (topic TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- What is wrong just now, for `status`.
CREATE TABLE problems (part TEXT PRIMARY KEY, text TEXT NOT NULL, since REAL NOT NULL) STRICT, WITHOUT ROWID;
