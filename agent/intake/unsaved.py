"""A cuff may send a reading only once. One that the database does not take waits in a file of its own."""

import asyncio
import logging
import os
import time
from pathlib import Path

import msgspec

from agent import privacy
from agent.intake import cuff
from agent.store.database import Store
from agent.store.devices import Device
from agent.store.writer import Writer
from drivers.readings import Pressure

log = logging.getLogger(__name__)

PATIENCE_S = 2


def receive(folder: Path, write: Writer, device: Device, reading: Pressure) -> asyncio.Future[bool]:
    path = folder / f"unsaved-{time.time_ns()}.json"

    def set_aside() -> None:
        try:
            privacy.create_file(path)
            with path.open("r+b", buffering=0) as file:
                file.write(msgspec.json.encode((device, reading)))
                os.fsync(file.fileno())
        except OSError as error:
            log.error("A cuff's reading is in memory only: %s.", error)

    def settled(done: asyncio.Future[bool]) -> None:
        timer.cancel()
        if error := done.exception():
            log.error("A cuff's reading waits in %s until the next start: %s.", path, error)
            set_aside()
        else:
            path.unlink(missing_ok=True)
        if not is_new.cancelled():
            is_new.set_result(not error and done.result())

    loop = asyncio.get_running_loop()
    timer, is_new = loop.call_later(PATIENCE_S, set_aside), loop.create_future()
    write(cuff.receive, device, reading).add_done_callback(settled)
    return is_new


def recover(store: Store) -> None:
    for path in sorted(store.folder.glob("unsaved-*.json")):
        try:
            cuff.receive(store, *msgspec.json.decode(path.read_bytes(), type=tuple[Device, Pressure]))
        except msgspec.DecodeError:
            log.error("A cuff's reading is lost: there was no room even for %s.", path)
        path.unlink()
