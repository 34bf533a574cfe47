"""bleak backends that reach simulated devices in the same process."""

import asyncio
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, ClassVar, cast

from bleak.backends.characteristic import BleakGATTCharacteristic
from bleak.backends.client import BaseBleakClient
from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData, BaseBleakScanner
from bleak.backends.service import BleakGATTService, BleakGATTServiceCollection
from bleak.exc import BleakError

from simulators.peripheral import Peripheral

ADVERTISING_S = 0.05


class Scanner(BaseBleakScanner):
    devices: ClassVar[Sequence[Peripheral]]

    def __init__(self, detection_callback: Any, service_uuids: list[str] | None, *_: Any, **__: Any) -> None:
        super().__init__(detection_callback, service_uuids)

    async def start(self) -> None:
        self._listening = asyncio.create_task(self._listen())

    async def stop(self) -> None:
        self._listening.cancel()

    async def _listen(self) -> None:
        while True:
            for each in self.devices:
                if each.advertising:
                    data = AdvertisementData(
                        each.name, each.manufacturer_data, {}, list(each.services)[:1], None, -60, ()
                    )
                    self.call_detection_callbacks(BLEDevice(each.address, each.name, None), data)
            await asyncio.sleep(ADVERTISING_S)


class Client(BaseBleakClient):
    devices: ClassVar[Sequence[Peripheral]]

    def __init__(self, device: BLEDevice | str, **options: Any) -> None:
        super().__init__(device, **options)
        self._device = next(each for each in self.devices if each.address == self.address)
        self._subscriptions: dict[str, Callable[[bytearray], None]] = {}

    @property
    def mtu_size(self) -> int:
        return 23

    @property
    def is_connected(self) -> bool:
        return self._device.central is self

    async def connect(self, pair: bool, **_: Any) -> None:
        if not self._device.advertising:
            raise TimeoutError
        self.services, handles = BleakGATTServiceCollection(), count(1)
        for service_uuid, characteristics in self._device.services.items():
            self.services.add_service(service := BleakGATTService(None, next(handles), service_uuid))
            for uuid, flags in characteristics.items():
                self.services.add_characteristic(
                    BleakGATTCharacteristic(None, next(handles), uuid, cast(Any, flags), lambda: 20, service)
                )
        self._device.connected(self)

    async def disconnect(self) -> None:
        self.hang_up()

    async def pair(self, *_: Any, **__: Any) -> None:
        self._device.bonded = True

    async def unpair(self) -> None:
        self._device.bonded = False

    async def read_gatt_char(self, characteristic: BleakGATTCharacteristic, **_: Any) -> bytearray:
        return bytearray(self._reachable().read(characteristic.uuid))

    async def write_gatt_char(
        self, characteristic: BleakGATTCharacteristic, data: Any, response: bool
    ) -> None:
        self._reachable().written(characteristic.uuid, bytes(data))

    async def start_notify(
        self, characteristic: BleakGATTCharacteristic, callback: Callable[[bytearray], None], **_: Any
    ) -> None:
        self._subscriptions[characteristic.uuid] = callback
        self._reachable().subscribed(characteristic.uuid)

    async def stop_notify(self, characteristic: BleakGATTCharacteristic) -> None:
        del self._subscriptions[characteristic.uuid]

    async def read_gatt_descriptor(self, *_: Any, **__: Any) -> bytearray:
        raise BleakError("simulated devices have no descriptors")

    async def write_gatt_descriptor(self, *_: Any, **__: Any) -> None:
        raise BleakError("simulated devices have no descriptors")

    def notify(self, uuid: str, data: bytes) -> None:
        if callback := self._subscriptions.get(uuid):
            callback(bytearray(data))

    def hang_up(self) -> None:
        if self.is_connected:
            self._device.disconnected()
            if self._disconnected_callback:
                self._disconnected_callback()

    def _reachable(self) -> Peripheral:
        if not self.is_connected:
            raise BleakError("Not connected")
        return self._device


def backends(devices: Sequence[Peripheral]) -> tuple[type[Scanner], type[Client]]:
    return type("Scanner", (Scanner,), {"devices": devices}), type("Client", (Client,), {"devices": devices})
