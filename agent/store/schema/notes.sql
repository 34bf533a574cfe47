CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    time REAL NOT NULL,
    utc_offset INTEGER NOT NULL,
    text TEXT NOT NULL,
    treatment INTEGER NOT NULL CHECK (treatment IN (0, 1)),
    UNIQUE (person_id, time, text)
) STRICT;
