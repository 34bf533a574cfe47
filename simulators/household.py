"""The made-up person at home: wearing a strap, and using a cuff now and then."""

import asyncio
import random
import time
from collections.abc import Callable
from datetime import timedelta

from simulators.cuffs import ResendingCuff, record
from simulators.peripheral import Peripheral
from simulators.person import VirtualPerson
from simulators.strap import Strap

FIRST_MEASUREMENT_S, BETWEEN_MEASUREMENTS_S = 2, 20


class Household:
    """With a guest, the person is the cuff's user 1, and it holds a reading of user 2."""

    def __init__(self, seed: int, *, with_guest: bool = False) -> None:
        self.person = VirtualPerson(seed, days=90, end=time.time(), effect_mmhg=5)
        self.cuff = ResendingCuff()
        self.devices: list[Peripheral] = [Strap(), self.cuff]
        self.user = 1 if with_guest else None
        self._random = random.Random(seed)
        if with_guest:
            self.cuff.store(record(118, 76, 71, self.cuff.clock - timedelta(hours=3), user=2))

    async def live(self) -> None:
        await asyncio.sleep(FIRST_MEASUREMENT_S)
        while True:
            usual = self._random.choice(self.person.measurements[-20:])
            self.cuff.measure(usual.systolic, usual.diastolic, usual.pulse, self.user)
            await asyncio.sleep(BETWEEN_MEASUREMENTS_S)


async def serve_on_dbus(seed: int, say: Callable[[str], None]) -> None:
    from simulators.bluez import BlueZ  # dbus-fast is installed on Linux only
    from simulators.dbus_objects import private_bus

    household = Household(seed)
    async with private_bus() as address:
        bluez = BlueZ(address, household.devices)
        await bluez.start()
        say(f"export DBUS_SYSTEM_BUS_ADDRESS='{address}'")
        for device in household.devices:
            say(f"cardiod pair {device.address}  # {device.name}")
        try:
            await household.live()
        finally:
            await bluez.stop()
