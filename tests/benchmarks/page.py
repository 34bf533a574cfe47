"""The page's speed and the daemon's memory with five years of data, while a strap streams.

An argument names another `cardiod` program, such as one in an environment with nothing else installed.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from simulators.laboratory import exercise_test_file
from simulators.person import VirtualPerson
from simulators.strap import Strap
from simulators.watch import write_history
from tests.support.processes import CARDIOD, Mosquitto, wait_until
from tests.support.radio import SimulatedBlueZ

DAYS, REQUESTS = 5 * 365, 40
fetch = build_opener(ProxyHandler({})).open


def main(program=CARDIOD):
    def cardiod(*arguments):
        return subprocess.check_output([program, *arguments], stdin=subprocess.DEVNULL, text=True)

    with tempfile.TemporaryDirectory() as scratch, Mosquitto() as broker, SimulatedBlueZ() as bluez:
        Path(scratch, "cardiod.toml").touch()
        os.environ.update(
            CARDIOD_CONFIG=f"{scratch}/cardiod.toml",
            CARDIOD_DATA_DIR=f"{scratch}/data",
            CARDIOD_MQTT_URL=broker.url,
            CARDIOD_WEB_LISTEN="127.0.0.1:0",
            DBUS_SYSTEM_BUS_ADDRESS=bluez.bus_address,
            TZ="Europe/Berlin",
        )
        person, history = VirtualPerson(7, DAYS, time.time(), effect_mmhg=4), Path(scratch, "history")
        write_history(person, history)
        (history / "test.csv").write_bytes(exercise_test_file(person))
        print(cardiod("import", history), end="")
        cardiod("pair", bluez.add(Strap()).address)
        with subprocess.Popen([program, "run"]) as daemon:
            try:
                measure(wait_until(lambda: json.loads(cardiod("status", "--json"))["page"]), daemon.pid)
            finally:
                daemon.terminate()


def measure(url, pid):
    print(f"The first request: {timed(url)[0]:.0f} ms")
    wait_until(lambda: time.sleep(2) or b"Gas exchange" in timed(url)[1], 900)
    wait_until(lambda: json.load(fetch(f"{url}live?person=me"))["bpm"])
    for path in ("", "?period=year", "?period=all", "live?person=me"):
        before = cpu_ms(pid)
        times, bodies = zip(*(timed(url + path) for _ in range(REQUESTS)), strict=True)
        print(
            f"/{path}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms, "
            f"CPU {(cpu_ms(pid) - before) / REQUESTS:.0f} ms, {len(bodies[0]) / 1024:.0f} KiB"
        )
    for days, first in ((90, ""), (DAYS, time.strftime("%F", time.gmtime(time.time() - DAYS * 86400)))):
        print(f"A report of {days} days: {timed(f'{url}report?from={first}')[0] / 1000:.1f} s")
    fetch(f"{url}upload?name=large", bytes(100 << 20)).close()
    memory = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    now, peak = (int(memory[key].split()[0]) / 1024 for key in ("VmRSS", "VmHWM"))
    print(f"The daemon after all that and an upload of 100 MiB: {now:.1f} MiB, at most {peak:.1f} MiB")


def timed(url):
    began = time.perf_counter()
    with fetch(url) as response:
        body = response.read()
    return 1000 * (time.perf_counter() - began), body


def cpu_ms(pid):
    ticks = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return 1000 * sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    main(*sys.argv[1:])
