"""Watches the disk and the database, for as long as the daemon writes to them."""

import asyncio
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from agent import clock, disk
from agent.store import notices, people
from agent.store.database import Store
from agent.store.notices import Notice
from agent.store.writer import Writer

LOOK_S = 5


def can_take_readings(folder: Path, write: Writer) -> bool:
    """A cuff that sends each reading only once is the safest place for it until then."""
    return not (write.obstacle or write.damage or disk.is_full(folder))


async def watch_storage(store: Store, write: Writer, report: Callable[[str, str | None], None]) -> None:
    """Ends, with the error, once the database is found damaged."""
    told = False
    while not write.damage:
        report("database", write.obstacle and f"{write.obstacle} New data waits in memory and in the cuffs.")
        report("disk", short := disk.shortage(store.folder))
        if short and not told and clock.synchronised():
            write(_tell_everyone)
        told = bool(short) and clock.synchronised()
        await asyncio.sleep(LOOK_S)
    raise write.damage


def _tell_everyone(store: Store) -> None:
    """While there is still room for the message, and at most once a month."""
    text = "The disk is nearly full. Once it is full, nothing is stored and no alert is sent."
    for person in people.everyone(store):
        now = datetime.now(person.zone).replace(microsecond=0)
        notices.give(store, person.id, Notice(f"low_disk-{now:%Y-%m}-{person.id}", now, "low_disk", text))
