CREATE TABLE exercise_tests (
    person_id INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    time REAL,
    utc_offset INTEGER NOT NULL,
    test BLOB NOT NULL,
    PRIMARY KEY (person_id, source_id),
    FOREIGN KEY (person_id, source_id) REFERENCES sources (person_id, id) ON DELETE CASCADE
) STRICT;
