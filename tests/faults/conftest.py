import pytest

from agent import clock, storage, supervisor, timekeeper, worker
from agent.intake import cuff, inbox, unsaved
from agent.mqtt import publisher
from agent.store import problems, writer
from agent.store.devices import Device
from drivers.ble import cuff as cuff_driver
from drivers.ble import watcher
from simulators import cuffs
from tests.support.faults import DaemonHere
from tests.support.processes import wait_until

SHORT_WAITS = [
    (cuff_driver, "SETTLE_S", 0),
    (cuffs, "LINGER_S", 0.05),
    (inbox, "QUIET_MS", 50),
    (inbox, "SHORTEST_WAIT_S", 0.01),
    (publisher, "LONGEST_WAIT_S", 0.2),
    (storage, "LOOK_S", 0.05),
    (supervisor, "HEALTHY_S", 0.3),
    (supervisor, "SHORTEST_WAIT_S", 0.05),
    (timekeeper, "LOOK_S", 0.05),
    (unsaved, "PATIENCE_S", 0.1),
    (watcher, "LOOK_AGAIN_S", 0.1),
    (watcher, "SHORTEST_REST_S", 0.01),
    (writer, "RETRY_S", 0.05),
]


@pytest.fixture(autouse=True)
def no_time_service(tmp_path, monkeypatch):
    monkeypatch.setattr(clock, "TIMESYNC", tmp_path / "absent")
    monkeypatch.setattr(clock, "OTHER_SERVICES", [])


@pytest.fixture
def here(monkeypatch):
    """The daemon in this process, not yet started."""
    for shortened in SHORT_WAITS:
        monkeypatch.setattr(*shortened)
    with DaemonHere() as daemon:
        yield daemon


@pytest.fixture
def without_results(monkeypatch):
    """Spares the tests that look at no result the start of a worker for each reading."""
    run = worker.run

    async def unless_refresh(settings, job):
        return b"[]" if isinstance(job, worker.Refresh) else await run(settings, job)

    monkeypatch.setattr(worker, "run", unless_refresh)


@pytest.fixture
def send_once(here, store, person):
    """A paired cuff, asleep, that forgets each reading as it sends it."""
    device = cuffs.SendOnceCuff()
    device.awake = False
    cuff.adopt(store, Device(device.address, "cuff", device.name, person.id), {})
    here.devices.append(device)
    return device


@pytest.fixture
def problem(store):
    """Waits until this part reports this text, or with None, until it reports nothing."""

    def wait(part, text):
        if text is None:
            return wait_until(lambda: part not in problems.current(store))
        return wait_until(lambda: text in problems.current(store).get(part, ""))

    return wait
