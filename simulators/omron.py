"""Key-paired Omron cuffs, whose records lie in a memory that is read in frames."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from simulators.cuff_habits import GreetingOmron
from simulators.cuffs import record
from simulators.peripheral import Central

END = "-0002a5d5c51b"
SERVICE, UNLOCK = "ecbe3980-c9a2-11e1-b1bd" + END, "b305b680-aee7-11e1-a730" + END
INCOMING = [
    start + END
    for start in (
        "db5b55e0-aee7-11e1-965e",
        "e0b8a060-aee7-11e1-92f4",
        "0ae12b00-aee8-11e1-a192",
        "10e1ba60-aee8-11e1-89e5",
    )
]
OUTGOING = [
    start + END
    for start in (
        "49123040-aee8-11e1-a74d",
        "4d0bf320-aee8-11e1-a0d9",
        "5128ce60-aee8-11e1-b84b",
        "560f1420-aee8-11e1-8184",
    )
]
PRIVATE = {
    SERVICE: {
        UNLOCK: ["write", "notify"],
        **{uuid: ["write"] for uuid in INCOMING},
        **{uuid: ["notify"] for uuid in OUTGOING},
    }
}
NEVER_SET = (19, 1, 1, 0, 0, 63)
Pieces = list[tuple[str, bytes]]


@dataclass(frozen=True)
class Map:
    code: int
    swapped: bool
    starts: tuple[int, ...]
    slots: int
    record_size: int
    longest_read: int
    settings: int
    clock_read: int
    clock_write: int
    clock_size: int


EVOLV = Map(0x21F, True, (0x2AC,), 100, 14, 0x38, 0x260, 0x274, 0x29A, 10)
M7 = Map(0x258, False, (0x98, 0x6D8), 100, 16, 0x10, 0x10, 0x3C, 0x80, 16)
RS7 = Map(0x999, True, (0x2E8, 0x860), 100, 14, 0x38, 0x260, 0x28C, 0x2D0, 16)  # its code is not known


def _summed(body: bytes) -> bytes:
    return body + bytes([sum(body) & 0xFF, 0])


def _frame(kind: bytes, address_and_size: bytes = bytes(3), data: bytes = b"") -> bytes:
    frame, check = bytes([8 + len(data)]) + kind + address_and_size + data + b"\0", 0
    for byte in frame:
        check ^= byte
    return frame + bytes([check])


class MemoryOmron(GreetingOmron):
    """In pairing mode at first. `air` may drop, damage or reorder the pieces of each reply."""

    services: ClassVar = GreetingOmron.services | PRIVATE

    def __init__(self, layout: Map = EVOLV, address: str = "C0:FF:EE:00:00:09") -> None:
        super().__init__(address, layout.code)
        self.layout = layout
        self.eeprom = bytearray(b"\xff" * 0x1000)
        self.counts = [0, 0]
        self.key, self.pairing_mode, self.busy_answers = bytes(16), True, 1
        self.air: Callable[[Pieces], Pieces] = lambda pieces: pieces
        self.memory_writes: list[tuple[int, bytes]] = []
        self.in_session, self.closed_sessions = False, 0
        self._programming = self._unlocked = False
        self._incoming = b""

    def measure(self, systolic: int, diastolic: int, pulse: int = 66, user: int | None = None) -> None:
        self.remember(systolic, diastolic, pulse, self.clock, user or 1)

    def remember(
        self, systolic: int, diastolic: int, pulse: int, time: datetime | None, user: int = 1
    ) -> None:
        """Without a time, as with a clock that was never set. The standard service offers it as well."""
        year, month, day, hour, minute, second = (
            (time.year - 2000, *time.timetuple()[1:6]) if time else NEVER_SET
        )
        count, layout = self.counts[user - 1], self.layout
        words = hour | day << 5 | month << 10, second | minute << 6 | 1 << 12, 0, count + 1
        body = bytes([systolic - 25, diastolic, pulse, year]) + b"".join(
            w.to_bytes(2, "little") for w in words
        )
        address = layout.starts[user - 1] + count % layout.slots * layout.record_size
        self._put(address, _summed(body.ljust(layout.record_size - 2, b"\0")))
        self.counts[user - 1] += 1
        self.store(record(systolic, diastolic, pulse, time, user if len(layout.starts) > 1 else None, 0))

    def connected(self, central: Central) -> None:
        super().connected(central)
        self._programming = self._unlocked = self.in_session = False

    def written(self, uuid: str, data: bytes) -> None:
        super().written(uuid, data)
        if uuid == UNLOCK:
            accepted = self._turn_lock(data[0], data[1:])
            self.notify(UNLOCK, bytes([0x80 | data[0], 0 if accepted else 0x0F]).ljust(17, b"\0"))
        elif uuid in INCOMING and self._unlocked:
            self._incoming = data if uuid == INCOMING[0] else self._incoming + data
            if len(self._incoming) >= self._incoming[0]:
                reply = self._obey(self._incoming)
                pieces = [reply[start : start + 16].ljust(16, b"\0") for start in range(0, len(reply), 16)]
                for channel, piece in self.air(list(zip(OUTGOING, pieces, strict=False))):
                    self.notify(channel, piece)

    def _turn_lock(self, command: int, key: bytes) -> bool:
        if command == 2:
            self.busy_answers -= 1
            self._programming = self.pairing_mode and self.busy_answers < 0
            return self._programming
        if command == 0 and self._programming:
            self.key, self.pairing_mode = key, False
        self._unlocked = key == self.key
        return self._unlocked

    def _obey(self, frame: bytes) -> bytes:
        kind, where, data = frame[1:3], frame[3:6], frame[6:-2]
        address, size = int.from_bytes(where[:2], "big"), where[2]
        sound = frame == _frame(kind, where, data)
        if sound and kind == b"\0\0":
            self.in_session = True
            return _frame(b"\x80\0", where, bytes(16))
        if sound and self.in_session and kind == b"\x01\0" and size <= self.layout.longest_read:
            self._refresh_settings()
            found = bytes(self.eeprom[address : address + size])
            return _frame(b"\x81\0", where, found if found.strip(b"\xff") else b"")
        if sound and self.in_session and kind == b"\x01\xc0":
            self._write(address, data)
            return _frame(b"\x81\xc0", where, data)
        if kind == b"\x0f\0":
            self.closed_sessions += self.in_session
            self.in_session = self.awake = False
            self.while_connected(self._switch_off())
        return _frame(b"\x8f\0")

    def _write(self, address: int, data: bytes) -> None:
        self.memory_writes.append((address, data))
        block = self._ordered(data)
        if address == self.layout.clock_write and block[:-1] == _summed(block[:-2])[:-1]:
            year, month, day, hour, minute, second = block[-8:-2]
            self.clock_error += datetime(2000 + year, month, day, hour, minute, second) - self.clock

    def _refresh_settings(self) -> None:
        layout, now = self.layout, self.clock
        self._put(
            layout.settings, bytes([self.counts[0] % layout.slots, 0, self.counts[1] % layout.slots, 0])
        )
        others = b"\xc8\x08".ljust(layout.clock_size - 8, b"\0")
        self._put(layout.clock_read, _summed(others + bytes([now.year - 2000, *now.timetuple()[1:6]])))

    def _put(self, address: int, data: bytes) -> None:
        self.eeprom[address : address + len(data)] = self._ordered(data)

    def _ordered(self, data: bytes) -> bytes:
        return bytes(data[index ^ self.layout.swapped] for index in range(len(data)))

    async def _switch_off(self) -> None:
        await asyncio.sleep(0.1)
        self.hang_up()


class MemoryOnlyOmron(MemoryOmron):
    """One without the standard services."""

    services: ClassVar = PRIVATE
