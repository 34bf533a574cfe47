"""What the daemon does with a cuff once it is connected."""

import asyncio
import time
from functools import partial

from agent.intake import cuff, unsaved
from agent.store import devices
from agent.store.database import Store
from agent.store.devices import Device
from agent.store.writer import Writer
from drivers.ble import cuff as standard
from drivers.ble.omron import cuff as omron
from drivers.ble.omron import models
from drivers.ble.radio import Link
from drivers.readings import Pressure


async def visit_cuff(
    store: Store, write: Writer, device: Device, link: Link, *, pairing: bool = False
) -> bool:
    """True if the cuff had anything new. Many send nothing while pairing, so that is no first transfer."""
    saved: list[asyncio.Future[bool]] = []

    def on_reading(reading: Pressure) -> None:
        saved.append(unsaved.receive(store.folder, write, device, reading))

    def on_memory(readings: list[Pressure]) -> None:
        saved.append(write(cuff.receive_memory, device, readings))

    wall_clock = partial(cuff.wall_clock, cuff.zone_of(store, device.person_id))
    visit = None
    try:
        if model := models.named(device.model or ""):
            visit = await omron.transfer(link, model, on_memory, wall_clock, write_clock=device.set_clock)
        else:
            visit = await standard.transfer(link, on_reading, wall_clock)
    finally:
        complete, skew_s = visit is not None and not pairing, visit.clock_skew_s if visit else None
        write(cuff.end_transfer, device.address, complete=complete, skew_s=skew_s, just_now=True)
    await write(devices.update, device.address, battery=visit.battery, last_seen=time.time())
    return any(await asyncio.gather(*saved))
