"""One visit to a cuff with the standard Blood Pressure service."""

import asyncio
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from bleak.uuids import normalize_uuid_16

from drivers.ble.clock import Clock, WallClock
from drivers.ble.omron.models import advertised_code
from drivers.ble.pressure_packet import decode
from drivers.ble.radio import RADIO_ERRORS, Link
from drivers.readings import Pressure

log = logging.getLogger(__name__)

SERVICE, MEASUREMENT, INFLATION, RECORD_ACCESS = map(normalize_uuid_16, (0x1810, 0x2A35, 0x2A36, 0x2A52))
REPORT_ALL = b"\x01\x01"
SETTLE_S = 0.15  # a Beurer BM85 stays silent if it is subscribed to any sooner
BEURER = re.compile(r"Beurer|B[MC]\W?\d\d|ELITE", re.IGNORECASE)
QUIET_S = 5  # there is no end marker: a cuff hangs up or goes quiet
LONGEST_VISIT_S = 300


@dataclass(frozen=True, slots=True)
class Visit:
    battery: int | None = None
    clock_skew_s: float | None = None


async def transfer(link: Link, on_reading: Callable[[Pressure], None], wall_clock: WallClock) -> Visit:
    def received(data: bytes) -> None:
        measurement = decode(data)
        if pressure := measurement and measurement.pressure():
            on_reading(pressure)
        else:
            log.info("the cuff sent a failed or unreadable measurement")

    clock = Clock(link, wall_clock)
    async with asyncio.timeout(LONGEST_VISIT_S):
        if not link.name or BEURER.search(link.name):
            await asyncio.sleep(SETTLE_S)
        await link.subscribe(MEASUREMENT, received)  # first, since a bonded cuff may not wait
        await clock.set(greets=advertised_code(link.name) is not None)
        answering = asyncio.create_task(clock.answer_late_greeting())
        try:
            await _ask_for_more(link)
            battery = await link.battery()
            await link.until_quiet(QUIET_S)
        finally:
            answering.cancel()
    return Visit(battery, clock.skew_s)


async def _ask_for_more(link: Link) -> None:
    with suppress(*RADIO_ERRORS):
        if link.can(RECORD_ACCESS, "indicate"):
            await link.subscribe(RECORD_ACCESS, lambda _: None)
            await link.write(RECORD_ACCESS, REPORT_ALL)
    with suppress(*RADIO_ERRORS):
        if link.can(INFLATION, "notify"):  # never a reading, but a cuff that is measuring is not quiet
            await link.subscribe(INFLATION, lambda _: None)
