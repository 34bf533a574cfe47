"""A chest strap with the standard Heart Rate service."""

import asyncio
import math
import random
import struct
from collections.abc import Iterable, Iterator
from itertools import count
from typing import ClassVar

from simulators.peripheral import BATTERY, BATTERY_SERVICE, Peripheral, uuid16

MEASUREMENT = uuid16(0x2A37)
CONTACT_AND_RR = 0x16


def packet(bpm: int, rr_ms: Iterable[float] = ()) -> bytes:
    raw = [round(interval * 1.024) for interval in rr_ms]
    return struct.pack(f"<BB{len(raw)}H", CONTACT_AND_RR if raw else 0x06, bpm, *raw)


def packets(rr_ms: Iterable[float]) -> Iterator[bytes]:
    """A packet for each second, with the beats that ended in it and a smoothed rate."""
    elapsed, smoothed = 0.0, 0.0
    pending: list[float] = []
    for interval in rr_ms:
        smoothed += (interval - smoothed) * (0.3 if smoothed else 1)
        elapsed += interval
        while elapsed >= 1000:
            yield packet(min(round(60_000 / smoothed), 255), pending)
            elapsed, pending = elapsed - 1000, []
        pending.append(interval)


def resting_beats(seed: int = 0, bpm: float = 64) -> Iterator[float]:
    noise = random.Random(seed)
    return (60_000 / bpm + 30 * math.sin(beat * 1.4) + noise.gauss(0, 12) for beat in count())


class Strap(Peripheral):
    services: ClassVar = {uuid16(0x180D): {MEASUREMENT: ["notify"]}, BATTERY_SERVICE: {BATTERY: ["read"]}}

    def __init__(
        self, address: str = "C0:FF:EE:00:00:01", source: Iterable[bytes] | None = None, interval_s: float = 1
    ) -> None:
        super().__init__(address, "Simulated strap")
        self.source = iter(packets(resting_beats()) if source is None else source)
        self.interval_s = interval_s
        self.sent = 0

    def subscribed(self, uuid: str) -> None:
        self.while_connected(self._stream())

    async def _stream(self) -> None:
        for data in self.source:
            self.notify(MEASUREMENT, data)
            self.sent += 1
            await asyncio.sleep(self.interval_s)
        self.awake = False  # taken off
        self.hang_up()
