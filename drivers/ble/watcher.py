"""The process's one scanner: it listens for paired devices and visits each as it appears."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData

from drivers.ble.radio import RADIO_ERRORS, Link, Radio, explain

log = logging.getLogger(__name__)

RENEW_S = 20  # a scanner dies without a word, so one that hears nothing for this long is replaced
DEAF_S, POWER_CYCLE_S = 55, 600
RETRY_S = 5
SHORTEST_REST_S, LONGEST_REST_S = 0.5, 20
FAILURES_WORTH_TELLING = 2  # a device that has just gone to sleep fails once


class Watcher:
    """`visit` says whether it brought anything new. `report` takes a part and its problem, or None."""

    def __init__(
        self,
        radio: Radio,
        visit: Callable[[str, Link], Awaitable[bool]],
        report: Callable[[str, str | None], None],
    ) -> None:
        self._radio, self._visit, self._report = radio, visit, report
        self._wanted: set[str] = set()
        self._waiting: dict[str, BLEDevice] = {}
        self._visits: dict[str, asyncio.Task[None]] = {}
        self._idle_visits: dict[str, int] = {}
        self._wake = asyncio.Event()
        self._last_heard = time.monotonic()
        self._power_cycled = False

    def watch(self, addresses: set[str]) -> None:
        if addresses != self._wanted:
            for address in self._wanted - addresses:
                self._waiting.pop(address, None)
                self._report(address, None)
                if visit := self._visits.get(address):
                    visit.cancel()
            self._wanted = addresses
            self._wake.set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as visits:
            while True:
                try:
                    await self._listen()
                except Exception as error:  # noqa: BLE001 - D-Bus and bleak have no common root
                    self._report("bluetooth", f"Bluetooth is unavailable: {explain(error)}. Trying again.")
                    await asyncio.sleep(RETRY_S)
                    self._last_heard = time.monotonic()
                while self._waiting:
                    # Nothing scans meanwhile: on a Pi's own radio that aborts connections.
                    address, device = self._waiting.popitem()
                    tried = asyncio.Event()
                    visit = self._visits[address] = visits.create_task(self._attend(device, tried))
                    visit.add_done_callback(partial(self._ended, address, tried))
                    await tried.wait()

    async def _listen(self) -> None:
        """Scan until there is someone to visit, or reason to start a new scanner."""
        self._wake.clear()
        async with self._radio.scanning(self._heard):
            if time.monotonic() - self._last_heard < DEAF_S:
                self._report("bluetooth", None)
            while not self._wake.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._wake.wait(), RENEW_S)
                if time.monotonic() - self._last_heard >= RENEW_S:
                    break
        await self._treat_deafness()

    async def _treat_deafness(self) -> None:
        if self._visits or not self._wanted:
            self._last_heard = time.monotonic()
        silence = time.monotonic() - self._last_heard
        if silence >= DEAF_S:
            self._report(
                "bluetooth",
                "Bluetooth hears no device at all. If one is awake, try `systemctl restart bluetooth`.",
            )
        if silence >= POWER_CYCLE_S and not self._power_cycled and self._radio.is_bluez:
            from drivers.ble.bluez import power_cycle

            self._power_cycled = True
            await power_cycle(self._radio.adapter)

    def _heard(self, device: BLEDevice, _: AdvertisementData) -> None:
        self._last_heard, self._power_cycled = time.monotonic(), False
        self._report("bluetooth", None)
        address = device.address.upper()
        if address in self._wanted and address not in self._visits:
            self._waiting[address] = device
            self._wake.set()

    async def _attend(self, device: BLEDevice, tried: asyncio.Event) -> None:
        address, fruitful = device.address.upper(), False
        idle = self._idle_visits.get(address, 0) + 1
        try:
            async with self._radio.connect(device) as link:
                tried.set()
                self._report(address, None)
                fruitful = await self._visit(address, link)
        except Exception as error:  # one device must not end the others' visits
            log.info("%s: %s", address, explain(error), exc_info=not isinstance(error, RADIO_ERRORS))
            if idle >= FAILURES_WORTH_TELLING:
                self._report(address, f"{device.name or address} cannot be read: {explain(error)}.")
        tried.set()
        # A cuff goes on advertising after a transfer. Visiting it again and again would drain its battery.
        self._idle_visits[address] = idle = 0 if fruitful else min(idle, 10)
        await asyncio.sleep(min(SHORTEST_REST_S * 2**idle, LONGEST_REST_S))

    def _ended(self, address: str, tried: asyncio.Event, _: object) -> None:
        del self._visits[address]
        tried.set()
        self._wake.set()  # only a new scanner is sure to report an unchanged advertisement
