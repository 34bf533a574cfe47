"""Whole copies of the database: making one, checking it, and putting it back."""

import os
import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from agent import privacy
from agent.errors import Failure
from agent.store.database import Store

SCRATCH = ".unfinished-"
# Tables that hold nothing that anyone measured or typed in.
DERIVED = {
    "chart_data",
    "early_arrivals",
    "files",
    "heart_days",
    "meta",
    "models",
    "notices",
    "outbox",
    "problems",
    "results",
    "retained",
    "sources",
}
COMPARED_BY = {
    "people": "id, slug",
    "devices": "address, person_id",
    "pressure_records": "id, person_id, deleted",
}


def lineage(store: Store) -> str:
    """Names this database and all its copies, so that another's backups are never taken for its own."""
    return store.recall("lineage") or store.remember("lineage", secrets.token_hex(4))


def lineage_of(path: Path) -> str | None:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as connection:
            return dict(connection.execute("SELECT key, value FROM meta")).get("lineage")
    except sqlite3.DatabaseError:
        return None


def damage(store: Store) -> str | None:
    return _damage(store.db.conn)


def write(store: Store, target: Path) -> None:
    """One moment's state, taken while others go on writing. `target` is replaced only by a whole copy."""
    partial = target.with_name(f"{SCRATCH}{lineage(store)}-{secrets.token_hex(4)}")
    try:
        privacy.create_file(partial)
        store.execute("VACUUM INTO ?", str(partial.absolute()))
        with closing(sqlite3.connect(partial)) as copy:
            if fault := _damage(copy):
                raise Failure(f"The database is damaged ({fault}), so no backup was made.")
        _flush(partial)
        partial.replace(target)
        _flush(target.parent)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def working_copy(path: Path, folder: Path) -> Iterator[Store]:
    """A checked copy of a backup, brought to today's schema in a scratch folder inside `folder`."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=SCRATCH, dir=folder)))
        copy = shutil.copyfile(path, scratch / "cardiod.db")
        if (log := path.with_name(f"{path.name}-wal")).exists():  # a data folder that was copied as it stood
            shutil.copyfile(log, scratch / "cardiod.db-wal")
        try:
            with closing(sqlite3.connect(copy)) as unopened:
                if fault := _damage(unopened):
                    raise sqlite3.DatabaseError(fault)
                unopened.execute("SELECT count(*) FROM meta, people, pressure_records WHERE 0")
            store = stack.enter_context(Store(scratch))
        except sqlite3.DatabaseError as error:
            raise Failure(f"{path} is damaged, or is not a cardiod backup ({error}).") from None
        except Failure as error:
            raise Failure(str(error).replace(str(copy), str(path))) from None
        yield store


def missing_from(copy: Store, store: Store) -> dict[str, int]:
    """For each table, how many of the store's rows the copy lacks."""
    if not store.value("SELECT 1 FROM sources UNION ALL SELECT 1 FROM devices LIMIT 1"):
        return {}  # a new installation, though its first command may have created `me`
    tables = [name for name in store.db.table_names() if name not in DERIVED and "sqlite_" not in name]
    store.execute("ATTACH ? AS copy", str(copy.path))
    try:
        counts = {
            table: store.value(
                f"""SELECT count(*) FROM (SELECT {COMPARED_BY.get(table, "*")} FROM main."{table}"
                EXCEPT SELECT {COMPARED_BY.get(table, "*")} FROM copy."{table}")"""
            )
            for table in tables
        }
    finally:
        store.execute("DETACH copy")
    return {table: count for table, count in counts.items() if count}


def put_back(copy: Store, store: Store) -> None:
    """In one transaction, so that a crash leaves the one database or the other."""
    # The broker still holds what the replaced database published, and the daemon must know to clear it.
    copy.change_many("INSERT OR IGNORE INTO retained VALUES (?)", store.execute("SELECT topic FROM retained"))
    with store.exclusive():
        copy.db.conn.backup(store.db.conn)


def note_folder(store: Store, folder: Path) -> None:
    store.remember(f"backups in {folder}", str(folder))


def folders(store: Store) -> set[Path]:
    """Wherever nightly backups have gone, also under earlier settings."""
    return {Path(name) for (name,) in store.execute("SELECT value FROM meta WHERE key GLOB 'backups in *'")}


def _damage(connection: sqlite3.Connection) -> str | None:
    (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchall()[0]
    return None if verdict == "ok" else str(verdict).rpartition("\n")[2]


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
