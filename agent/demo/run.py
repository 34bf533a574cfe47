"""The real daemon in a temporary folder, with simulated devices and an embedded broker."""

import asyncio
import logging
import socket
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from agent.daemon import serve
from agent.errors import Failure
from agent.intake import pairing
from agent.intake.files import Importer
from agent.mqtt.connection import brokers, connect
from agent.settings import Data, Mqtt, Settings
from agent.store import people
from agent.store.database import Store
from drivers.ble.radio import Radio
from simulators.household import Household
from simulators.in_process import backends
from simulators.watch import write_history

LOOPBACK = "127.0.0.1"


async def run_demo(seconds: float | None, on_message: Callable[[str, bytes], None]) -> None:
    async with _embedded_broker() as mqtt, connect(brokers(mqtt)[0], mqtt, "viewer") as viewer:
        viewer.subscribe("cardiod/#", on_message)
        alive = asyncio.create_task(viewer.keep_alive())
        try:
            await run_household(mqtt, seconds)
        finally:
            alive.cancel()


async def run_household(mqtt: Mqtt, seconds: float | None = None) -> None:
    household = Household(seed=1)
    radio = Radio("", *backends(household.devices))
    with tempfile.TemporaryDirectory(prefix="cardiod-demo-") as folder:
        with Store(Path(folder)) as store:
            person = people.add(
                store, "Demo", born="1975-04-12", sex="female", timezone=household.person.zone.key
            )
            write_history(household.person, Path(folder, "history"))
            Importer(store, person).run([Path(folder, "history")])
            for device in household.devices:
                await pairing.pair(store, radio, pairing.Request(device.address, person))

        life = asyncio.create_task(household.live())
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await serve(Settings(Data(folder), mqtt), radio)
        finally:
            life.cancel()


@asynccontextmanager
async def _embedded_broker() -> AsyncIterator[Mqtt]:
    try:
        from amqtt.broker import Broker
    except ImportError:
        raise Failure(
            'The demo needs its broker. In cardiod\'s source folder, run: pip install ".[demo]"'
        ) from None
    for noisy in ("amqtt", "transitions"):
        logging.getLogger(noisy).setLevel(logging.CRITICAL)
    with socket.create_server((LOOPBACK, 0)) as probe:
        address = f"{LOOPBACK}:{probe.getsockname()[1]}"
    broker = Broker(
        {
            "listeners": {"default": {"type": "tcp", "bind": address}},
            "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
        }
    )
    await broker.start()
    try:
        yield Mqtt(url=f"mqtt://{address}", protocol="3.1.1", node="demo")
    finally:
        await broker.shutdown()
