import pytest

from agent.store import devices, pressure
from drivers.ble import cuff, hearing, watcher
from drivers.ble.omron import cuff as omron
from drivers.ble.omron import session
from tests.support.processes import wait_until
from tests.support.radio import DaemonsRadio

SHORT_WAITS = [
    (watcher, "SHORTEST_REST_S", 0.01),
    (watcher, "RETRY_S", 0.1),
    (watcher, "LOOK_AGAIN_S", 0.1),
    (hearing, "BUS_RETRY_S", 0.1),
    (cuff, "SETTLE_S", 0),
    (session, "PROGRAM_PAUSE_S", 0.01),
    (omron, "AFTER_WRITE_S", 0),
]


@pytest.fixture
def radio(bluez, monkeypatch):
    """The daemon's radio, not yet started."""
    for shortened in SHORT_WAITS:
        monkeypatch.setattr(*shortened)
    monkeypatch.setattr("simulators.cuffs.LINGER_S", 0.05)
    with DaemonsRadio() as made:
        yield made


@pytest.fixture
def stored(store, person):
    """Waits until the person has this many readings, and gives them."""

    def wait(count, person_id=person.id):
        wait_until(lambda: len(pressure.readings(store, person_id)) >= count)
        return pressure.readings(store, person_id)

    return wait


@pytest.fixture
def visited(store):
    """Wakes a cuff, and waits until its transfer has ended."""

    def wake(device):
        before = devices.find(store, device.address).last_seen
        device.awake = True
        wait_until(lambda: devices.find(store, device.address).last_seen != before)
        return devices.find(store, device.address)

    return wake
