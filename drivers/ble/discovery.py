"""Finding devices, and telling a strap from a cuff."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData

from drivers.ble import cuff, strap
from drivers.ble.omron import models, session
from drivers.ble.radio import NO_RSSI, Radio
from drivers.waiting import wait_for_event

Kind = Literal["strap", "cuff"]
SCAN_RESPONSE_S = 1.5


@dataclass(frozen=True, slots=True)
class Sighting:
    address: str
    name: str | None
    kind: Kind | None
    rssi: int
    model: str | None


def kind_of(services: Collection[str], name: str | None = None) -> Kind | None:
    if cuff.SERVICE in services or session.SERVICE in services or models.advertised_code(name) is not None:
        return "cuff"
    return "strap" if strap.SERVICE in services else None


async def scan(radio: Radio, seconds: float) -> list[Sighting]:
    """Everything that is heard in this time, nearest first."""
    found = {}

    def heard(device: BLEDevice, advertisement: AdvertisementData) -> None:
        name, model = advertisement.local_name, models.advertised_as(advertisement.local_name)
        kind = kind_of(advertisement.service_uuids, name)
        found[device.address] = Sighting(
            device.address, name, kind, advertisement.rssi, model.name if model else None
        )

    async with radio.scanning(heard):
        await asyncio.sleep(seconds)
    return sorted(found.values(), key=lambda sighting: -sighting.rssi)


async def find(radio: Radio, address: str, seconds: float) -> tuple[BLEDevice, AdvertisementData] | None:
    for device in await radio.connected():  # a strap that the daemon is reading does not advertise
        services = device.details["props"].get("UUIDs", [])
        if device.address.upper() == address and kind_of(services) == "strap":
            return device, AdvertisementData(device.name, {}, {}, services, None, NO_RSSI, ())

    found: list[tuple[BLEDevice, AdvertisementData]] = []
    seen, named = asyncio.Event(), asyncio.Event()

    def heard(device: BLEDevice, advertisement: AdvertisementData) -> None:
        if device.address.upper() == address:
            found.append((device, advertisement))
            seen.set()
            if advertisement.local_name:
                named.set()

    async with radio.scanning(heard):
        if await wait_for_event(seen, seconds):
            await wait_for_event(named, SCAN_RESPONSE_S)  # the name, and so the model, may come second
    return found[-1] if found else None
