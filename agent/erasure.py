"""Erases a person from the database, the inbox and the backups that cardiod keeps."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from agent import backups
from agent.errors import Failure
from agent.settings import Settings
from agent.store import copies, people, purge, sources
from agent.store.database import Store
from agent.store.people import Person
from drivers import archives
from drivers.readings import Unreadable


def erase(store: Store, settings: Settings, person: Person) -> list[str]:
    """Gives what the user must know about copies that were out of reach.

    The database comes last, so that after a failure the person is still there to be erased again.
    """
    with backups.in_turn(store.folder):
        claimed, remarks = purge.record_ids(store, person), []
        found = list(backups.local_folder(settings).glob("*.db"))
        for folder in sorted(copies.folders(store) - {backups.local_folder(settings)}):
            backups.clear_unfinished(store, folder)
            found += (nightly := backups.nightly_in(store, folder))
            if not nightly:
                remarks.append(f"The backups that went to {folder} are not there now. Delete them by hand.")
        backups.clear_unfinished(store, backups.local_folder(settings))
        for path in found:
            remarks += _erase_from_backup(path, store.folder, person, claimed)
        for path in list(_inbox_entries(store, person)):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        purge.remove(store, person.slug, claimed)
        if not purge.compact(store):
            remarks.append("Another program is reading the database. Traces stay until it has closed it.")
    return remarks


def _erase_from_backup(path: Path, scratch: Path, person: Person, claimed: list[str]) -> list[str]:
    try:
        with copies.working_copy(path, scratch) as copy:
            purge.remove(copy, person.slug, claimed)
            purge.forget_topics(copy, person.slug)
            copies.write(copy, path)
    except Failure as error:
        # It may be all that is left of the others' data, so it is not ours to delete.
        return [f"{error} It may still hold their data: delete it by hand."]
    for leftover in ("wal", "shm"):
        path.with_name(f"{path.name}-{leftover}").unlink(missing_ok=True)
    return []


def _inbox_entries(store: Store, person: Person) -> Iterator[Path]:
    """Their folders, and the loose files that were taken as theirs: those would go to whoever came next."""
    alone = len(people.everyone(store)) == 1
    for entry in (store.folder / "inbox").glob("*"):
        if entry.is_dir() and (owner := people.find(store, entry.name)):
            if owner.id == person.id:
                yield entry
        elif entry.is_dir() and not entry.is_symlink():  # it may hold other people's files too
            yield from (
                each for each in entry.rglob("*") if each.is_file() and _imported(store, person, each)
            )
        elif (alone and not entry.is_dir()) or _imported(store, person, entry):
            yield entry


def _imported(store: Store, person: Person, path: Path) -> bool:
    for file in archives.walk([path]):
        with suppress(Unreadable):
            if isinstance(file, archives.File) and sources.knows_file(store, person.id, file.sha256()):
                return True
    return False
