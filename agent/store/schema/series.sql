-- Per-second and per-beat values, packed, at most an hour in a row.
CREATE TABLE series (
    person_id INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('heart_rate', 'rr', 'speed', 'temperature')),
    start REAL NOT NULL,
    utc_offset INTEGER NOT NULL,
    samples BLOB NOT NULL,
    boot_id TEXT,  -- these two are set while `start` is by a clock that was not synchronised
    boot_began REAL,
    FOREIGN KEY (person_id, source_id) REFERENCES sources (person_id, id) ON DELETE CASCADE
) STRICT;
CREATE INDEX series_by_time ON series (person_id, kind, start);
CREATE INDEX series_by_boot ON series (boot_id) WHERE boot_id IS NOT NULL;

-- What each UTC day's heart rate came to. It is only a cache: new data near a day empties its `digest`.
CREATE TABLE heart_days (
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    day INTEGER NOT NULL,
    first REAL NOT NULL,  -- the span of the data that bears on it
    last REAL NOT NULL,
    changes INTEGER NOT NULL DEFAULT 0,
    method INTEGER,
    digest TEXT,
    PRIMARY KEY (person_id, day)
) STRICT;

CREATE TRIGGER series_deleted AFTER DELETE ON series BEGIN
    UPDATE heart_days SET changes = changes + 1, digest = NULL
    WHERE person_id = old.person_id AND day BETWEEN old.start / 86400 - 2 AND old.start / 86400 + 1;
END;
