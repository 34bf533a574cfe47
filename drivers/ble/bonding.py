"""Making and removing the bond that a cuff demands."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import TYPE_CHECKING

from bleak.exc import BleakDBusError, BleakDeviceNotFoundError

from drivers.ble.radio import STEP_S, DeviceError, Link, Radio

if TYPE_CHECKING:
    from drivers.ble.bluez import AskPasskey

BOND_S = 60
OWN_BONDING_S = 0.5


def answering(radio: Radio, address: str, ask_passkey: AskPasskey) -> AbstractAsyncContextManager[None]:
    """To be entered before connecting, since some cuffs ask for a bond themselves."""
    if not radio.is_bluez:
        return nullcontext()
    from drivers.ble.bluez import pairing_agent

    return pairing_agent(address, ask_passkey)


async def bond(radio: Radio, link: Link) -> None:
    async with asyncio.timeout(BOND_S):
        while not await _paired(link):
            await asyncio.sleep(OWN_BONDING_S)
    if radio.is_bluez:
        from drivers.ble.bluez import bond_was_kept

        if not await bond_was_kept(link.client.address.upper()):
            raise DeviceError("the bond was not kept. Put it in pairing mode and try again")


async def remove_bond(radio: Radio, address: str) -> bool:
    """False if the system did not know the device."""
    try:
        async with asyncio.timeout(STEP_S):
            await radio.client(address).unpair()
    except BleakDeviceNotFoundError:
        return False
    return True


async def _paired(link: Link) -> bool:
    """False while a bonding that the cuff began is under way."""
    try:
        await link.client.pair()
    except BleakDBusError as error:
        reason = error.dbus_error.rpartition(".")[2]
        if reason.startswith("Authentication"):
            raise DeviceError(
                f"it refused ({reason}). Put it in pairing mode, "
                "and if it shows a passkey, type that when asked or give it with --passkey"
            ) from None
        if reason not in ("InProgress", "AlreadyExists"):
            raise
        return reason == "AlreadyExists"
    return True
