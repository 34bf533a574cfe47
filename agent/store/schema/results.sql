CREATE TABLE models (
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,  -- of the data that it was fitted on
    data_start REAL NOT NULL,
    data_end REAL NOT NULL,
    inputs TEXT NOT NULL CHECK (json_valid(inputs)),
    details TEXT NOT NULL CHECK (json_valid(details)),
    onnx BLOB NOT NULL,
    checksum INTEGER NOT NULL,  -- CRC-32 of the last three
    PRIMARY KEY (person_id, name)
) STRICT;

CREATE TABLE results (
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    computed_at REAL NOT NULL,
    payload TEXT NOT NULL CHECK (json_valid(payload)),
    PRIMARY KEY (person_id, name)
) STRICT;

-- When personal advice was on show, which cannot be computed again.
CREATE TABLE advice_given (
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    factor TEXT NOT NULL,
    given_at REAL NOT NULL,
    withdrawn_at REAL
) STRICT;
CREATE UNIQUE INDEX advice_standing ON advice_given (person_id, factor) WHERE withdrawn_at IS NULL;
