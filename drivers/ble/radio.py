"""Scanning and connecting through bleak, with a deadline on every step."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from bleak import BleakClient, BleakScanner
from bleak.args.bluez import BlueZClientArgs, BlueZScannerArgs
from bleak.backends.client import BaseBleakClient
from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData, BaseBleakScanner
from bleak.exc import BleakBluetoothNotAvailableError, BleakBluetoothNotAvailableReason, BleakError
from bleak.uuids import normalize_uuid_16

from drivers.waiting import wait_for_event

log = logging.getLogger(__name__)

RADIO_ERRORS = (BleakError, TimeoutError, EOFError, OSError)
CONNECT_S, STEP_S = 15, 10
NO_RSSI = -127
BATTERY = normalize_uuid_16(0x2A19)
STALE_BOND = ("Authentication", "Encryption", "key-missing", "failed to discover services", "Not paired")
HUNG_UP = ("not connected", "service discovery has not been performed")  # in BlueZ's words, and in bleak's


class DeviceError(BleakError):
    """A device's own answer, which trying again will not change. The text names the remedy."""


class Link:
    """One connection to a device."""

    def __init__(self, client: BleakClient, name: str | None, gone: asyncio.Event) -> None:
        self.client, self.name, self.gone = client, name, gone
        self.services = {service.uuid for service in client.services}
        # bleak forgets these the moment the device hangs up.
        self._characteristics = {each.uuid: each for each in client.services.characteristics.values()}
        self._last_packet = time.monotonic()

    def has(self, uuid: str) -> bool:
        return uuid in self._characteristics

    def can(self, uuid: str, *abilities: str) -> bool:
        found = self._characteristics.get(uuid)
        return found is not None and any(ability in found.properties for ability in abilities)

    async def subscribe(self, uuid: str, on_packet: Callable[[bytes], None]) -> None:
        def deliver(_: object, data: bytearray) -> None:
            self._last_packet = time.monotonic()
            on_packet(bytes(data))

        async with asyncio.timeout(STEP_S):
            await self.client.start_notify(self._characteristics.get(uuid, uuid), deliver)
        self._last_packet = time.monotonic()

    async def read(self, uuid: str) -> bytes:
        async with asyncio.timeout(STEP_S):
            return bytes(await self.client.read_gatt_char(self._characteristics.get(uuid, uuid)))

    async def write(self, uuid: str, data: bytes) -> None:
        async with asyncio.timeout(STEP_S):
            target = self._characteristics.get(uuid, uuid)
            await self.client.write_gatt_char(target, data, response=self.can(uuid, "write"))

    async def battery(self) -> int | None:
        with suppress(*RADIO_ERRORS):
            if self.can(BATTERY, "read") and (level := await self.read(BATTERY)):
                return level[0] if 0 < level[0] <= 100 else None  # a working Evolv answers 0
        return None

    async def until_quiet(self, seconds: float) -> None:
        """Wait for a hang-up or for silence: a crashed bluetoothd reports neither."""
        while not self.gone.is_set() and (left := self._last_packet + seconds - time.monotonic()) > 0:
            await wait_for_event(self.gone, left)


@dataclass(frozen=True, slots=True)
class Radio:
    """The system's Bluetooth, unless other bleak backends are given."""

    adapter: str = ""
    scanner_backend: type[BaseBleakScanner] | None = None
    client_backend: type[BaseBleakClient] | None = None

    @property
    def is_bluez(self) -> bool:
        return self.client_backend is None

    @asynccontextmanager
    async def scanning(self, heard: Callable[[BLEDevice, AdvertisementData], None]) -> AsyncIterator[None]:
        def changed(device: BLEDevice, advertisement: AdvertisementData) -> None:
            if advertisement.rssi != NO_RSSI:  # otherwise BlueZ only repeats what it has cached
                heard(device, advertisement)

        options = BlueZScannerArgs(adapter=self.adapter) if self.adapter else BlueZScannerArgs()
        scanner = BleakScanner(changed, bluez=options, backend=self.scanner_backend)
        async with asyncio.timeout(STEP_S):
            await scanner.start()
        try:
            yield
        finally:
            with suppress(*RADIO_ERRORS):  # a scanner that has died cannot be stopped
                async with asyncio.timeout(STEP_S):
                    await scanner.stop()

    async def connected(self) -> list[BLEDevice]:
        """The devices to which this machine has a link, whoever made it."""
        if self.is_bluez:
            from drivers.ble.bluez import connected_devices

            with suppress(*RADIO_ERRORS):
                return await connected_devices()
        return []

    @asynccontextmanager
    async def connect(self, device: BLEDevice) -> AsyncIterator[Link]:
        gone = asyncio.Event()
        client = self.client(device, lambda _: gone.set())
        try:
            async with asyncio.timeout(CONNECT_S + STEP_S):  # bleak's own clean-up has no deadline
                await client.connect()
            gone.clear()  # bleak reports each of its own failed tries as a hang-up
            yield Link(client, device.name, gone)
        finally:
            # Also after a hang-up: nothing else frees the client's D-Bus connection and subscriptions.
            try:
                async with asyncio.timeout(STEP_S):
                    await client.disconnect()
            except RADIO_ERRORS as error:
                log.debug("%s did not disconnect cleanly: %r", device.address, error)

    def client(self, device: BLEDevice | str, on_gone: Callable[[object], None] | None = None) -> BleakClient:
        options = BlueZClientArgs(adapter=self.adapter) if self.adapter else BlueZClientArgs()
        return BleakClient(device, on_gone, timeout=CONNECT_S, bluez=options, backend=self.client_backend)


def explain(error: BaseException) -> str:
    """A radio error in words, with the remedy where it is known."""
    text = str(error)
    if isinstance(error, BleakBluetoothNotAvailableError):
        match error.reason:
            case BleakBluetoothNotAvailableReason.POWERED_OFF:
                return "the adapter is off; try `rfkill unblock bluetooth` and `bluetoothctl power on`"
            case BleakBluetoothNotAvailableReason.DENIED_BY_SYSTEM:
                text = "AccessDenied"
            case _:
                return "there is no Bluetooth adapter that can do Low Energy"
    if "AccessDenied" in text:
        return "this user may not use Bluetooth; add it to the group `bluetooth`"
    if "ServiceUnknown" in text or "NameHasNoOwner" in text:
        return "bluetoothd is not running; try `systemctl start bluetooth`"
    if isinstance(error, TimeoutError):
        return "no answer in time"
    if isinstance(error, OSError | EOFError):
        return f"the system's D-Bus cannot be reached ({text or 'it closed the connection'})"
    # BlueZ remembers a bonded cuff's services, so connecting may succeed before the encryption fails.
    hung_up = any(sign in text.lower() for sign in HUNG_UP)
    if not isinstance(error, DeviceError) and (hung_up or any(sign in text for sign in STALE_BOND)):
        symptom = "it hung up too soon" if hung_up else text
        return (
            f"{symptom}. The signal may be weak. If it was paired with a phone since, "
            "run `cardiod unpair`, put it in pairing mode, and pair it again with `cardiod pair`"
        )
    return text or type(error).__name__
