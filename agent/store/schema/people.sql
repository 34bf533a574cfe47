-- Times are Unix seconds, with the local offset in seconds beside them.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so late results cannot reach a newcomer
    slug TEXT NOT NULL UNIQUE CHECK (slug NOT GLOB '*[^a-z0-9_-]*' AND slug NOT IN ('', 'unassigned')),
    name TEXT NOT NULL,
    timezone TEXT NOT NULL,
    born TEXT CHECK (born IS date(born)),
    sex TEXT CHECK (sex IN ('female', 'male')),
    height_cm REAL CHECK (height_cm > 0),
    weight_kg REAL CHECK (weight_kg > 0),
    pregnant INTEGER NOT NULL DEFAULT 0 CHECK (pregnant IN (0, 1)),
    beta_blockers INTEGER NOT NULL DEFAULT 0 CHECK (beta_blockers IN (0, 1)),
    target_systolic REAL CHECK (target_systolic > 0),
    target_diastolic REAL CHECK (target_diastolic > 0),
    revision INTEGER NOT NULL DEFAULT 0,
    due_revision INTEGER NOT NULL DEFAULT 0  -- the last revision that is worth a refit at once
) STRICT;
