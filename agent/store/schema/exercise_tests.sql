CREATE TABLE exercise_tests (
    person_id INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,  -- of the breaths, so that one test saved in two formats is one row
    time REAL,  -- null if the file gives no date
    utc_offset INTEGER,
    imported_at REAL NOT NULL,
    sex TEXT CHECK (sex IN ('female', 'male')),
    age REAL,
    height_cm REAL,
    weight_kg REAL,
    peak_hr REAL,  -- this and `maximal` derive from the breaths, and spare every forecast reading them
    maximal INTEGER NOT NULL CHECK (maximal IN (0, 1)),
    breaths TEXT NOT NULL CHECK (json_valid(breaths)),  -- a list for each channel
    PRIMARY KEY (person_id, fingerprint),
    FOREIGN KEY (person_id, source_id) REFERENCES sources (person_id, id) ON DELETE CASCADE
) STRICT;

-- Installed by a researcher. None comes with the product.
CREATE TABLE classifiers (
    name TEXT PRIMARY KEY CHECK (name <> '' AND name NOT GLOB '*[^a-z0-9_-]*'),
    card TEXT NOT NULL CHECK (json_valid(card)),
    onnx BLOB NOT NULL
) STRICT;
