-- Each source's own record. Those of one measurement share a `reading`, which is the id of one of them.
CREATE TABLE pressure_records (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,  -- a hash of source, raw stamp, slot and values
    reading TEXT NOT NULL,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    person_id INTEGER REFERENCES people ON DELETE CASCADE,
    raw_stamp TEXT NOT NULL,
    slot INTEGER NOT NULL,
    time REAL,  -- null where it cannot be trusted
    utc_offset INTEGER NOT NULL,
    received_at REAL NOT NULL,
    systolic REAL NOT NULL,
    diastolic REAL NOT NULL CHECK (diastolic > 0 AND diastolic < systolic),
    pulse REAL CHECK (pulse > 0),
    mean REAL,
    irregular INTEGER CHECK (irregular IN (0, 1)),
    movement INTEGER CHECK (movement IN (0, 1)),
    loose_cuff INTEGER CHECK (loose_cuff IN (0, 1)),
    bad_position INTEGER CHECK (bad_position IN (0, 1)),
    raw_status INTEGER,
    state TEXT NOT NULL CHECK (state IN ('awaiting_owner', 'kept', 'announced')),
    alerted INTEGER NOT NULL DEFAULT 0 CHECK (alerted IN (0, 1)),
    deleted INTEGER NOT NULL DEFAULT 0 CHECK (deleted IN (0, 1))
) STRICT;
CREATE INDEX pressure_by_reading ON pressure_records (person_id, reading);
CREATE INDEX pressure_by_values ON pressure_records (person_id, systolic, diastolic);
CREATE INDEX pressure_by_source ON pressure_records (source_id, slot);
CREATE INDEX pressure_by_time ON pressure_records (source_id, time);

-- Of two times for one reading the later is kept, since apps cut the seconds off.
CREATE VIEW readings AS
SELECT reading AS id, person_id, max(time) AS time, max(utc_offset) AS utc_offset,
    systolic, diastolic, max(pulse) AS pulse, max(irregular) AS irregular, max(movement) AS movement,
    max(loose_cuff) AS loose_cuff, max(bad_position) AS bad_position, min(received_at) AS received_at
FROM pressure_records GROUP BY person_id, reading HAVING NOT max(deleted);
