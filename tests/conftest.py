import json
import os
import socket
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from agent.cli import main
from agent.store import people
from agent.store.database import Store
from tests.support.processes import Daemon, Mosquitto, Subscriber, require


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test as failed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and item.config.getoption("--fail-on-skip"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test reaches the user's data or settings, the system's bus, or a broker that it did not start."""
    for name in [name for name in os.environ if name.startswith("CARDIOD_")]:
        if name != "CARDIOD_REFERENCE_DATA":
            monkeypatch.delenv(name)
    (tmp_path / "cardiod.toml").touch()
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        settings = {
            "CARDIOD_CONFIG": tmp_path / "cardiod.toml",
            "CARDIOD_DATA_DIR": tmp_path / "data",
            "CARDIOD_MQTT_URL": f"mqtt://127.0.0.1:{closed_port.getsockname()[1]}",
            "CARDIOD_MQTT_NODE": "test",
            "CARDIOD_WEB_LISTEN": "127.0.0.1:0",
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={tmp_path}/no-bus",
            "ORT_DISABLE_TELEMETRY": "1",
            "TZ": "Europe/Berlin",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, str(value))
        time.tzset()
        yield


@pytest.fixture(scope="session")
def reference():
    folder = os.environ.get("CARDIOD_REFERENCE_DATA")
    if not folder:
        pytest.skip("CARDIOD_REFERENCE_DATA does not name the reference data")
    return Path(folder)


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "data") as opened:
        yield opened


@pytest.fixture
def person(store):
    return people.choose(store, None)


class Cli:
    """The real commands, in this process."""

    def __call__(self, *arguments, status=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    def export(self, kind, *arguments):
        return json.loads(self("export", kind, "--format", "json", *arguments).stdout)


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture
def broker(monkeypatch):
    require("mosquitto")
    with Mosquitto() as started:
        monkeypatch.setenv("CARDIOD_MQTT_URL", started.url)
        yield started


@pytest.fixture
def subscriber(broker):
    with Subscriber(broker) as listening:
        yield listening


@pytest.fixture
def daemon(tmp_path):
    """`cardiod run` as a process of its own, not yet started."""
    with Daemon(tmp_path / "daemon.log") as process:
        yield process


@pytest.fixture
def bluez(monkeypatch):
    require("dbus-daemon")
    from tests.support.radio import SimulatedBlueZ

    with SimulatedBlueZ() as simulated:
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", simulated.bus_address)
        yield simulated
