"""The unchanged daemon between the simulated BlueZ and Mosquitto, on a week and on ten years of data."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from urllib.request import urlopen

import numpy as np

from simulators.cuffs import ResendingCuff, record
from simulators.strap import Strap
from tests.benchmarks.commands import TEN_YEARS, WEEK, prepared
from tests.support.processes import CARDIOD, Mosquitto, Subscriber, free_port, wait_until
from tests.support.radio import SimulatedBlueZ

CUFF_MEMORY, PACKET_S = 100, 0.02


class TimedStrap(Strap):
    """Notes when each packet left."""

    def __init__(self):
        super().__init__()
        self.left = []

    def notify(self, uuid, data):
        self.left.append(time.monotonic())
        super().notify(uuid, data)


class Home:
    def __init__(self, program, bluez, subscriber, original):
        self.program, self.bluez, self.subscriber, self.original = program, bluez, subscriber, original
        self.strap, self.cuff = bluez.add(TimedStrap()), bluez.add(ResendingCuff())
        for device in (self.strap, self.cuff):
            self.command("pair", device.address)
            device.awake = False

    def command(self, *arguments):
        subprocess.run([self.program, *arguments], check=True, capture_output=True)

    def arrivals(self, topic):
        return [each.timestamp for each in self.subscriber.messages if each.topic.endswith(f"/me/{topic}")]

    def next(self, topic, after):
        return wait_until(lambda: [each for each in self.arrivals(topic) if each > after], 600)[0] - after

    def proc(self, name):
        return Path(f"/proc/{self.daemon.pid}/{name}").read_text()

    def settle(self):
        """Until no worker has run for a second."""
        while wait_until(lambda: not self.proc(f"task/{self.daemon.pid}/children"), 600):
            time.sleep(1)
            if not self.proc(f"task/{self.daemon.pid}/children"):
                return

    def used(self):
        """CPU seconds and bytes written so far, with those of finished workers."""
        ticks = sum(map(int, self.proc("stat").split()[13:17]))
        return np.array([ticks / os.sysconf("SC_CLK_TCK"), int(self.proc("io").split()[11])])

    def cost(self, seconds):
        before = self.used()
        time.sleep(seconds)
        cpu, written = (self.used() - before) / seconds
        return f"{cpu:.2%} of a core, {written * 3600 / 1e6:.2f} MB an hour, {self.memory()}"

    def memory(self):
        return f"{int(self.proc('statm').split()[1]) * os.sysconf('SC_PAGESIZE') / 2**20:.1f} MiB"

    @contextmanager
    def running(self):
        began = time.monotonic()
        with subprocess.Popen([self.program, "run"], stderr=subprocess.DEVNULL) as self.daemon:
            try:
                print(f"  start to first forecast: {self.next('forecast', began):.2f} s")
                self.settle()
                yield
            finally:
                self.daemon.terminate()


def quiet(home, seconds):
    time.sleep(90)  # until the daemon has noted that it hears nothing
    print(f"  no device about: {home.cost(seconds)}")


def streaming(home, seconds):
    home.strap.awake = True
    home.next("heart_rate", time.monotonic())
    time.sleep(65)  # the first commit also writes what is written only once
    print(f"  a strap streaming: {home.cost(seconds)}")


def cuff(home, _):
    then = home.cuff.clock
    home.cuff.store(*(record(130, 80, 60, then - timedelta(hours=n)) for n in range(CUFF_MEMORY, 0, -1)))
    began = time.monotonic()
    wait_until(lambda: len(home.arrivals("reading")) == CUFF_MEMORY, 600)
    print(f"  a cuff's first {CUFF_MEMORY} readings: {home.arrivals('reading')[-1] - began:.2f} s")
    home.settle()
    delays, before = [], home.used()
    for systolic in range(140, 145):
        time.sleep(6)
        home.settle()
        began = time.monotonic()
        home.bluez.do(home.cuff.measure, systolic, 85)
        delays.append([home.next("reading", began), home.next("forecast", began)])
    print(
        "  a measurement, at worst of 5: published in {:.2f} s, forecast in {:.2f} s".format(
            *np.max(delays, 0)
        )
    )
    home.settle()
    cpu, written = (home.used() - before) / len(delays)
    print(f"  each, with all results computed again: {cpu:.2f} s of CPU, {written / 1e6:.2f} MB")


def latency(home, _):
    def during(work):
        began = time.monotonic()
        work()
        ended = time.monotonic()
        time.sleep(1)
        arrived = np.array(home.arrivals("heart_rate"))
        left = np.array(home.strap.left[: len(arrived)])
        delays = (arrived - left)[(left > began) & (left < ended)] * 1000
        return "median {:.1f} ms, p99 {:.1f} ms, worst {:.1f} ms".format(
            *np.percentile(delays, [50, 99, 100])
        )

    def import_history():
        home.command("person", "add", "other")
        home.command("import", home.original / "files", "--person", "other")

    home.strap.interval_s, home.strap.awake = PACKET_S, True
    home.next("heart_rate", time.monotonic())
    print(f"  packet to subscriber: {during(lambda: time.sleep(20))}")
    print(f"  the same, during an import: {during(import_history)}")
    print(f"  memory afterwards: {home.memory()}")


def page(home, _):
    for path in ("", "?period=all", "live", "report"):
        times = []
        for _ in range(5):
            began = time.monotonic()
            urlopen(f"http://{os.environ['CARDIOD_WEB_LISTEN']}/{path}").read()
            times.append(time.monotonic() - began)
        print(f"  /{path}: median {np.median(times):.3f} s, worst {max(times):.3f} s, {home.memory()}")


PARTS = {part.__name__: part for part in (quiet, streaming, cuff, page, latency)}


def main(options, scratch):
    for days in options.days:
        original = prepared(options.keep or scratch, days)
        data = shutil.copytree(original / "data", Path(scratch, str(days)))
        os.sync()
        with Mosquitto() as broker, Subscriber(broker) as subscriber, SimulatedBlueZ() as bluez:
            os.environ.update(
                CARDIOD_BACKUP_KEEP="0",  # or the first one would come ten minutes after the start
                CARDIOD_DATA_DIR=str(data),
                CARDIOD_MQTT_URL=broker.url,
                CARDIOD_WEB_LISTEN=f"127.0.0.1:{free_port()}",
                DBUS_SYSTEM_BUS_ADDRESS=bluez.bus_address,
            )
            print(f"{days} days")
            home = Home(options.program, bluez, subscriber, original)
            with home.running():
                for name in options.parts:
                    PARTS[name](home, options.seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", help="a folder in which to keep the data between runs")
    parser.add_argument("--program", default=CARDIOD, help="the cardiod of another environment")
    parser.add_argument("--days", type=int, nargs="+", default=[WEEK, TEN_YEARS])
    parser.add_argument("--parts", choices=PARTS, nargs="+", default=list(PARTS))
    parser.add_argument("--seconds", type=int, default=300, help="for which CPU and writes are measured")
    os.environ["TZ"] = "Europe/Berlin"
    time.tzset()
    with tempfile.TemporaryDirectory() as temporary:
        main(parser.parse_args(), temporary)
