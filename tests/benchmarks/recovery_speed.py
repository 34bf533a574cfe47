"""CPU time of the results with ten years of daily workouts and morning recordings."""

import tempfile
import time
from pathlib import Path

import numpy as np

from agent.analysis.max_hr import zone_maximum
from agent.analysis.readiness import daily
from agent.analysis.recovery import recovery
from agent.store import people, sources, workouts
from agent.store.database import Store
from drivers.readings import Pause, Rank, Workout
from tests.support.hearts import DAY, as_at, effort, keep, resting_rr, rr_of

DAYS = 3650


def fill(store, person, now):
    random, bpm = np.random.default_rng(0), np.tile(effort(), 6)
    rr = rr_of(bpm)
    timer = {
        "timer_start": [(s, 0) for s in range(0, 3600, 600)],
        "timer_stop": [(s, 4) for s in range(400, 3600, 600)],
    }
    with store.write():
        source = sources.source(store, person.id, "watch", Rank.WORKOUT)
        for start in now - DAY * np.arange(DAYS, 0, -1.0):
            keep(store, person, start - 5 * 3600, rr=resting_rr(random))
            keep(store, person, start, rr=rr + random.normal(0, 3, len(rr)), bpm=bpm.round(), **timer)
            pauses = [
                Pause(start + 400 + 600 * n, 200, 170, random.normal(93, 5), 400 * (n + 1)) for n in range(5)
            ]
            workouts.save(store, source, Workout(start, start + 3600, 0, None, 15, pauses))


def main():
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder)) as store:
        person, now = people.choose(store, None), time.time() // 1
        fill(store, person, now)
        for name, analysis in (
            ("zone_maximum, first after the import", zone_maximum),
            ("zone_maximum", zone_maximum),
            ("recovery, fitting", recovery),
            ("recovery", recovery),
            ("90 days for the charts", daily),
        ):
            began = time.process_time()
            analysis(as_at(store, person, now, live=True))
            print(f"{name}: {(time.process_time() - began) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
