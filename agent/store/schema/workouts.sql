CREATE TABLE workouts (
    id INTEGER PRIMARY KEY,
    person_id INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL CHECK (end >= start),
    utc_offset INTEGER NOT NULL,
    sport TEXT,
    temperature_c REAL,
    UNIQUE (person_id, start, source_id),
    FOREIGN KEY (person_id, source_id) REFERENCES sources (person_id, id) ON DELETE CASCADE
) STRICT;

CREATE TABLE pauses (
    workout_id INTEGER NOT NULL REFERENCES workouts ON DELETE CASCADE,
    time REAL NOT NULL,
    rest_s REAL NOT NULL CHECK (rest_s > 0),
    hr_stop REAL,
    hr_restart REAL,
    active_s REAL NOT NULL,
    PRIMARY KEY (workout_id, time)
) STRICT, WITHOUT ROWID;
