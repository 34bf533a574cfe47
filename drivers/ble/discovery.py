"""Finding devices, and telling a strap from a cuff."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData

from drivers.ble import cuff, strap
from drivers.ble.radio import Radio

Kind = Literal["strap", "cuff"]


@dataclass(frozen=True, slots=True)
class Sighting:
    address: str
    name: str | None
    kind: Kind | None
    rssi: int


def kind_of(services: Collection[str]) -> Kind | None:
    if cuff.SERVICE in services:
        return "cuff"
    return "strap" if strap.SERVICE in services else None


async def scan(radio: Radio, seconds: float) -> list[Sighting]:
    """Everything that is heard in this time, nearest first."""
    found = {}

    def heard(device: BLEDevice, advertisement: AdvertisementData) -> None:
        kind = kind_of(advertisement.service_uuids)
        found[device.address] = Sighting(device.address, advertisement.local_name, kind, advertisement.rssi)

    async with radio.scanning(heard):
        await asyncio.sleep(seconds)
    return sorted(found.values(), key=lambda sighting: -sighting.rssi)


async def find(radio: Radio, address: str, seconds: float) -> tuple[BLEDevice, AdvertisementData] | None:
    found: asyncio.Queue[tuple[BLEDevice, AdvertisementData]] = asyncio.Queue()

    def heard(device: BLEDevice, advertisement: AdvertisementData) -> None:
        if device.address.upper() == address:
            found.put_nowait((device, advertisement))

    async with radio.scanning(heard):
        try:
            return await asyncio.wait_for(found.get(), seconds)
        except TimeoutError:
            return None
