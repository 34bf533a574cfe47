"""The unchanged daemon through the simulated BlueZ, at full length. It takes about seven minutes."""

import os
import subprocess
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from simulators import cuffs
from simulators.cuffs import SendOnceCuff, record
from simulators.omron import MemoryOmron
from simulators.strap import Strap
from tests.support.processes import CARDIOD, Daemon, Mosquitto, Subscriber, wait_until
from tests.support.radio import SimulatedBlueZ

VISITS = 300


def pair(bluez, device, *options):
    subprocess.run([CARDIOD, "pair", bluez.add(device).address, *options], check=True, capture_output=True)
    return device


def seconds_until(condition):
    start = time.monotonic()
    wait_until(condition, 200)
    return time.monotonic() - start


def hang_ups(bluez, cuff, daemon, subscriber):
    for visit in range(1, VISITS + 1):
        bluez.do(
            cuff.store, record(100 + visit % 60, 70, 60, cuff.clock - timedelta(hours=VISITS + 2 - visit))
        )
        subscriber.wait("unassigned/reading", visit)
        if visit in (20, VISITS):
            time.sleep(2)
            print(f"after {visit} visits: {daemon.descriptors()} descriptors, {daemon.memory_mib():.1f} MiB")
    readings = subscriber.on("unassigned/reading")
    print(f"{len(readings)} messages for {len({each['id'] for each in readings})} readings")


def whole_memory(bluez, subscriber):
    evolv, before = pair(bluez, MemoryOmron(), "--shared"), len(subscriber.on("unassigned/reading"))
    for day in range(100, 0, -1):
        bluez.do(evolv.remember, 120, 80, 60, evolv.clock - timedelta(days=day))
    taken = seconds_until(lambda: len(subscriber.on("unassigned/reading")) == before + 100)
    print(f"an Evolv's 100 records reach the subscriber after {taken:.1f} s")


def deafness(bluez, cuff, daemon):
    bluez.deaf = True
    cuff.measure(120, 80)
    told = seconds_until(lambda: "hears no device" in daemon.log)
    print(f"deaf: told after {told:.0f} s, cured after {told + seconds_until(lambda: not cuff.memory):.0f} s")


def restarts(bluez, subscriber):
    pair(bluez, Strap())
    subscriber.wait("me/heart_rate")
    for crash in (False, True):
        bluez.do(bluez.stop, crash=crash)
        time.sleep(2)
        heard = len(subscriber.on("me/heart_rate"))
        bluez.do(bluez.start)
        taken = seconds_until(lambda heard=heard: len(subscriber.on("me/heart_rate")) > heard)
        print(f"bluetoothd {'crashed' if crash else 'restarted'}: heart rate {taken:.1f} s after its return")


def main():
    cuffs.LINGER_S = 0.02
    with (
        tempfile.TemporaryDirectory() as folder,
        SimulatedBlueZ() as bluez,
        Mosquitto() as broker,
        Subscriber(broker) as subscriber,
        Daemon(Path(folder, "log")) as daemon,
    ):
        Path(folder, "cardiod.toml").touch()
        os.environ.update(
            CARDIOD_CONFIG=f"{folder}/cardiod.toml",
            CARDIOD_DATA_DIR=f"{folder}/data",
            CARDIOD_MQTT_URL=broker.url,
            CARDIOD_MQTT_NODE="test",
            CARDIOD_WEB_LISTEN="127.0.0.1:0",
            DBUS_SYSTEM_BUS_ADDRESS=bluez.bus_address,
        )
        cuff = pair(bluez, SendOnceCuff(), "--shared")  # readings without an owner start no fitting
        daemon.start()
        hang_ups(bluez, cuff, daemon, subscriber)
        whole_memory(bluez, subscriber)
        deafness(bluez, cuff, daemon)
        restarts(bluez, subscriber)
        daemon.stop()


if __name__ == "__main__":
    main()
