CREATE TABLE devices (
    address TEXT PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('strap', 'cuff')),
    name TEXT NOT NULL,
    person_id INTEGER REFERENCES people ON DELETE SET NULL,  -- whom it was paired for
    shared INTEGER NOT NULL DEFAULT 0 CHECK (shared IN (0, 1)),
    model TEXT,  -- set for an Omron whose memory is read
    set_clock INTEGER NOT NULL DEFAULT 0 CHECK (set_clock IN (0, 1)),  -- by a write to that memory
    with_watch INTEGER NOT NULL DEFAULT 0 CHECK (with_watch IN (0, 1)),  -- a strap that a watch gets first
    paired_at REAL,
    transfers INTEGER NOT NULL DEFAULT 0,
    settled_through INTEGER NOT NULL DEFAULT 0,  -- the last pressure record of a finished transfer
    last_seen REAL,
    battery INTEGER CHECK (battery BETWEEN 0 AND 100),
    battery_low_since REAL,
    clock_skew_s REAL,
    skew_is_estimate INTEGER NOT NULL DEFAULT 0 CHECK (skew_is_estimate IN (0, 1))  -- from a reading's stamp
) STRICT;

CREATE TABLE device_slots (
    address TEXT NOT NULL REFERENCES devices ON DELETE CASCADE,
    slot INTEGER NOT NULL,
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    PRIMARY KEY (address, slot)
) STRICT, WITHOUT ROWID;
