"""A simulated bluetoothd, against which the unchanged daemon and bleak's real Linux code run."""

import asyncio
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from dbus_fast import DBusError, Message, MessageType, Variant
from dbus_fast.aio import MessageBus

from simulators.dbus_objects import ObjectTree
from simulators.peripheral import Peripheral

ADAPTER = "/org/bluez/hci0"
ADVERTISING_S = 0.05
WATCH_CLIENTS = "type='signal',member='NameOwnerChanged'"


def path_of(device: Peripheral) -> str:
    return f"{ADAPTER}/dev_{device.address.replace(':', '_')}"


def characteristics_of(device: Peripheral) -> dict[str, tuple[str, str, list[str]]]:
    """By path: the service's UUID, the characteristic's, and its flags."""
    found, handles = {}, count(1)
    for service, characteristics in device.services.items():
        service_path = f"{path_of(device)}/service{next(handles):04x}"
        for uuid, flags in characteristics.items():
            found[f"{service_path}/char{next(handles):04x}"] = service, uuid, flags
    return found


def error(name: str, text: str) -> DBusError:
    return DBusError(f"org.bluez.Error.{name}", text)


@dataclass
class Link:
    bluez: BlueZ
    device: Peripheral

    def notify(self, uuid: str, data: bytes) -> None:
        for path, (_, each, _) in characteristics_of(self.device).items():
            if each == uuid and self.bluez.subscribers[path]:
                self.bluez.tree.change(path, Value=data)

    def hang_up(self) -> None:
        self.device.disconnected()
        self.bluez.tree.change(path_of(self.device), ServicesResolved=False, Connected=False)
        self.bluez.tree.remove_below(path_of(self.device) + "/")


class BlueZ:
    """Faults: `stop` with `crash`, `set_power`, and the attributes below.

    `deaf` hears nothing until the power is cycled. With `steady_signal`, a scanner is told of a device only
    once. The addresses in `unresponsive` answer nothing once connected; those in `unreachable` never connect.
    """

    def __init__(self, bus_address: str, devices: Sequence[Peripheral]) -> None:
        self.bus_address, self.devices = bus_address, devices
        self.bonds: set[str] = set()
        self.deaf, self.aborted_connections = False, 0
        self.unresponsive: set[str] = set()
        self.unreachable: set[str] = set()
        self.steady_signal = False
        self.discoveries = self.power_cycles = self.connections_while_scanning = 0

    async def start(self) -> None:
        self.bus = await MessageBus(self.bus_address).connect()
        self.tree = ObjectTree(self.bus)
        self.scanners: set[str] = set()
        self.subscribers: defaultdict[str, set[str]] = defaultdict(set)
        self.agent: tuple[str, str] | None = None
        self._tasks = {asyncio.create_task(self._listen())}
        self.bus.add_message_handler(self._on_message)
        bus_itself = "org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus"
        await self.bus.call(Message(*bus_itself, "AddMatch", signature="s", body=[WATCH_CLIENTS]))
        await self.bus.request_name("org.bluez")
        self.tree.add(ADAPTER, "org.bluez.Adapter1", Powered=True, Discovering=False, Roles=["central"])
        for device in self.devices:
            if device.address in self.bonds:
                self._add(device)

    async def stop(self, *, crash: bool = False) -> None:
        """A crash tells nobody anything."""
        for device in self.devices:
            device.disconnected() if crash else device.hang_up()
        if not crash:
            self.tree.remove_below("/")
            await asyncio.sleep(ADVERTISING_S)
        for task in self._tasks:
            task.cancel()
        self.bus.disconnect()

    def set_power(self, on: bool) -> None:
        """Switching off ends every discovery without a word, and cures deafness."""
        self.deaf = False
        self.power_cycles += not on
        self.scanners.clear()
        for device in self.devices:
            device.hang_up()
        self.tree.change(ADAPTER, Powered=on, Discovering=False)

    def forget_strangers(self) -> None:
        """As happens 30 s after a device without a bond was last heard."""
        for device in self.devices:
            if device.address not in self.bonds and not device.central:
                self.tree.remove_below(path_of(device))

    async def _listen(self) -> None:
        while True:
            await asyncio.sleep(ADVERTISING_S)
            for device in self.devices:
                if self.scanners and device.advertising and not self.deaf:
                    self._hear(device)

    def _hear(self, device: Peripheral) -> None:
        if (path := path_of(device)) not in self.tree.objects:
            self._add(device)
        if not (self.steady_signal and self.tree.get(path, "RSSI")):
            self.tree.change(path, RSSI=random.randint(-70, -50), **self._advertised(device))

    def _advertised(self, device: Peripheral) -> dict[str, Any]:
        data = {company: Variant("ay", each) for company, each in device.manufacturer_data.items()}
        return {
            "Name": device.name,
            "UUIDs": list(device.services)[:1],
            "ManufacturerData": Variant("a{qv}", data),
        }

    def _add(self, device: Peripheral) -> None:
        bonded = device.address in self.bonds
        self.tree.add(
            *(path_of(device), "org.bluez.Device1"),
            **dict.fromkeys(("Connected", "ServicesResolved", "Trusted"), False),
            **self._advertised(device),
            Address=device.address,
            Alias=device.name,
            Adapter=Variant("o", ADAPTER),
            Paired=bonded,
            Bonded=bonded,
        )

    def _on_message(self, message: Message) -> bool:
        if message.member == "NameOwnerChanged" and not message.body[2]:
            for clients in (self.scanners, *self.subscribers.values()):
                clients.discard(message.body[0])
            self.agent = None if self.agent and self.agent[0] == message.body[0] else self.agent
        if message.message_type != MessageType.METHOD_CALL:
            return False
        task = asyncio.create_task(self._answer(message))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return True

    async def _answer(self, message: Message) -> None:
        path = message.path or ""
        device = next((each for each in self.devices if path.startswith(path_of(each))), None)
        try:
            if path not in ("/", "/org/bluez", *self.tree.objects):
                raise DBusError("org.freedesktop.DBus.Error.UnknownObject", path)
            if device is None or message.member == "Set":
                signature, *body = self._on_adapter(message, path) or ("",)
            elif path == path_of(device):
                signature, *body = await self._on_device(message, device) or ("",)
            else:
                signature, *body = await self._on_characteristic(message, path, device) or ("",)
            await self.bus.send(Message.new_method_return(message, signature, body))
        except DBusError as failure:
            await self.bus.send(Message.new_error(message, failure.type, failure.text))

    def _on_adapter(self, message: Message, path: str) -> tuple[Any, ...] | None:
        sender = message.sender or ""
        match message.member, message.body:
            case "GetManagedObjects", _:
                return "a{oa{sa{sv}}}", self.tree.managed()
            case "Set", [_, "Powered", value]:
                self.set_power(value.value)
            case "Set", [_, name, value]:
                self.tree.change(path, **{name: value})
            case "RequestDefaultAgent", [agent_path]:
                self.agent = sender, agent_path
            case "StartDiscovery", _:
                if not self.tree.get(ADAPTER, "Powered"):
                    raise error("NotReady", "Resource Not Ready")
                if sender in self.scanners:
                    raise error("InProgress", "Operation already in progress")
                self.scanners.add(sender)
                self.discoveries += 1
            case "StopDiscovery", _:
                if sender not in self.scanners:
                    raise error("Failed", "No discovery started")
                self.scanners.remove(sender)
                for device_path in set(map(path_of, self.devices)) & set(self.tree.objects):
                    self.tree.change(device_path, RSSI=None)
            case "RemoveDevice", [device_path]:
                if device_path not in self.tree.objects:
                    raise error("DoesNotExist", "Does Not Exist")
                self.bonds.discard(self.tree.get(device_path, "Address"))
                next(each for each in self.devices if path_of(each) == device_path).hang_up()
                self.tree.remove_below(device_path)
        return None

    async def _on_device(self, message: Message, device: Peripheral) -> tuple[Any, ...] | None:
        if message.member == "Disconnect":
            device.hang_up()
            return None
        if device.central is None:
            await self._connect(device)
        if message.member == "Pair":
            await self._pair(device)
        return None

    async def _connect(self, device: Peripheral) -> None:
        path = path_of(device)
        self.connections_while_scanning += bool(self.scanners)
        if device.address in self.unreachable:
            await asyncio.Event().wait()
        if not device.advertising:
            await asyncio.sleep(1)
            raise error("Failed", "Software caused connection abort")
        self.tree.change(path, Connected=True)
        stale = device.address in self.bonds and not device.bonded
        if stale or self.aborted_connections:
            self.aborted_connections = max(self.aborted_connections - 1, 0)
            self.tree.change(path, Connected=False)
            raise error("Failed", "le-connection-key-missing" if stale else "le-connection-abort-by-local")
        device.connected(Link(self, device))
        asyncio.get_running_loop().call_later(0.01, self._resolve, device)

    def _resolve(self, device: Peripheral) -> None:
        if device.central is None:
            return
        for path, (service, uuid, flags) in characteristics_of(device).items():
            if (service_path := path.rpartition("/")[0]) not in self.tree.objects:
                self.tree.add(
                    service_path, "org.bluez.GattService1", UUID=service, Device=Variant("o", path_of(device))
                )
            parent = Variant("o", service_path)
            self.tree.add(
                path, "org.bluez.GattCharacteristic1", UUID=uuid, Service=parent, Flags=flags, Value=b""
            )
            if self.subscribers[path]:  # of a client that never let go
                device.subscribed(uuid)
        self.tree.change(path_of(device), ServicesResolved=True)

    async def _pair(self, device: Peripheral) -> None:
        if device.passkey is not None:
            ask = "org.bluez.Agent1", "RequestPasskey"
            reply = self.agent and await self.bus.call(
                Message(*self.agent, *ask, signature="o", body=[path_of(device)])
            )
            if not reply or reply.body != [device.passkey]:
                raise error("AuthenticationFailed", "Authentication Failed")
        device.bonded = self.agent is not None  # without an agent the adapter is not bondable
        if device.bonded:
            self.bonds.add(device.address)
        self.tree.change(path_of(device), Paired=True, Bonded=device.bonded)

    async def _on_characteristic(
        self, message: Message, path: str, device: Peripheral
    ) -> tuple[Any, ...] | None:
        uuid, sender = self.tree.get(path, "UUID"), message.sender or ""
        if device.address in self.unresponsive:
            await asyncio.Event().wait()
        if device.needs_bond and device.address not in self.bonds:
            raise error("NotPermitted", "Not paired")
        match message.member:
            case "ReadValue":
                self.tree.change(path, Value=(value := device.read(uuid)))
                return "ay", value
            case "WriteValue":
                device.written(uuid, bytes(message.body[0]))
            case "StartNotify":
                first = not self.subscribers[path]
                self.subscribers[path].add(sender)
                if first:
                    device.subscribed(uuid)
            case "StopNotify":
                self.subscribers[path].discard(sender)
        return None
