"""What the daemon does with a cuff once it is connected."""

import asyncio
import time
from functools import partial

from agent.intake import cuff
from agent.store import devices
from agent.store.database import Store
from agent.store.devices import Device
from agent.store.writer import Writer
from drivers.ble import cuff as cuff_driver
from drivers.ble.radio import Link
from drivers.readings import Pressure


async def visit_cuff(
    store: Store, write: Writer, device: Device, link: Link, *, pairing: bool = False
) -> bool:
    """True if the cuff had anything new. Many send nothing while pairing, so that is no first transfer."""
    saved: list[asyncio.Future[bool]] = []

    def received(reading: Pressure) -> None:
        saved.append(write(cuff.receive, device, reading))

    visit = None
    try:
        wall_clock = partial(cuff.wall_clock, cuff.zone_of(store, device.person_id))
        visit = await cuff_driver.transfer(link, received, wall_clock)
    finally:
        write(cuff.end_transfer, device.address, complete=visit is not None and not pairing)
    facts = {"battery": visit.battery, "clock_skew_s": visit.clock_skew_s, "last_seen": time.time()}
    await write(devices.update, device.address, **facts)
    return any(await asyncio.gather(*saved))
