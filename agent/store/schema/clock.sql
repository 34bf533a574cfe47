-- Cuff records that arrived while the host's clock was not synchronised, to be looked at again once it is.
CREATE TABLE early_arrivals (
    number INTEGER PRIMARY KEY REFERENCES pressure_records ON DELETE CASCADE,
    boot_id TEXT NOT NULL,
    boot_began REAL NOT NULL
) STRICT;
