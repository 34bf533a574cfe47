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
STRAY_FAULTS = 2  # so many bad records are put down to damage, even where there are no good ones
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
    layout = model.layout
    next_slots = memory.next_slots(await _read(session, layout, layout.settings, INDEX_SIZE))
    readings, faults = [], 0
    for user, start in enumerate(model.rings, 1):
        filled = await _ring(session, model, start, next_slots[user - 1])
        bad = [address for address, record in filled.items() if not memory.sum_is_right(record)]
        if len(bad) > max(len(filled) - len(bad), STRAY_FAULTS):  # one sum in 256 is right by chance
            raise _wrong_map(model)
        for address in bad:  # a frame's own check misses two equal errors
            filled[address] = await _read(session, layout, address, layout.record_size)
        readings += [
            memory.decode_record(each, user) for each in filled.values() if memory.sum_is_right(each)
        ]
        faults += len(bad)
    if faults and not readings:
        raise _wrong_map(model)
    return [reading for reading in readings if reading.plausible]


async def _ring(session: Session, model: Model, start: int, next_slot: int) -> dict[int, bytes]:
    """One user's records by their addresses, oldest first."""
    size = model.layout.record_size
    ring = await _read(session, model.layout, start, model.slots * size)
    offsets = [(next_slot + age) % model.slots * size for age in range(model.slots)]
    return {start + at: ring[at : at + size] for at in offsets if not memory.is_empty(ring[at : at + size])}


def _wrong_map(model: Model) -> DeviceError:
    return DeviceError(
        f"its records fail their checksums, so it is no {model.name}; "
        "pair it again with the --model that is printed on it"
    )


async def _tend_clock(
    session: Session, layout: Layout, wall_clock: WallClock, *, write: bool
) -> float | None:
    block = await _read(session, layout, layout.settings + layout.clock_offset, layout.clock_size)
    if not (memory.is_clock(block) and (now := wall_clock())):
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
