"""Standard cuffs, each with a habit of a real one."""

import asyncio
import struct
import time
from typing import ClassVar

from simulators.cuffs import (
    CURRENT_TIME,
    DATE_TIME,
    MEASUREMENT,
    NAN,
    SERVICE,
    TIME_SERVICE,
    Cuff,
    record,
    stamp,
)
from simulators.peripheral import BATTERY, BATTERY_SERVICE, Central, uuid16

RECORD_ACCESS, INFLATION = uuid16(0x2A52), uuid16(0x2A36)
AND_SERVICE, AND_COMMAND = "233bf000-5a34-1b6d-975c-000d5690abe4", "233bf001-5a34-1b6d-975c-000d5690abe4"
QARDIO_COMMAND = "583cb5b3-875d-40ed-9098-c39eb0c1983d"


class AandD(Cuff):
    """Sends once, and only if it gets the time and a subscription within five seconds."""

    services: ClassVar = {
        SERVICE: {MEASUREMENT: ["indicate"], DATE_TIME: ["write"]},
        AND_SERVICE: {AND_COMMAND: ["read", "write"]},
        BATTERY_SERVICE: {BATTERY: ["read"]},
    }
    forgets_what_it_sent: ClassVar = True
    window_s = 5.0

    def __init__(self, address: str = "C0:FF:EE:00:00:04") -> None:
        super().__init__(address, "A&D_UA-651BLE_000004")
        self.battery, self.clock_is_set = 100, False
        self._wanted: set[str] = set()

    def measure(self, systolic: int, diastolic: int, pulse: int = 66, user: int | None = None) -> None:
        self.store(record(systolic, diastolic, pulse, self.clock if self.clock_is_set else None, status=0))

    def connected(self, central: Central) -> None:
        super().connected(central)
        self._wanted = {DATE_TIME, MEASUREMENT}
        self.while_connected(self._give_up())

    def written(self, uuid: str, data: bytes) -> None:
        super().written(uuid, data)
        self.clock_is_set |= uuid == DATE_TIME
        if (uuid, data) == (AND_COMMAND, b"\x02\x01\x12"):
            self.memory.clear()
        self.subscribed(uuid)

    def subscribed(self, uuid: str) -> None:
        if self._wanted == {uuid}:
            self.while_connected(self.transfer())
        self._wanted.discard(uuid)

    async def _give_up(self) -> None:
        await asyncio.sleep(self.window_s)
        if self._wanted:
            self.hang_up()


class Beurer(Cuff):
    """A BM85: repeats everything, swaps bytes, hides the user, and ignores a hasty subscription."""

    services: ClassVar = {SERVICE: {MEASUREMENT: ["indicate"]}}

    def __init__(self, address: str = "C0:FF:EE:00:00:05", passkey: int | None = None) -> None:
        super().__init__(address, "Beurer BM85", passkey)
        self._ready_at = 0.0

    def measure(
        self, systolic: int, diastolic: int, pulse: int = 66, user: int | None = None, status: int = 0
    ) -> None:
        head = struct.pack("<BHHH", 0x56, systolic, diastolic, 0) + stamp(self.clock.replace(second=0))
        self.store(head + struct.pack(">HBH", pulse, user or 0, status))

    def connected(self, central: Central) -> None:
        super().connected(central)
        self._ready_at = time.monotonic() + 0.1

    def subscribed(self, uuid: str) -> None:
        if time.monotonic() >= self._ready_at:
            super().subscribed(uuid)


class GreetingOmron(Cuff):
    """Sends once, and takes the time only in answer to telling its own."""

    services: ClassVar = {
        SERVICE: {MEASUREMENT: ["indicate"]},
        TIME_SERVICE: {CURRENT_TIME: ["read", "write", "notify"]},
        BATTERY_SERVICE: {BATTERY: ["read"]},
    }
    forgets_what_it_sent: ClassVar = True
    greeting_delay_s = 0.05

    def __init__(self, address: str = "C0:FF:EE:00:00:06", code: int = 0x0480) -> None:
        super().__init__(address, f"BLESmart_{code:08X}{address.replace(':', '')}")
        self.battery = 0  # as a working Evolv answers
        self._greeted = False

    def connected(self, central: Central) -> None:
        super().connected(central)
        self._greeted = False

    def subscribed(self, uuid: str) -> None:
        if uuid == CURRENT_TIME:
            self.while_connected(self._greet())
        super().subscribed(uuid)

    def written(self, uuid: str, data: bytes) -> None:
        if uuid != CURRENT_TIME or self._greeted:
            super().written(uuid, data)

    async def _greet(self) -> None:
        await asyncio.sleep(self.greeting_delay_s)
        self._greeted = True
        self.notify(CURRENT_TIME, self.read(CURRENT_TIME))


class Boso(Cuff):
    """Its clock can be neither read nor set, and it sends a failed measurement like any other."""

    services: ClassVar = {SERVICE: {MEASUREMENT: ["indicate"]}}

    def __init__(self, address: str = "C0:FF:EE:00:00:07") -> None:
        super().__init__(address, "boso medicus")

    def fail(self) -> None:
        self.store(record(NAN, NAN, NAN, self.clock, status=0))


class RecordAccessCuff(Cuff):
    """Sends only when asked. Like a QardioArm it tells its momentary pressure, and inflates on command."""

    services: ClassVar = {
        SERVICE: {
            MEASUREMENT: ["indicate"],
            INFLATION: ["notify"],
            RECORD_ACCESS: ["write", "indicate"],
            QARDIO_COMMAND: ["write"],
        }
    }

    def __init__(self, address: str = "C0:FF:EE:00:00:08") -> None:
        super().__init__(address, "Simulated record-access cuff")

    def subscribed(self, uuid: str) -> None:
        if uuid == INFLATION:
            self.notify(INFLATION, record(163, 81))

    def written(self, uuid: str, data: bytes) -> None:
        super().written(uuid, data)
        if (uuid, data) == (RECORD_ACCESS, b"\x01\x01"):
            self.while_connected(self.transfer())
        elif (uuid, data[0]) == (RECORD_ACCESS, 2):
            self.memory.clear()
