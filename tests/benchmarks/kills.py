"""SIGKILLs at random moments of migration, import, fitting, transfer and publishing.

python -m tests.benchmarks.kills [KILLS]

A kill counts only if the work was still under way. After each, the database must be sound and hold every
reading that it held before or that a subscriber has heard of.
"""

import random
import shutil
import sys
import time
from datetime import datetime, timedelta
from itertools import count

from agent.analysis.catalogue import refresh
from agent.export import TABLES
from agent.intake import cuff
from agent.intake.files import Importer
from agent.settings import load_settings
from agent.store import outbox, people, pressure, results
from agent.store.database import Store
from agent.store.devices import Device
from drivers.readings import Pressure
from simulators.cuffs import ResendingCuff, record
from simulators.person import VirtualPerson
from simulators.watch import write_history
from tests.support.faults import assert_sound, assert_whole
from tests.support.household import household, kill, opened, processes, run_daemon, start
from tests.support.processes import Subscriber, wait_until

chance = random.Random(1)


def migrate(folder):
    Store(folder).close()


def bring(folder):
    with Store(folder) as store:
        Importer(store, people.choose(store, None)).run([folder.with_name("history")])
        readings = [(each.id, each.time) for each in pressure.readings(store, 1)]
        tables = [list(TABLES[kind].rows(store, 1)) for kind in ("steps", "sleep", "pauses")]
        return readings, tables, store.value("SELECT sum(length(samples)) FROM series")


def fit(folder):
    with Store(folder) as store:
        person = people.choose(store, None)
        assert refresh(store, load_settings(), person) == []
        return sorted(results.of(store, person)), store.value("SELECT count(*) FROM models")


def announced(work, folder, ready):
    ready.send(True)
    work(folder)


def started(work, folder):
    waiting, ready = processes.Pipe()
    process = start(announced, work, folder, ready)
    waiting.recv()
    return process


def kill_during(work, before, kills):
    """Each kill meets a fresh copy of `before`. Doing the work again must give what no kill gives."""
    folder = before.with_name(work.__name__)
    process, began = started(work, shutil.copytree(before, folder)), time.monotonic()
    process.join()
    lasts, expected = time.monotonic() - began, work(folder)
    while kills:
        shutil.rmtree(folder)
        process = started(work, shutil.copytree(before, folder))
        process.join(chance.uniform(0, lasts))
        kill(process)
        assert process.exitcode in (0, -9)
        if process.exitcode:
            kills -= 1
            with Store(folder) as store:
                assert_sound(store)
            assert work(folder) == expected
    return folder


class Cuffs:
    def __init__(self, bluez, subscriber):
        self.bluez, self.subscriber = bluez, subscriber
        self.cuff, self.measured, self.known, self.numbers = bluez.add(ResendingCuff()), [], set(), count()
        self.cuff.bonded, self.cuff.awake = True, False
        bluez.bonds.add(self.cuff.address)
        self.since = datetime.now().replace(microsecond=0) - timedelta(days=200)
        with opened() as store:
            self.device = Device(self.cuff.address, "cuff", "Cuff", people.choose(store, None).id)
            cuff.adopt(store, self.device, {})

    def measure(self):
        number = next(self.numbers)
        self.measured.append((110 + number % 60, 65 + number // 60 % 40))
        return *self.measured[-1], 60, self.since + timedelta(hours=number)

    def kill_in_transfer(self):
        wait_until(lambda: not self.cuff.central)
        if len(self.known) == len(self.measured):  # it forgets only what is safe
            self.cuff.memory.clear()
        self.bluez.do(self.cuff.store, *(record(*self.measure()) for _ in range(5)))
        daemon = start(run_daemon)
        wait_until(lambda: not self.cuff.awake)
        time.sleep(chance.uniform(0, 0.05 + 0.006 * len(self.cuff.memory)))
        under_way = self.cuff.central is not None
        self.kill(daemon)
        return under_way

    def kill_in_publishing(self):
        with opened() as store, store.write():
            for systolic, diastolic, pulse, stamp in (self.measure() for _ in range(30)):
                cuff.receive(
                    store,
                    self.device,
                    Pressure(time=stamp, systolic=systolic, diastolic=diastolic, pulse=pulse),
                )
        heard, daemon = len(self.subscriber.on("me/reading")), start(run_daemon)
        wait_until(lambda: len(self.subscriber.on("me/reading")) > heard)
        time.sleep(chance.uniform(0, 0.03))
        return self.kill(daemon) > 0

    def kill(self, daemon):
        kill(daemon)
        self.known |= {each["id"] for each in self.subscriber.on("me/reading")}
        with opened() as store:
            assert_sound(store)
            stored = {each.id for owner in (1, None) for each in pressure.readings(store, owner)}
            assert self.known <= stored
            self.known = stored
            return outbox.waiting(store)

    def finish(self):
        wait_until(lambda: not self.cuff.central)
        self.cuff.awake, daemon = True, start(run_daemon)
        wait_until(
            lambda: len({each["id"] for each in self.subscriber.on("me/reading")}) >= len(self.measured)
        )
        kill(daemon)
        with opened() as store:
            assert_whole(store, 1, self.measured, delivered := self.subscriber.on("me/reading"))
        print(f"{len(self.measured)} readings, each stored once, in {len(delivered)} deliveries")


def main():
    each = int((sys.argv[1:] or [200])[0]) // 5
    with household() as (broker, bluez), Subscriber(broker, "cardiod/test/+/reading") as subscriber:
        (folder := load_settings().data.path.with_name("empty")).mkdir()
        write_history(VirtualPerson(1, 20, time.time()), folder.with_name("history"))
        for work in (migrate, bring, fit):
            folder = kill_during(work, folder, each)
            print(f"{each} kills in `{work.__name__}`: sound, and the same after another try", flush=True)
        cuffs = Cuffs(bluez, subscriber)
        for attempt in (cuffs.kill_in_transfer, cuffs.kill_in_publishing):
            landed = 0
            while landed < each:
                landed += attempt()
            print(
                f"{each} of `{attempt.__name__}`: sound, and nothing committed or heard is lost", flush=True
            )
        cuffs.finish()


if __name__ == "__main__":
    main()
