"""Readiness on simulated people, from the beats of two minutes each morning."""

import tempfile
from pathlib import Path

import numpy as np

from agent.analysis.digests import digests
from agent.analysis.readiness import readiness
from agent.store import people
from agent.store.database import Store
from tests.support.hearts import DAY, MORNING, as_at, keep, resting_rr

PEOPLE, DAYS, LOW_SD = 200, 77, 1.5


def warnings_of(store, person, random, correlation):
    """On ten steady days from the sixtieth, and at the end of the low week that follows them."""
    level, spread, bpm = random.normal(3.8, 0.3), random.uniform(0.1, 0.3), random.normal(58, 5)
    drift = random.normal(size=(DAYS, 2))
    for day in range(1, DAYS):
        drift[day] = correlation * drift[day - 1] + np.sqrt(1 - correlation**2) * drift[day]
    drift[-7:, 0] -= LOW_SD
    with store.write():
        for day, (hrv, rate) in enumerate(drift):
            rr = resting_rr(random, np.exp(level + spread * hrv), bpm + 3 * rate)
            keep(store, person, MORNING + day * DAY, rr=rr)
    snapshots = [
        as_at(store, person, MORNING + day * DAY + 3600) for day in (*range(DAYS - 17, DAYS - 7), DAYS - 1)
    ]
    return [readiness(each, digests(each), 180).state in ("easy", "rest") for each in snapshots]


def main():
    for correlation in (0, 0.3):
        random = np.random.default_rng(0)
        with tempfile.TemporaryDirectory() as folder, Store(Path(folder)) as store:
            warned = np.array(
                [warnings_of(store, people.add(store, f"p{n}"), random, correlation) for n in range(PEOPLE)]
            )
        print(
            f"day-to-day correlation {correlation}: warns on {warned[:, :-1].mean():.1%} of steady days, "
            f"catches {warned[:, -1].mean():.1%} of low weeks"
        )


if __name__ == "__main__":
    main()
