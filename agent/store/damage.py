"""Tells a damaged database from one that is only unavailable, and says what to do about each."""

import sqlite3

REMEDIES = {
    sqlite3.SQLITE_FULL: "Make room on its disk.",
    sqlite3.SQLITE_IOERR: "Its disk may be full or failing.",
    sqlite3.SQLITE_BUSY: "Another program is writing to it.",
}
READ_ONLY = (
    "If the data folder is read-only, make it writable, or copy it and name the copy in CARDIOD_DATA_DIR."
)


def damage_in(error: BaseException) -> sqlite3.DatabaseError | None:
    """Every other error of the sqlite3 module is of a subclass."""
    if isinstance(error, BaseExceptionGroup):
        return next(filter(None, map(damage_in, error.exceptions)), None)
    return error if type(error) is sqlite3.DatabaseError else None


def code_of(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF


def explain(error: sqlite3.Error) -> str:
    if damage_in(error):
        return (
            f"The database is damaged: {error}. "
            "Stop the daemon, and run `cardiod restore --force` on the newest backup."
        )
    read_only = code_of(error) in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
    remedy = READ_ONLY if read_only else REMEDIES.get(code_of(error), "")
    return f"The database cannot be used: {error}. {remedy}".rstrip()
