-- A device, an app or a single file. A cuff's source has no person: each of its records has its own.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    person_id INTEGER REFERENCES people ON DELETE CASCADE,
    key TEXT NOT NULL,
    rank INTEGER NOT NULL,  -- where sources overlap, the lowest wins
    UNIQUE (person_id, id)
) STRICT;
CREATE UNIQUE INDEX sources_by_key ON sources (key, rank, ifnull(person_id, 0));

-- A file is noted once all of it is stored.
CREATE TABLE files (
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    sha256 TEXT NOT NULL,
    imported_at REAL NOT NULL,
    options TEXT NOT NULL DEFAULT '',  -- how the user said that it is to be read
    PRIMARY KEY (person_id, sha256)
) STRICT, WITHOUT ROWID;
