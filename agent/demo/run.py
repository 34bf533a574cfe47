"""The real daemon in a temporary folder, with simulated devices and an embedded broker."""

import asyncio
import logging
import socket
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from pathlib import Path

from agent.daemon import serve
from agent.errors import Failure
from agent.intake import pairing
from agent.intake.files import Importer
from agent.mqtt.connection import brokers, connect
from agent.settings import Data, Mqtt, Settings, Web
from agent.store import notes, people
from agent.store.database import Store
from agent.store.people import Person
from agent.times import DAY
from agent.web.site import log_address
from drivers.ble.radio import Radio
from simulators.household import Household
from simulators.in_process import backends
from simulators.laboratory import exercise_test_file
from simulators.person import VirtualPerson
from simulators.watch import write_history

LOOPBACK = "127.0.0.1"


async def run_demo(
    seconds: float | None, on_message: Callable[[str, bytes], None], on_page: Callable[[str], None]
) -> None:
    async with _embedded_broker() as mqtt, connect(brokers(mqtt)[0], mqtt, "viewer") as viewer:
        viewer.subscribe("cardiod/#", on_message)
        alive = asyncio.create_task(viewer.keep_alive())
        try:
            await run_household(mqtt, seconds, on_page)
        finally:
            alive.cancel()


async def run_household(
    mqtt: Mqtt, seconds: float | None = None, on_page: Callable[[str], None] = log_address
) -> None:
    household = Household(seed=1, with_guest=True)
    radio = Radio("", *backends(household.devices))
    with tempfile.TemporaryDirectory(prefix="cardiod-demo-") as folder:
        with Store(Path(folder)) as store:
            person = move_in(store, household.person)
            for device in household.devices:
                users = {household.user: person} if device is household.cuff and household.user else {}
                await pairing.pair(store, radio, pairing.Request(device.address, person, users))

        life = asyncio.create_task(household.live())
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await serve(Settings(Data(folder), mqtt, web=Web(f"{LOOPBACK}:0")), radio, on_page)
        finally:
            life.cancel()


def move_in(store: Store, virtual: VirtualPerson) -> Person:
    """The made-up person with all their history."""
    details = {"born": "1975-04-12", "sex": "female", "height_cm": 168, "weight_kg": 66}
    person = people.add(store, "Demo", timezone=virtual.zone.key, **details)
    history = store.folder / "history"
    write_history(virtual, history)
    (history / "exercise-test.csv").write_bytes(exercise_test_file(virtual))
    Importer(store, person).run([history])
    written = datetime.fromtimestamp(int(virtual.end - 12 * DAY), virtual.zone)
    notes.add(store, person.id, written, "Began walking to work, about 25 minutes each way.")
    return person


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
