CREATE TABLE minutes (
    person_id INTEGER NOT NULL,
    time REAL NOT NULL,
    source_id INTEGER NOT NULL,
    utc_offset INTEGER NOT NULL,
    steps REAL CHECK (steps >= 0),
    heart_rate REAL CHECK (heart_rate > 0),
    speed_mps REAL CHECK (speed_mps >= 0),
    floors REAL CHECK (floors >= 0),
    duration_s REAL CHECK (duration_s > 0 AND duration_s <= 43200),  -- where a row covers a span of its own
    PRIMARY KEY (person_id, time, source_id),
    FOREIGN KEY (person_id, source_id) REFERENCES sources (person_id, id) ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- Single values of the kinds in `drivers.readings.ObservationKind`.
CREATE TABLE observations (
    person_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    time REAL NOT NULL,
    source_id INTEGER NOT NULL,
    utc_offset INTEGER NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (person_id, kind, time, source_id),
    FOREIGN KEY (person_id, source_id) REFERENCES sources (person_id, id) ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE TABLE days (
    person_id INTEGER NOT NULL,
    date TEXT NOT NULL CHECK (date IS date(date)),
    source_id INTEGER NOT NULL,
    steps REAL CHECK (steps >= 0),
    floors REAL CHECK (floors >= 0),
    resting_hr REAL CHECK (resting_hr > 0),
    asleep_minutes REAL CHECK (asleep_minutes >= 0),
    sleep_start REAL,
    sleep_end REAL,
    PRIMARY KEY (person_id, date, source_id),
    FOREIGN KEY (person_id, source_id) REFERENCES sources (person_id, id) ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE TABLE sleep (
    person_id INTEGER NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL CHECK (end > start),
    source_id INTEGER NOT NULL,
    stage TEXT NOT NULL CHECK (stage IN ('awake', 'light', 'deep', 'rem', 'asleep', 'unmeasurable')),
    utc_offset INTEGER NOT NULL,
    PRIMARY KEY (person_id, start, end, source_id, stage),
    FOREIGN KEY (person_id, source_id) REFERENCES sources (person_id, id) ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
