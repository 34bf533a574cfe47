"""Backups by hand and by night, and restoring one."""

import fcntl
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from pathlib import Path

from agent import privacy
from agent.errors import Failure
from agent.instance import daemon_is_running, sole_daemon
from agent.settings import Settings
from agent.store import copies
from agent.store.database import Store

NIGHT_ENDS = timedelta(hours=3)
STORE_FILES = ("cardiod.db", "cardiod.db-wal", "cardiod.db-shm")


def local_folder(settings: Settings) -> Path:
    return settings.data.path / "backups"


def nightly_folder(settings: Settings) -> Path:
    named = settings.backup.dir
    return Path(named).expanduser().absolute() if named else local_folder(settings)


def nightly_in(store: Store, folder: Path) -> list[Path]:
    """Oldest first, and only this database's: a new installation must not rotate the old one's away."""
    return sorted(folder.glob(f"cardiod-????-??-??-{copies.lineage(store)}.db"))


def last_night() -> date:
    return (datetime.now() - NIGHT_ENDS).date()


@contextmanager
def in_turn(folder: Path) -> Iterator[None]:
    """Keeps a backup that is under way from outliving an erasure."""
    privacy.create_file(folder / "backup.lock")
    with (folder / "backup.lock").open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for left_by_a_crash in folder.glob(f"{copies.SCRATCH}*"):
            shutil.rmtree(left_by_a_crash, ignore_errors=True)
        yield


def make(store: Store, target: Path, *, force: bool = False) -> None:
    if not target.parent.is_dir():
        raise Failure(f"There is no folder {target.parent}.")
    if target.resolve() in [(store.folder / name).resolve() for name in STORE_FILES]:
        raise Failure(f"{target} is the database itself. Name another file.")
    if target.exists() and not target.is_file():
        raise Failure(f"{target} is not a plain file. Name another.")
    lineage = copies.lineage(store)
    if target.exists() and target.stat().st_size and not force and copies.lineage_of(target) != lineage:
        raise Failure(f"{target} exists, and is no backup of this database. --force replaces it.")
    try:
        copies.write(store, target)
    except OSError as error:
        raise Failure(f"{target} cannot be written: {error.strerror}.") from None


def make_nightly(store: Store, settings: Settings) -> Path:
    target = nightly_folder(settings) / f"cardiod-{last_night()}-{copies.lineage(store)}.db"
    try:
        with in_turn(store.folder):
            privacy.create_folder(target.parent)
            copies.note_folder(store, target.parent)
            clear_unfinished(store, target.parent)
            if not target.exists():
                copies.write(store, target)
            others = [path for path in nightly_in(store, target.parent) if path != target]
            for old in others[: max(0, len(others) + 1 - settings.backup.keep)]:
                old.unlink()
    except OSError as error:
        raise Failure(f"{target.parent} cannot be written: {error.strerror}.") from None
    return target


def clear_unfinished(store: Store, folder: Path) -> None:
    for left_by_a_crash in folder.glob(f"{copies.SCRATCH}{copies.lineage(store)}-*"):
        left_by_a_crash.unlink()


def restore(settings: Settings, backup: Path, *, force: bool = False) -> Path | None:
    """Gives the file in which the replaced database is kept, if it held anything that the backup lacks."""
    folder = settings.data.path
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if daemon_is_running(folder):
        raise Failure("The daemon is running. Stop it first, as with `sudo systemctl stop cardiod`.")
    aside = local_folder(settings) / f"before-restore-{datetime.now():%Y-%m-%d-%H%M%S-%f}.db"
    with sole_daemon(folder), in_turn(folder), copies.working_copy(backup, folder) as copy:
        if fault := _unusable(folder):
            if not force:
                raise Failure(
                    f"The present database cannot be compared with the backup ({fault}). "
                    "--force puts it aside and restores."
                )
            privacy.create_folder(aside.parent)
            for name in STORE_FILES:
                if (folder / name).exists():
                    (folder / name).rename(aside.with_name(name.replace("cardiod.db", aside.name)))
        with Store(folder) as store:
            if newer := copies.missing_from(copy, store):
                if not force:
                    rows = ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in newer.items())
                    raise Failure(
                        f"The present database holds newer data that {backup} lacks ({rows}). "
                        "--force puts it aside and restores."
                    )
                privacy.create_folder(aside.parent)
                copies.write(store, aside)
            copies.put_back(copy, store)
    return aside if aside.exists() else None


def _unusable(folder: Path) -> str | None:
    try:
        with Store(folder) as store:
            return copies.damage(store)
    except (sqlite3.DatabaseError, Failure) as error:
        return str(error)
