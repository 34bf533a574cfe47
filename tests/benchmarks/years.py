"""Writes a simulated person's FIT files, pressure log and minute table, and stores their strap sessions."""

import sys
import time
from pathlib import Path

import numpy as np

from agent.store import people, series, sources
from agent.store.database import Store
from agent.times import HOUR, MINUTE
from drivers.readings import Rank, Series
from drivers.zones import offsets_at
from simulators.person import VirtualPerson
from simulators.watch import write_history
from tests.support.hearts import effort, resting_rr, rr_of

SEED = 4711


def write_minute_table(person, path):
    columns = dict(person.minutes)
    columns["time"] = np.datetime_as_string(columns["time"].astype("M8[s]"), timezone="UTC")
    with path.open("w") as table:
        print(*columns, sep=",", file=table)
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        table.writelines("{},{:g},{:g},{:g},{:g}\n".format(*row) for row in rows)


def store_strap_sessions(virtual, folder):
    """Five minutes at rest and half an hour of intervals a day, a row a minute as the daemon writes them."""
    random, intervals = np.random.default_rng(SEED), rr_of(np.tile(effort(), 3))
    with Store(folder) as store, store.write():
        person = people.add(store, "me", timezone=str(virtual.zone))
        source = sources.source(store, person.id, "strap C0:FF:EE:00:00:01", Rank.DEVICE)
        for midnight in virtual.midnights[:-1]:
            for hour, rr in ((7, resting_rr(random, seconds=300)), (12, intervals)):
                rr = np.rint((rr + random.normal(0, 3, len(rr))) * 1.024) / 1.024
                beats = midnight + hour * HOUR + rr.cumsum() / 1000
                seconds = np.arange(beats[0], beats[-1])
                rates = np.interp(seconds, beats, 60_000 / rr).round()
                for kind, times, values in (("rr", beats, rr), ("heart_rate", seconds, rates)):
                    whole, minute = Series(times, values, offsets_at(times, person.zone)), times // MINUTE
                    for each in np.unique(minute):
                        series.save(store, source, kind, whole[minute == each])


if __name__ == "__main__":
    target, simulated = Path(sys.argv[1]), VirtualPerson(SEED, int(sys.argv[2]), time.time(), effect_mmhg=3)
    write_history(simulated, target / "files")
    write_minute_table(simulated, target / "minutes.csv")
    store_strap_sessions(simulated, target / "data")
