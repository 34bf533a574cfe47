-- Garmins that have been plugged in. Nothing is copied from one until it has an owner.
CREATE TABLE watches (
    serial TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    person_id INTEGER REFERENCES people ON DELETE CASCADE
) STRICT;
