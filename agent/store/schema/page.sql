-- What the worker prepares for the page. Like a result, but never published.
CREATE TABLE chart_data (
    person_id INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    payload TEXT NOT NULL CHECK (json_valid(payload))
) STRICT;
