"""What the fault benchmarks share: a private broker and bus, and daemons that start in milliseconds."""

import multiprocessing
import os
import signal
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from agent.daemon import run_until_signal, serve
from agent.settings import load_settings
from agent.store.database import Store
from drivers.ble.radio import Radio
from tests.support.processes import Mosquitto
from tests.support.radio import SimulatedBlueZ

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload([__name__, "agent.analysis.catalogue", "agent.intake.files", "onnx"])


@contextmanager
def household():
    with tempfile.TemporaryDirectory() as folder, Mosquitto() as broker, SimulatedBlueZ() as bluez:
        Path(folder, "cardiod.toml").touch()
        os.environ |= {
            "CARDIOD_CONFIG": f"{folder}/cardiod.toml",
            "CARDIOD_DATA_DIR": f"{folder}/data",
            "CARDIOD_MQTT_URL": broker.url,
            "CARDIOD_MQTT_NODE": "test",
            "CARDIOD_WEB_LISTEN": "127.0.0.1:0",
            "DBUS_SYSTEM_BUS_ADDRESS": bluez.bus_address,
            "ORT_DISABLE_TELEMETRY": "1",
            "TZ": "Europe/Berlin",
        }
        time.tzset()
        yield broker, bluez


def opened():
    """Not held while others are killed: the next to open the database must recover it."""
    return Store(load_settings().data.path)


def run_daemon():
    run_until_signal(serve(load_settings(), Radio()))


def start(function, *arguments):
    (process := processes.Process(target=function, args=arguments, daemon=True)).start()
    return process


def kill(process):
    """With its workers, as systemd does."""
    with suppress(OSError):
        for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
            os.kill(int(child), signal.SIGKILL)
    process.kill()
    process.join()
