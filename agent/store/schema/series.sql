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
