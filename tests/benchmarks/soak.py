"""A year in minutes: four people, two straps and two cuffs, with the broker away for a month.

python -m tests.benchmarks.soak [DAYS]

The daemon runs bleak's Linux code against the simulated BlueZ. Its waits are shortened, its clock moves
a day at a time through the past year, and its workers compute results on every 60th day only.
"""

import os
import random
import signal
import sys
import time
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

from agent import worker
from agent.intake import cuff
from agent.store import devices, outbox, people, pressure
from agent.store.devices import Device
from agent.times import DAY
from drivers.ble import cuff as cuff_driver
from drivers.ble import watcher
from simulators import cuffs
from simulators.strap import Strap, packets, resting_beats
from tests.support.faults import assert_whole
from tests.support.household import household, opened, processes, run_daemon, start
from tests.support.processes import Subscriber, wait_until

PACKETS = 60  # from each strap, each day


def accelerated_daemon(days_ago):
    real_time, run = time.time, worker.run

    async def now_and_then(settings, job):
        return await run(settings, job) if days_ago.value % 60 == 1 else b"[]"

    time.time = lambda: real_time() - days_ago.value * DAY
    cuff.wall_clock = lambda _zone: datetime.now() - timedelta(days=days_ago.value)
    worker.run, cuff_driver.SETTLE_S = now_and_then, 0
    watcher.SHORTEST_REST_S, watcher.LOOK_AGAIN_S = 0.001, 0.1
    run_daemon()


def pair(store, bluez):
    everyone = [people.add(store, name) for name in ("ann", "ben", "cat", "dan")]
    monitors = [bluez.add(cuffs.ResendingCuff(f"C0:FF:EE:00:01:0{number}")) for number in (0, 1)]
    straps = [bluez.add(Strap(f"C0:FF:EE:00:02:0{number}", interval_s=0)) for number in (0, 1)]
    for monitor, strap, users in zip(monitors, straps, (everyone[:2], everyone[2:]), strict=True):
        monitor.bonded, monitor.awake, strap.awake = True, False, False
        bluez.bonds.add(monitor.address)
        cuff.adopt(store, Device(monitor.address, "cuff", "Cuff", None), dict(enumerate(users, 1)))
        devices.save(store, Device(strap.address, "strap", "Strap", users[0].id))
    return everyone, monitors, straps


def gauges(daemon, store):
    resident = int(Path(f"/proc/{daemon.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
    descriptors, threads = (len(list(Path(f"/proc/{daemon.pid}/{of}").iterdir())) for of in ("fd", "task"))
    wal = store.path.with_name("cardiod.db-wal").stat().st_size
    return (
        f"{resident / 2**20:.1f} MiB, {descriptors} descriptors, {threads} threads, "
        f"WAL {wal / 2**20:.1f} MiB, {outbox.waiting(store)} in the outbox"
    )


def main():
    days, chance = int((sys.argv[1:] or [365])[0]), random.Random(1)
    days_ago, cuffs.LINGER_S = processes.Value("i", days, lock=False), 0.01
    with household() as (broker, bluez), opened() as store:
        everyone, monitors, straps = pair(store, bluez)
        measured = {person.id: [] for person in everyone}
        subscribers = [Subscriber(broker, "cardiod/test/+/reading")]
        daemon = start(accelerated_daemon, days_ago)
        for day in range(1, days + 1):
            days_ago.value = days - day
            if day == days // 3:
                wait_until(lambda: outbox.waiting(store) == 0)
                time.sleep(1)
                broker.stop()
            for number, (monitor, strap) in enumerate(zip(monitors, straps, strict=True)):
                monitor.clock_error, monitor.memory = -timedelta(days=days_ago.value), monitor.memory[-4:]
                for hours, slot in ((14, 1), (13, 2), (2, 1), (1, 2)):
                    values = round(chance.gauss(125, 8)), round(chance.gauss(78, 5))
                    measured[2 * number + slot].append(values)
                    monitor.memory.append(
                        cuffs.record(*values, 60, monitor.clock - timedelta(hours=hours), slot)
                    )
                strap.source = islice(packets(resting_beats(day)), PACKETS)
                monitor.awake = strap.awake = True
            wait_until(lambda: not any(each.awake or each.central for each in bluez.devices))
            wait_until(lambda day=day: all(pressure.count(store, each)[0] == 2 * day for each in measured))
            if day % 30 == 0 or day == days:
                print(f"day {day}: {gauges(daemon, store)}", flush=True)
            if day == days // 3 + 30:
                print(f"the broker returns to {outbox.waiting(store)} messages")
                os.kill(daemon.pid, signal.SIGSTOP)  # until someone listens again
                broker.start()
                subscribers.append(Subscriber(broker, "cardiod/test/+/reading"))
                os.kill(daemon.pid, signal.SIGCONT)
        wait_until(lambda: outbox.waiting(store) == 0)
        daemon.terminate()
        daemon.join()
        for person in everyone:
            delivered = [each for one in subscribers for each in one.on(f"{person.slug}/reading")]
            assert_whole(store, person.id, measured[person.id], delivered)
        print(
            f"{8 * days} readings, each stored once and delivered under its id; exit status {daemon.exitcode}"
        )


if __name__ == "__main__":
    main()
