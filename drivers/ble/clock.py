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
GREETING_S = 2.0

WallClock = Callable[[], datetime | None]  # None while the host's own time is in doubt


def decode_time(data: bytes) -> datetime | None:
    try:
        return datetime(*STAMP.unpack_from(data))
    except ValueError, struct.error:
        return None


def encode_time(moment: datetime) -> bytes:
    return STAMP.pack(*moment.timetuple()[:6])


class Clock:
    """`skew_s` is how far it was ahead, if it could be read before it was set."""

    def __init__(self, link: Link, wall_clock: WallClock) -> None:
        self._link, self._wall_clock = link, wall_clock
        self._greeted, self._answered, self._written = asyncio.Event(), False, False
        self.skew_s: float | None = None

    async def set(self, *, greets: bool) -> None:
        link = self._link
        await self._write(DATE_TIME)  # first: an A&D gives up after five seconds without it
        with suppress(*RADIO_ERRORS):
            if link.can(CURRENT_TIME, "read"):  # before subscribing, or the reply would pass for a greeting
                self._compare(await link.read(CURRENT_TIME))
        with suppress(*RADIO_ERRORS):
            if link.can(CURRENT_TIME, "notify"):
                await link.subscribe(CURRENT_TIME, self._greet)
                if greets:
                    async with asyncio.timeout(GREETING_S):
                        await self._greeted.wait()
        self._answered = self._greeted.is_set()
        await self._write(CURRENT_TIME)

    async def answer_late_greeting(self) -> None:
        """An Omron tells its time when subscribed to, and takes the right one only in answer."""
        if not self._answered:
            await self._greeted.wait()
            await self._write(CURRENT_TIME)

    def _greet(self, data: bytes) -> None:
        self._compare(data)
        self._greeted.set()

    def _compare(self, data: bytes) -> None:
        if not self._written and (shown := decode_time(data)) and (now := self._wall_clock()):
            self.skew_s = (shown - now).total_seconds()

    async def _write(self, uuid: str) -> None:
        if self._link.can(uuid, *WRITES) and (now := self._wall_clock()):
            self._written = True
            rest = bytes([now.isoweekday(), 0, SET_BY_HAND]) if uuid == CURRENT_TIME else b""
            with suppress(*RADIO_ERRORS):
                await self._link.write(uuid, encode_time(now) + rest)
