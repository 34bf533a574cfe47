"""Pairing: find out what a device is, bond with it if it is a cuff, and remember whose it is."""

import asyncio
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bleak.exc import BleakDeviceNotFoundError

from agent.errors import Failure
from agent.intake import cuff
from agent.intake.cuff_visit import visit_cuff
from agent.store import devices
from agent.store.database import Store
from agent.store.devices import Device
from agent.store.people import Person
from agent.store.writer import Writer
from drivers.ble import discovery
from drivers.ble.radio import RADIO_ERRORS, Link, Radio, explain

if TYPE_CHECKING:
    from drivers.ble.bluez import AskPasskey

SEARCH_S, BOND_S = 30, 60


async def _no_passkey() -> None:
    return None


@dataclass(frozen=True, slots=True)
class Request:
    address: str
    person: Person | None
    users: dict[int, Person] = field(default_factory=dict)
    shared: bool = False
    ask_passkey: "AskPasskey" = _no_passkey


async def pair(store: Store, radio: Radio, request: Request) -> Device:
    try:
        if not (found := await discovery.find(radio, request.address, SEARCH_S)):
            raise Failure(
                f"{request.address} was not heard in {SEARCH_S} s. Put a strap on, or a cuff in pairing mode."
            )
        async with AsyncExitStack() as stack:
            if radio.is_bluez:
                from drivers.ble.bluez import pairing_agent

                # Before connecting, since some cuffs ask for a bond themselves.
                await stack.enter_async_context(pairing_agent(request.address, request.ask_passkey))
            link = await stack.enter_async_context(radio.connect(found[0]))
            return await _adopt(store, radio, link, request, found[1].local_name or request.address)
    except RADIO_ERRORS as error:
        raise Failure(f"Pairing with {request.address} failed: {explain(error)}.") from None


async def unpair(store: Store, radio: Radio, address: str) -> str | None:
    """Its readings stay. Returns why BlueZ may still hold the bond, if it could not be told."""
    cuff.end_transfer(store, address, complete=False)
    if not devices.forget(store, address):
        raise Failure(f"{address} is not paired. `cardiod status` lists the devices.")
    try:
        with suppress(BleakDeviceNotFoundError):
            await asyncio.wait_for(radio.client(address).unpair(), BOND_S)
    except RADIO_ERRORS as error:
        return explain(error)
    return None


async def _adopt(store: Store, radio: Radio, link: Link, request: Request, name: str) -> Device:
    kind = discovery.kind_of(link.services)
    if kind is None:
        raise Failure(f"{name!r} is not supported: it has no heart-rate or blood-pressure service.")
    if kind == "strap" and (request.person is None or request.users or request.shared):
        raise Failure(
            f"{name!r} is a strap, which belongs to one person: give --person, not --user or --shared."
        )
    if kind == "cuff":
        await _bond(radio, link, request.address)

    device = Device(
        request.address, kind, name, request.person.id if request.person else None, request.shared
    )
    with store.write():
        devices.save(store, device)
        for slot, owner in request.users.items():
            cuff.claim_slot(store, device.address, slot, owner)
    if kind == "cuff":
        # Some cuffs finish pairing only once they have the time, and send their records only once.
        with Writer(store.folder) as write, suppress(*RADIO_ERRORS):
            await visit_cuff(store, write, device, link, pairing=True)
    return device


async def _bond(radio: Radio, link: Link, address: str) -> None:
    try:
        await asyncio.wait_for(link.client.pair(), BOND_S)
    except RADIO_ERRORS as error:
        if "Authentication" in str(error):
            raise Failure(
                f"{address} refused to pair ({error}). Put it in pairing mode, "
                "and if it shows a passkey, type that when asked or give it with --passkey."
            ) from None
        if "AlreadyExists" not in str(error):
            raise
    if radio.is_bluez:
        from drivers.ble.bluez import bond_was_kept

        if not await bond_was_kept(address):
            raise Failure(
                f"{address} paired, but the bond was not kept. Put it in pairing mode and try again."
            )
