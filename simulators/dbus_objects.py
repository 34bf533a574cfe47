"""A private D-Bus, and a tree of objects on it that tells of its own changes as BlueZ's does."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from dbus_fast import Message, Variant
from dbus_fast.aio import MessageBus

OBJECT_MANAGER, PROPERTIES = "org.freedesktop.DBus.ObjectManager", "org.freedesktop.DBus.Properties"
SIGNATURES = {bool: "b", str: "s", int: "n", list: "as", bytes: "ay"}
# The limit on connections is that of a system bus, where a client that leaks them fails.
CONFIG = """<busconfig><listen>unix:path={socket}</listen><auth>EXTERNAL</auth>
<limit name="max_connections_per_user">256</limit>
<policy context="default"><allow user="*"/><allow own="*"/><allow send_destination="*"/>
<allow receive_sender="*"/></policy></busconfig>"""


@asynccontextmanager
async def private_bus() -> AsyncIterator[str]:
    """Gives its address, for DBUS_SYSTEM_BUS_ADDRESS."""
    with tempfile.TemporaryDirectory(prefix="cardiod-bus-") as folder:
        config = Path(folder, "bus.conf")
        config.write_text(CONFIG.format(socket=Path(folder, "socket")))
        daemon = await asyncio.create_subprocess_exec(
            *("dbus-daemon", f"--config-file={config}", "--nofork", "--print-address"),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            assert daemon.stdout
            yield (await daemon.stdout.readline()).decode().strip()
        finally:
            daemon.kill()
            await daemon.wait()


class ObjectTree:
    """Objects of one interface each."""

    def __init__(self, bus: MessageBus) -> None:
        self.bus = bus
        self.objects: dict[str, tuple[str, dict[str, Variant]]] = {}

    def get(self, path: str, name: str) -> Any:
        found = self.objects[path][1].get(name)
        return found and found.value

    def managed(self) -> dict[str, dict[str, dict[str, Variant]]]:
        return {path: {interface: properties} for path, (interface, properties) in self.objects.items()}

    def add(self, path: str, interface: str, /, **properties: Any) -> None:
        self.objects[path] = interface, _variants(properties)
        self._signal("/", OBJECT_MANAGER, "InterfacesAdded", "oa{sa{sv}}", path, self.managed()[path])

    def change(self, path: str, **properties: Any) -> None:
        """None removes a property."""
        interface, current = self.objects[path]
        changed = _variants({name: value for name, value in properties.items() if value is not None})
        removed = [name for name in properties if name not in changed and name in current]
        for name in removed:
            del current[name]
        current.update(changed)
        if changed or removed:
            self._signal(path, PROPERTIES, "PropertiesChanged", "sa{sv}as", interface, changed, removed)

    def remove_below(self, prefix: str) -> None:
        for path in sorted((path for path in self.objects if path.startswith(prefix)), reverse=True):
            self._signal("/", OBJECT_MANAGER, "InterfacesRemoved", "oas", path, [self.objects.pop(path)[0]])

    def _signal(self, path: str, interface: str, member: str, signature: str, *body: Any) -> None:
        if self.bus.connected:
            self.bus.send(Message.new_signal(path, interface, member, signature, list(body)))


def _variants(properties: dict[str, Any]) -> dict[str, Variant]:
    return {
        name: value if isinstance(value, Variant) else Variant(SIGNATURES[type(value)], value)
        for name, value in properties.items()
    }
