"""What bleak leaves to others: answering BlueZ's pairing questions, and getting over its faults."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from bleak.backends.bluezdbus.manager import get_global_bluez_manager
from bleak.backends.device import BLEDevice
from bleak.exc import BleakDBusError
from dbus_fast import BusType, DBusError, Message, MessageType, Variant, unpack_variants
from dbus_fast.aio import MessageBus
from dbus_fast.annotations import DBusObjectPath, DBusStr, DBusUInt16, DBusUInt32
from dbus_fast.service import ServiceInterface, dbus_method

AGENT_PATH = f"/org/cardiod/agent{os.getpid()}"
ADAPTER, DEVICE = "org.bluez.Adapter1", "org.bluez.Device1"
BUS_ITSELF = "org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus"
BLUEZ_OWNER = "type='signal',member='NameOwnerChanged',arg0='org.bluez'"
CALL_S, SETTLE_S, SETTLE_TRIES = 10, 0.3, 6
AskPasskey = Callable[[], Awaitable[int | None]]


class Agent(ServiceInterface):
    """The default agent is asked about every device, so this one refuses all but the one being paired."""

    def __init__(self, address: str, ask_passkey: AskPasskey) -> None:
        super().__init__("org.bluez.Agent1")
        self._path_end = "/dev_" + address.replace(":", "_")
        self._ask_passkey = ask_passkey

    def _admit(self, device: str) -> None:
        if not device.endswith(self._path_end):
            raise DBusError("org.bluez.Error.Rejected", "not the device being paired")

    @dbus_method()
    async def RequestPasskey(self, device: DBusObjectPath) -> DBusUInt32:
        self._admit(device)
        if (passkey := await self._ask_passkey()) is None:
            raise DBusError("org.bluez.Error.Rejected", "no passkey was given")
        return passkey

    @dbus_method()
    def RequestAuthorization(self, device: DBusObjectPath) -> None:
        self._admit(device)

    @dbus_method()
    def RequestConfirmation(self, device: DBusObjectPath, passkey: DBusUInt32) -> None:
        self._admit(device)

    @dbus_method()
    def AuthorizeService(self, device: DBusObjectPath, uuid: DBusStr) -> None:
        self._admit(device)

    @dbus_method()
    def DisplayPasskey(self, device: DBusObjectPath, passkey: DBusUInt32, entered: DBusUInt16) -> None:
        raise DBusError("org.bluez.Error.Rejected", "a cuff has no keys to type a passkey on")

    @dbus_method()
    def Cancel(self) -> None:
        pass

    @dbus_method()
    def Release(self) -> None:
        pass


@asynccontextmanager
async def pairing_agent(address: str, ask_passkey: AskPasskey) -> AsyncIterator[None]:
    """bleak pairs from a connection of its own, so only the default agent is asked."""
    async with _system_bus() as bus:
        bus.export(AGENT_PATH, Agent(address, ask_passkey))
        manager = "/org/bluez", "org.bluez.AgentManager1"
        with suppress(BleakDBusError):  # a strap needs none, and a cuff's bonding will say what failed
            await _call(bus, *manager, "RegisterAgent", "os", AGENT_PATH, "KeyboardOnly")
            await _call(bus, *manager, "RequestDefaultAgent", "o", AGENT_PATH)
        yield


async def bond_was_kept(address: str) -> bool:
    """BlueZ before 5.65 does not say, and is believed. The keys may follow the pairing by a moment."""
    async with _system_bus() as bus:
        for _ in range(SETTLE_TRIES):
            devices = (await _objects(bus, DEVICE)).values()
            if any(each.get("Bonded", True) for each in devices if each["Address"].upper() == address):
                return True
            await asyncio.sleep(SETTLE_S)
    return False


async def connected_devices() -> list[BLEDevice]:
    async with _system_bus() as bus:
        devices = await _objects(bus, DEVICE)
    return [
        BLEDevice(each["Address"], each.get("Name"), {"path": path, "props": each})
        for path, each in devices.items()
        if each.get("Connected")
    ]


async def on_each_start_and_stop(changed: Callable[[], None]) -> None:
    """Of bluetoothd, until the bus itself goes."""
    async with _system_bus() as bus:
        bus.add_message_handler(lambda message: changed() if message.member == "NameOwnerChanged" else None)
        await bus.call(Message(*BUS_ITSELF, "AddMatch", signature="s", body=[BLUEZ_OWNER]))
        await bus.wait_for_disconnect()  # type: ignore[no-untyped-call]


async def drop_bleaks_cache() -> None:
    """bleak has no call for this, but it ends its links and starts afresh when it loses its connection."""
    async with asyncio.timeout(CALL_S):
        if bus := (await get_global_bluez_manager())._bus:
            bus.disconnect()


async def power_cycle(adapter: str) -> None:
    """Switch the adapter off and on, unless anything at all is connected through it."""
    async with _system_bus() as bus:
        if any(device.get("Connected") for device in (await _objects(bus, DEVICE)).values()):
            return
        for path in [path for path in await _objects(bus, ADAPTER) if path.endswith(adapter)][:1]:
            setter = path, "org.freedesktop.DBus.Properties", "Set", "ssv", ADAPTER, "Powered"
            try:
                await _call(bus, *setter, Variant("b", False))
            finally:
                for _ in range(SETTLE_TRIES):
                    with suppress(BleakDBusError):  # busy, while it is still going off
                        await _call(bus, *setter, Variant("b", True))
                        break
                    await asyncio.sleep(SETTLE_S)


@asynccontextmanager
async def _system_bus() -> AsyncIterator[MessageBus]:
    bus = MessageBus(bus_type=BusType.SYSTEM)
    try:
        async with asyncio.timeout(CALL_S):
            await bus.connect()
        yield bus
    finally:
        bus.disconnect()


async def _objects(bus: MessageBus, interface: str) -> dict[str, dict[str, Any]]:
    (objects,) = await _call(bus, "/", "org.freedesktop.DBus.ObjectManager", "GetManagedObjects", "")
    return {path: unpack_variants(found[interface]) for path, found in objects.items() if interface in found}


async def _call(
    bus: MessageBus, path: str, interface: str, member: str, signature: str, *body: object
) -> Any:
    message = Message("org.bluez", path, interface, member, signature=signature, body=list(body))
    async with asyncio.timeout(CALL_S):
        reply = await bus.call(message)
    if reply.message_type == MessageType.ERROR:
        raise BleakDBusError(reply.error_name or "", reply.body)
    return reply.body
