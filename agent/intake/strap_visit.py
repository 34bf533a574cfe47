"""What the daemon does with a strap once it is connected."""

import asyncio
import time
from collections.abc import Callable

from agent.intake import strap
from agent.intake.strap import LiveHeartRate
from agent.store import devices, people
from agent.store.database import Store
from agent.store.devices import Device
from agent.store.people import Person
from agent.store.writer import Writer
from drivers.ble import strap as strap_driver
from drivers.ble.radio import Link
from drivers.readings import HeartRatePacket

COMMIT_S = 60
WORTH_A_REFIT = 30  # packets


async def visit_strap(
    store: Store, write: Writer, device: Device, link: Link, on_live: Callable[[Person, LiveHeartRate], None]
) -> bool:
    if not (person := people.by_id(store, device.person_id)):
        return False
    session = strap.begin(store, person, device.address)

    def received(packet: HeartRatePacket) -> None:
        on_live(person, session.add(packet, time.monotonic()))
        if session.shows_recovery():
            write(strap.commit, person.id, device.address, session.take(), due=True)

    def seen(battery: int | None = None) -> None:
        write(devices.update, device.address, battery=battery, last_seen=time.time())

    async def commit_each_minute() -> None:
        while True:
            await asyncio.sleep(COMMIT_S)
            write(strap.commit, person.id, device.address, session.take(), due=False)

    committer = asyncio.create_task(commit_each_minute())
    try:
        await strap_driver.stream(link, received, seen)
    finally:
        committer.cancel()
        if session.packets:
            due = session.packets >= WORTH_A_REFIT
            write(strap.commit, person.id, device.address, session.take(), due=due)
            seen()
    return session.packets > 0
