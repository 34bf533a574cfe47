"""Noticing that the radio has stopped hearing, which it does without a word, and curing that."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from bleak.exc import BleakBluetoothNotAvailableError

from drivers.ble.radio import RADIO_ERRORS, Radio, explain
from drivers.waiting import wait_for_event

log = logging.getLogger(__name__)

RENEW_S, DEAF_S, POWER_CYCLE_S = 20, 55, 75  # of silence: a new scanner, a word in `status`, off and on
POWER_CYCLE_AGAIN_S = 3600
BUS_RETRY_S = 5
DEAF = "Bluetooth hears no device at all. If one is awake, try `systemctl restart bluetooth`."


class Hearing:
    """Setting `wake` ends the present scanner."""

    def __init__(self, radio: Radio, report: Callable[[str | None], None], wake: asyncio.Event) -> None:
        self._radio, self._report, self._wake = radio, report, wake
        self._cache_is_stale = self._tried_fresh_cache = False
        self._last_heard = time.monotonic()
        self._power_cycle_s: float = POWER_CYCLE_S

    def heard(self) -> None:
        self._restart_count()
        self._report(None)

    def failed(self, error: Exception, *, in_use: bool) -> None:
        self._report(f"Bluetooth is unavailable: {explain(error)}. Trying again.")
        self._restart_count()
        # A scanner that could not be stopped blocks every new one for as long as its connection lasts.
        if not (in_use or self._tried_fresh_cache or isinstance(error, BleakBluetoothNotAvailableError)):
            self._cache_is_stale = self._tried_fresh_cache = True

    async def follow_bluetoothd(self) -> None:
        """When it crashes, bleak goes on believing in its scanner and its links."""
        if not self._radio.is_bluez:
            return
        from drivers.ble import bluez

        while True:
            try:
                await bluez.on_each_start_and_stop(self._bluetoothd_changed)
            except Exception as error:  # noqa: BLE001 - the scanner meets the same fault, and reports it
                log.debug("cannot follow bluetoothd: %r", error)
            await asyncio.sleep(BUS_RETRY_S)

    async def prepare(self) -> None:
        if self._cache_is_stale and self._radio.is_bluez:
            from drivers.ble import bluez

            self._cache_is_stale = False
            await bluez.drop_bleaks_cache()

    async def until_doubtful(self) -> None:
        """Called with a scanner running."""
        self._tried_fresh_cache = False
        if self._silence_s < DEAF_S:
            self._report(None)
        while not await wait_for_event(self._wake, RENEW_S) and self._silence_s < RENEW_S:
            pass

    async def treat(self, *, expected: bool) -> None:
        """A silent cuff is normal. The sign is to hear no device at all while one is `expected`."""
        if not expected:
            self._restart_count()
        if self._silence_s >= DEAF_S:
            self._report(DEAF)
        if self._silence_s >= self._power_cycle_s and self._radio.is_bluez:
            from drivers.ble import bluez

            self._power_cycle_s = self._silence_s + POWER_CYCLE_AGAIN_S
            with suppress(*RADIO_ERRORS):  # it stays deaf, and `status` goes on saying so
                await bluez.power_cycle(self._radio.adapter)

    @property
    def _silence_s(self) -> float:
        return time.monotonic() - self._last_heard

    def _restart_count(self) -> None:
        self._last_heard, self._power_cycle_s = time.monotonic(), POWER_CYCLE_S

    def _bluetoothd_changed(self) -> None:
        self._cache_is_stale, self._tried_fresh_cache = True, False
        self._wake.set()
