"""A cuff's clock, which knows no zone and no daylight saving."""

import asyncio
import struct
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from bleak.uuids import normalize_uuid_16

from drivers.ble.radio import RADIO_ERRORS, Link

CURRENT_TIME, DATE_TIME = normalize_uuid_16(0x2A2B), normalize_uuid_16(0x2A08)
STAMP = struct.Struct("<H5B")
WRITES = ("write", "write-without-response")
SET_BY_HAND = 1
GREETING_S = 1.0

WallClock = Callable[[], datetime | None]  # None while the host's own time is in doubt


def decode_time(data: bytes) -> datetime | None:
    try:
        return datetime(*STAMP.unpack_from(data))
    except (ValueError, struct.error):
        return None


def encode_time(moment: datetime) -> bytes:
    return STAMP.pack(*moment.timetuple()[:6])


async def set_clock(link: Link, wall_clock: WallClock) -> float | None:
    """Set the time where the cuff allows it, and tell by how many seconds it was ahead."""
    skew = None
    with suppress(*RADIO_ERRORS):
        if link.can(DATE_TIME, *WRITES) and (now := wall_clock()):
            await link.write(DATE_TIME, encode_time(now))
    with suppress(*RADIO_ERRORS):
        shown = await _shown_time(link)
        if now := wall_clock():
            skew = (shown - now).total_seconds() if shown else None
            if link.can(CURRENT_TIME, *WRITES):
                await link.write(CURRENT_TIME, encode_time(now) + bytes([now.isoweekday(), 0, SET_BY_HAND]))
    return skew


async def _shown_time(link: Link) -> datetime | None:
    """An Omron tells its time when subscribed to, and takes the right one only in answer."""
    with suppress(*RADIO_ERRORS):
        if link.can(CURRENT_TIME, "notify"):
            greetings: asyncio.Queue[bytes] = asyncio.Queue()
            await link.subscribe(CURRENT_TIME, greetings.put_nowait)
            return decode_time(await asyncio.wait_for(greetings.get(), GREETING_S))
    with suppress(*RADIO_ERRORS):
        if link.can(CURRENT_TIME, "read"):
            return decode_time(await link.read(CURRENT_TIME))
    return None
