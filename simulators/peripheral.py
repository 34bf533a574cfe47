"""A Bluetooth device as its own firmware sees the world, whatever carries its packets."""

import asyncio
from collections.abc import Coroutine
from typing import ClassVar, Protocol


def uuid16(number: int) -> str:
    return f"0000{number:04x}-0000-1000-8000-00805f9b34fb"


BATTERY_SERVICE, BATTERY = uuid16(0x180F), uuid16(0x2A19)


class Central(Protocol):
    """The host's end of a connection."""

    def notify(self, uuid: str, data: bytes) -> None: ...
    def hang_up(self) -> None: ...


class Peripheral:
    """`services` lists each service's characteristics with their flags. The first service is advertised."""

    services: ClassVar[dict[str, dict[str, list[str]]]] = {}
    needs_bond: ClassVar[bool] = False

    def __init__(self, address: str, name: str, passkey: int | None = None) -> None:
        self.address, self.name, self.passkey = address, name, passkey
        self.awake, self.bonded = True, False
        self.battery = 80
        self.manufacturer_data: dict[int, bytes] = {}
        self.writes: list[tuple[str, bytes]] = []
        self.connections = 0
        self.central: Central | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def advertising(self) -> bool:
        return self.awake and self.central is None

    def connected(self, central: Central) -> None:
        self.central = central
        self.connections += 1

    def disconnected(self) -> None:
        self.central = None
        for task in self._tasks:
            task.cancel()

    def subscribed(self, uuid: str) -> None:
        """The host wants this characteristic's packets."""

    def read(self, uuid: str) -> bytes:
        return bytes([self.battery]) if uuid == BATTERY else b""

    def written(self, uuid: str, data: bytes) -> None:
        self.writes.append((uuid, data))

    def notify(self, uuid: str, data: bytes) -> None:
        if self.central:
            self.central.notify(uuid, data)

    def hang_up(self) -> None:
        if self.central:
            self.central.hang_up()

    def while_connected(self, work: Coroutine[object, object, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
