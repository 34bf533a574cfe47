"""Copies a plugged-in Garmin's new files to its owner's inbox, where the daemon finds them."""

import shutil
from pathlib import Path

from agent.errors import Failure
from agent.store import people, problems, watches
from agent.store.database import Store
from agent.store.people import Person
from agent.store.watches import Watch
from drivers import garmin
from drivers.readings import Unreadable


def copy_new_files(store: Store, mount: Path) -> tuple[Person, int]:
    try:
        device = garmin.find(mount)
    except Unreadable as error:
        raise Failure(f"{mount} {error}.") from None
    watch = watches.note(store, device.serial, device.model)
    if not (owner := people.by_id(store, watch.person_id)):
        # Even with one person in the house: a guest's watch charges at the same socket.
        problems.report(store, _part(watch.serial), how_to_claim(watch))
        raise Failure(how_to_claim(watch))
    inbox, copied, failed = store.folder / "inbox" / owner.slug / f"garmin-{watch.serial}", 0, []
    for file in device.files():
        try:
            copied += _copy(file, inbox / file.parent.name.lower())
        except OSError as error:
            failed.append(f"{file.name}: {error.strerror}")
    trouble = failed and f"{len(failed)} file(s) of the {watch.model} were not copied ({failed[0]})."
    problems.report(store, _part(watch.serial), trouble or None)
    if trouble:
        raise Failure(trouble)
    return owner, copied


def claim(store: Store, serial: str, person: Person) -> None:
    with store.write():
        watches.give(store, serial, person.id)
        problems.report(store, _part(serial), None)


def forget(store: Store, serial: str) -> bool:
    problems.report(store, _part(serial), None)
    return watches.forget(store, serial)


def how_to_claim(watch: Watch) -> str:
    return (
        f"Nothing is copied from the {watch.model} {watch.serial} until it has an owner. "
        f"Run `cardiod garmin claim {watch.serial} --person NAME` and plug it in again."
    )


def _copy(file: Path, folder: Path) -> bool:
    # Today's file grows, and names come round again. Size and time tell them apart without a slow read.
    facts = file.stat()
    target = folder / f"{file.stem}-{facts.st_size}-{facts.st_mtime:.0f}.fit"
    if target.exists() or not facts.st_size:
        return False
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f".{target.name}.part"
    try:
        shutil.copyfile(file, partial)
        partial.rename(target)
    finally:
        partial.unlink(missing_ok=True)
    return True


def _part(serial: str) -> str:
    return f"garmin {serial}"
