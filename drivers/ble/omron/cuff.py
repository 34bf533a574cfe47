"""Pairing with an Omron, and one visit to its memory. Reading consumes nothing."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from drivers.ble.clock import Clock, WallClock
from drivers.ble.cuff import LONGEST_VISIT_S, Visit
from drivers.ble.omron import memory
from drivers.ble.omron.models import Layout, Model
from drivers.ble.omron.session import FROM_CUFF, KEYLESS_SERVICE, UNLOCK, Session
from drivers.ble.radio import RADIO_ERRORS, DeviceError, Link
from drivers.readings import Pressure

INDEX_SIZE = 8
WORTH_SETTING_S = 30
AFTER_WRITE_S = 1.0


def takes_a_key(link: Link) -> bool:
    return KEYLESS_SERVICE not in link.services and all(map(link.has, (UNLOCK, *FROM_CUFF)))


async def pair(link: Link, wall_clock: WallClock) -> None:
    session = Session(link)
    await session.listen()
    await session.store_key()
    await Clock(link, wall_clock).set(greets=True)
    async with session.opened():
        pass


async def transfer(
    link: Link,
    model: Model,
    on_memory: Callable[[list[Pressure]], None],
    wall_clock: WallClock,
    *,
    write_clock: bool,
) -> Visit:
    """All records or none: half a memory could hide a second user, whose readings would go to the first."""
    session, clock = Session(link), Clock(link, wall_clock)
    async with asyncio.timeout(LONGEST_VISIT_S):
        await clock.set(greets=True)  # through the standard service, where there is one
        await session.listen()
        await session.unlock()
        async with session.opened():
            on_memory(await _records(session, model))
            with suppress(*RADIO_ERRORS):
                write = write_clock and model.clock_can_be_set
                skew = await _tend_clock(session, model.layout, wall_clock, write=write)
                clock.skew_s = skew if clock.skew_s is None else clock.skew_s
    return Visit(await link.battery(), clock.skew_s)


async def _records(session: Session, model: Model) -> list[Pressure]:
    """Each user's, oldest first."""
    layout, size = model.layout, model.layout.record_size
    next_slots = memory.next_slots(await _read(session, layout, layout.settings, INDEX_SIZE))
    readings = []
    for user, start in enumerate(model.rings, 1):
        ring = await _read(session, layout, start, model.slots * size)
        oldest = next_slots[user - 1] % model.slots * size
        ring = ring[oldest:] + ring[:oldest]
        slots = [ring[offset : offset + size] for offset in range(0, len(ring), size)]
        filled = [record for record in slots if not memory.is_empty(record)]
        sound = [memory.decode_record(record, user) for record in filled if memory.sum_is_right(record)]
        if len(filled) - len(sound) > len(sound):  # under a wrong map, one sum in 256 is right by chance
            raise DeviceError(
                f"its records fail their checksums, so it is no {model.name}; "
                "pair it again with the --model that is printed on it"
            )
        readings += [reading for reading in sound if reading.plausible]
    return readings


async def _tend_clock(
    session: Session, layout: Layout, wall_clock: WallClock, *, write: bool
) -> float | None:
    block = await _read(session, layout, layout.settings + layout.clock_offset, layout.clock_size)
    if not (memory.sum_is_right(block) and any(block) and (now := wall_clock())):
        return None
    shown = memory.decode_clock(block)
    skew = (shown - now).total_seconds() if shown else None
    if write and (skew is None or abs(skew) > WORTH_SETTING_S):
        block = _native(layout, memory.with_time(block, now))
        await session.write(layout.settings_write + layout.clock_offset, block)
        await asyncio.sleep(AFTER_WRITE_S)
    return skew


async def _read(session: Session, layout: Layout, start: int, size: int) -> bytes:
    starts = range(start, start + size, layout.read_size)
    blocks = [await session.read(each, min(layout.read_size, start + size - each)) for each in starts]
    return _native(layout, b"".join(blocks))


def _native(layout: Layout, data: bytes) -> bytes:
    return memory.swap_words(data) if layout.swapped else data
