"""The process's one scanner: it listens for paired devices and visits each as it appears."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from math import inf

from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData

from drivers.ble.hearing import Hearing
from drivers.ble.radio import RADIO_ERRORS, DeviceError, Link, Radio, explain
from drivers.waiting import wait_for_event

log = logging.getLogger(__name__)

RETRY_S = 5
QUIET_FOR_CONNECTING_S = 5
LOOK_AGAIN_S = 3
ASLEEP_S, CLAIMED_S = 2, 12  # unheard for this long, a cuff has slept, or a watch has had the strap
SHORTEST_REST_S, LONGEST_REST_S = 0.5, 20
LINK_HOLDS_S = 3  # a connection that ends sooner is no sign that the device works again
FAILURES_WORTH_TELLING = 2  # a device that has just gone to sleep fails once


@dataclass(slots=True)
class Track:
    """What is known of one paired device. It is visited once it has advertised for `patience_s`."""

    patience_s: float = 0
    free_since: float = -inf
    last_heard: float = -inf
    idle_visits: int = 0
    failures: int = 0

    def heard(self) -> bool:
        """Whether its turn has come."""
        now = time.monotonic()
        if now - self.last_heard > ASLEEP_S:
            self.idle_visits = 0
        if now - self.last_heard > CLAIMED_S:
            self.free_since = now
        self.last_heard = now
        return now - self.free_since >= self.patience_s

    def rest_s(self, *, fruitful: bool) -> float:
        """A cuff goes on advertising after a transfer, and visits without end would drain its battery."""
        self.idle_visits = 0 if fruitful else min(self.idle_visits + 1, 10)
        return min(SHORTEST_REST_S * 2.0**self.idle_visits, LONGEST_REST_S)


class Watcher:
    """`visit` says whether it brought anything new. `report` takes a part and its problem, or None."""

    def __init__(
        self,
        radio: Radio,
        visit: Callable[[str, Link], Awaitable[bool]],
        report: Callable[[str, str | None], None],
        being_paired: Callable[[str], bool],
    ) -> None:
        self._radio, self._visit, self._report, self._being_paired = radio, visit, report, being_paired
        self._tracks: dict[str, Track] = {}
        self._waiting: dict[str, BLEDevice] = {}
        self._visits: dict[str, asyncio.Task[None]] = {}
        self._wake = asyncio.Event()
        self._look_again_at = -inf
        self._links_in_doubt = True
        self._hearing = Hearing(radio, partial(report, "bluetooth"), self._wake)

    def watch(self, patience_s: Mapping[str, float]) -> None:
        """The paired addresses, each with the time for which others get the first turn at it."""
        if patience_s.keys() != self._tracks.keys():
            self._links_in_doubt = True
            self._wake.set()
        for address in self._tracks.keys() - patience_s.keys():
            del self._tracks[address]
            self._waiting.pop(address, None)
            self._report(address, None)
            if visit := self._visits.get(address):
                visit.cancel()
        for address, seconds in patience_s.items():
            self._tracks.setdefault(address, Track()).patience_s = seconds

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._hearing.follow_bluetoothd())
            while True:
                try:
                    await self._listen()
                except Exception as error:  # noqa: BLE001 - D-Bus and bleak have no common root
                    self._hearing.failed(error, in_use=bool(self._visits))
                    await wait_for_event(self._wake, RETRY_S)
                while self._waiting:
                    address, device = self._waiting.popitem()
                    tried = asyncio.Event()
                    visit = tasks.create_task(self._attend(device, self._tracks[address], tried))
                    visit.add_done_callback(partial(self._ended, address))
                    self._visits[address] = visit
                    # On a Pi's own radio scanning aborts connections, but one dead device must not stop it.
                    await wait_for_event(tried, QUIET_FOR_CONNECTING_S)

    async def _listen(self) -> None:
        """Scan until there is someone to visit, or reason to start a new scanner."""
        self._wake.clear()
        await self._hearing.prepare()
        async with self._radio.scanning(self._heard):
            await self._find_open_links()
            await self._hearing.until_doubtful()
        await self._hearing.treat(expected=bool(self._tracks) and not self._visits)

    async def _find_open_links(self) -> None:
        """BlueZ keeps the links of a daemon that was killed, and a connected device does not advertise."""
        if self._links_in_doubt and self._tracks:
            self._links_in_doubt = False
            for device in await self._radio.connected():
                address = device.address.upper()
                if self._is_due(address) and not self._being_paired(address):
                    self._waiting[address] = device
                    self._wake.set()

    def _is_due(self, address: str) -> bool:
        return address in self._tracks and address not in self._visits

    def _heard(self, device: BLEDevice, _: AdvertisementData) -> None:
        self._hearing.heard()
        if not self._is_due(address := device.address.upper()):
            return
        if self._tracks[address].heard() and not self._being_paired(address):
            self._waiting[address] = device
            self._wake.set()
        elif (now := time.monotonic()) >= self._look_again_at:
            self._look_again_at = now + LOOK_AGAIN_S * 0.9
            asyncio.get_running_loop().call_later(LOOK_AGAIN_S, self._wake.set)

    async def _attend(self, device: BLEDevice, track: Track, tried: asyncio.Event) -> None:
        address, fruitful = device.address.upper(), False
        try:
            async with self._radio.connect(device) as link:
                tried.set()
                holds = asyncio.get_running_loop().call_later(LINK_HOLDS_S, self._report, address, None)
                try:
                    fruitful = await self._visit(address, link)
                finally:
                    holds.cancel()
            track.failures = 0
            self._report(address, None)
        except Exception as error:  # one device must not end the others' visits
            log.info("%s: %s", address, explain(error), exc_info=not isinstance(error, RADIO_ERRORS))
            track.failures += 1
            if track.failures >= FAILURES_WORTH_TELLING or isinstance(error, DeviceError):
                self._report(address, f"{device.name or 'The device'} ({address}): {explain(error)}.")
        finally:
            tried.set()
        await asyncio.sleep(track.rest_s(fruitful=fruitful))

    def _ended(self, address: str, _: object) -> None:
        del self._visits[address]
        if track := self._tracks.get(address):
            track.last_heard = time.monotonic()
            self._links_in_doubt |= track.failures > 0
        self._wake.set()  # only a new scanner is sure to report an unchanged advertisement
