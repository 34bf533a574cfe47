"""Cuffs with the standard Blood Pressure service: one resends everything, one sends once."""

import asyncio
import struct
from datetime import datetime, timedelta
from typing import ClassVar

from simulators.peripheral import BATTERY, BATTERY_SERVICE, Peripheral, uuid16

SERVICE, MEASUREMENT, DATE_TIME = uuid16(0x1810), uuid16(0x2A35), uuid16(0x2A08)
TIME_SERVICE, CURRENT_TIME = uuid16(0x1805), uuid16(0x2A2B)
NAN = 0x07FF
RECORD_S = 0.004  # between two records
LINGER_S = 0.3  # before hanging up


def stamp(time: datetime) -> bytes:
    return struct.pack("<HBBBBB", time.year, time.month, time.day, time.hour, time.minute, time.second)


def record(
    systolic: int,
    diastolic: int,
    pulse: int | None = None,
    time: datetime | None = None,
    user: int | None = None,
    status: int | None = None,
) -> bytes:
    """A whole number below 2046 is its own SFLOAT."""
    optional = (
        None if time is None else stamp(time),
        None if pulse is None else struct.pack("<H", pulse),
        None if user is None else bytes([user]),
        None if status is None else struct.pack("<H", status),
    )
    flags = sum(2 << bit for bit, part in enumerate(optional) if part is not None)
    return struct.pack("<BHHH", flags, systolic, diastolic, NAN) + b"".join(filter(None, optional))


class Cuff(Peripheral):
    """Awake at first, as in pairing mode. It sleeps after a transfer, until the next measurement."""

    needs_bond: ClassVar = True
    forgets_what_it_sent: ClassVar = False

    def __init__(self, address: str, name: str, passkey: int | None = None) -> None:
        super().__init__(address, name, passkey)
        self.memory: list[bytes] = []
        self.clock_error = timedelta()

    @property
    def clock(self) -> datetime:
        return datetime.now().replace(microsecond=0) + self.clock_error

    def measure(self, systolic: int, diastolic: int, pulse: int = 66, user: int | None = None) -> None:
        self.store(record(systolic, diastolic, pulse, self.clock, user, status=0))

    def store(self, *records: bytes) -> None:
        self.memory += records
        self.awake = True

    def read(self, uuid: str) -> bytes:
        return stamp(self.clock) + bytes(3) if uuid == CURRENT_TIME else super().read(uuid)

    def written(self, uuid: str, data: bytes) -> None:
        super().written(uuid, data)
        if uuid in (CURRENT_TIME, DATE_TIME):
            self.clock_error += datetime(*struct.unpack_from("<HBBBBB", data)) - self.clock

    def subscribed(self, uuid: str) -> None:
        if uuid == MEASUREMENT:
            self.while_connected(self.transfer())

    async def transfer(self) -> None:
        self.awake = False
        for data in list(self.memory):
            self.notify(MEASUREMENT, data)
            if self.forgets_what_it_sent:
                self.memory.remove(data)
            await asyncio.sleep(RECORD_S)
        await asyncio.sleep(LINGER_S)
        self.hang_up()


class ResendingCuff(Cuff):
    services: ClassVar = {
        SERVICE: {MEASUREMENT: ["indicate"]},
        TIME_SERVICE: {CURRENT_TIME: ["read", "write"]},
        BATTERY_SERVICE: {BATTERY: ["read"]},
    }

    def __init__(self, address: str = "C0:FF:EE:00:00:02", passkey: int | None = None) -> None:
        super().__init__(address, "Simulated cuff", passkey)


class SendOnceCuff(Cuff):
    services: ClassVar = {
        SERVICE: {MEASUREMENT: ["indicate"], DATE_TIME: ["write"]},
        BATTERY_SERVICE: {BATTERY: ["read"]},
    }
    forgets_what_it_sent: ClassVar = True

    def __init__(self, address: str = "C0:FF:EE:00:00:03", passkey: int | None = None) -> None:
        super().__init__(address, "Simulated send-once cuff", passkey)
