"""Three differently built kinds of simulated people, and real logs, as the arrays that the models take.

Each simulated person comes with their true parameters, so that an oracle can forecast them.
"""

import csv
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np

from models.pressure import features, forecaster, habits
from models.pressure.features import Lifestyle
from models.pressure.sittings import DAY, HOUR, Sittings, merge
from simulators import person as virtual

START = datetime(2024, 4, 1, tzinfo=UTC).timestamp()  # a Monday
PLANTED = ("steps", "sleep_duration", "bedtime")
FIRST_SCORED = 30
MINUTE_COLUMNS = ("end", "utc_offset", "steps", "heart_rate", "speed_mps", "floors")


@dataclass(frozen=True)
class Subject:
    sittings: Sittings
    lifestyle: Lifestyle
    expected: np.ndarray | None = None  # sitting, pressure
    covariance: np.ndarray | None = None  # of the flattened pressures

    def features(self, wanted=habits.HABITS):
        return self.lifestyle.before(self.sittings.time, wanted)

    def changed(self, by):
        return replace(self, sittings=replace(self.sittings, pressures=self.sittings.pressures + by))

    def dropped(self, mmhg, day=60):
        return self.changed(
            np.outer(self.sittings.time > self.sittings.time[0] + day * DAY, [-mmhg, -0.6 * mmhg])
        )

    def forecasts(self, found=None):
        """The default's, walk-forward."""
        sittings, found = self.sittings, found or self.features(forecaster.HABITS)
        table = habits.table(found, len(sittings))
        targets = forecaster.Targets(
            sittings.time, sittings.utc_offset, 0 * sittings.time, sittings.treatment, table
        )
        seen = np.arange(FIRST_SCORED, len(sittings))
        return forecaster.Forecaster(sittings, found).walk(targets[FIRST_SCORED:], seen)

    def error(self, forecasts):
        return np.abs(forecasts - self.sittings.pressures[FIRST_SCORED:]).mean(axis=0)

    def running_mean(self):
        pressures = self.sittings.pressures
        return (pressures.cumsum(axis=0) / np.arange(1, len(pressures) + 1)[:, None])[FIRST_SCORED - 1 : -1]

    def oracle(self):
        """The best linear forecast from all earlier sittings, with every parameter known."""
        factor, count = np.linalg.cholesky(self.covariance), len(self.sittings)
        shocks = np.linalg.solve(factor, (self.sittings.pressures - self.expected).ravel())
        earlier = np.kron(np.tri(count, k=-1), np.ones((2, 2)))
        return (self.expected + (factor * earlier @ shocks).reshape(-1, 2))[FIRST_SCORED:]


def lifestyle(minutes=None, days=None, bed=(), wake=(), midnights=(), max_hr=170):
    bed, wake, empty = np.asarray(bed, float), np.asarray(wake, float), np.empty(0)
    nights = {name: np.full(len(bed), np.nan) for name in features.BY_NIGHT} | {
        "start": bed,
        "end": wake,
        "sleep_duration": (wake - bed) / 60,
        "bedtime": (bed - midnights) / HOUR,
        "wake_time": (wake - midnights) / HOUR,
    }
    minutes = minutes or dict.fromkeys(MINUTE_COLUMNS, empty)
    return Lifestyle(minutes, days or dict.fromkeys(("end", "steps", "floors"), empty), nights, max_hr)


def sittings_of(time, pressures, utc_offset=0):
    time = np.asarray(time, float)
    return merge(time, 0 * time + utc_offset, np.asarray(pressures, float), 0 * time)


def real_log(path):
    with path.open() as log:
        rows = sorted(csv.DictReader(log), key=lambda row: row["time"])
    time = [datetime.fromisoformat(row["time"]).replace(tzinfo=UTC).timestamp() for row in rows]
    return Subject(sittings_of(time, [(row["systolic"], row["diastolic"]) for row in rows]), lifestyle())


def virtual_person(seed, effect=0, habit="steps", days=90):
    return virtual.VirtualPerson(seed, days, START + days * DAY - 2 * HOUR - 1, effect, habit)


def watch_wearer(seed, effect=0, habit="steps", days=90):
    """The product's own virtual person: minute data, two readings a sitting, normal noise."""
    person = virtual_person(seed, effect, habit, days)
    time = np.array([each.time.timestamp() for each in person.measurements])
    offsets = np.array([each.time.utcoffset().total_seconds() for each in person.measurements])
    sittings = sittings_of(time, [(each.systolic, each.diastolic) for each in person.measurements], offsets)
    minutes = person.minutes | {"end": person.minutes["time"] + 60, "utc_offset": np.full(1, offsets[0])}
    apart = np.abs(np.subtract.outer(sittings.time, sittings.time)) / DAY
    drift = sum(spread**2 * np.exp(-apart / fading) for spread, fading in virtual.DRIFTS)
    noise = virtual.READING_COVARIANCE * (virtual.SITTING_NOISE**2 + virtual.REPEAT_NOISE**2 / 2)
    covariance = np.kron(drift, np.outer(virtual.LOADING, virtual.LOADING)) + np.kron(
        np.eye(len(apart)), noise
    )
    life = lifestyle(minutes, None, *person.nights, person.midnights)
    return Subject(sittings, life, person.expected(sittings.time), covariance)


def commuter(seed, effect=0, habit="steps", days=90):
    """Daily totals, days not worn, weekends that move habits and pressure, a random walk, heavy tails."""
    random = np.random.default_rng([seed, 1])
    midnights = START + DAY * np.arange(days)
    time = (midnights[:, None] + HOUR * random.normal([8.8, 20], 0.6, (days, 2))).ravel()[2:]
    time = time[random.random(len(time)) < 0.9].round()
    life, planted = _daily_habits(random, midnights, time, habit, worn=0.93)
    day, seconds = np.divmod(time - START, DAY)
    level = (
        random.normal(0, 3) * (seconds < DAY / 2) + random.normal(0, 2.5) * (day % 7 >= 5) - effect * planted
    )
    drift = random.uniform(0.2, 0.7) ** 2 * np.minimum.outer(time - START, time - START) / DAY
    return _measured(random, time, life, np.outer(level, [1, 0.5]), drift, random.uniform(5, 7.5), 0.6, 5)


def irregular(seed, effect=0, habit="steps", days=90):
    """Any hour of the day, a week away, smooth swings, a daily wave and noise of their own size."""
    random = np.random.default_rng([seed, 2])
    midnights = START + DAY * np.arange(days)
    slots = (midnights[1:, None] + HOUR * np.arange(9, 23, 0.5)).ravel()
    away = np.abs(slots - START - random.uniform(20, days - 10) * DAY) < 3.5 * DAY
    time = slots[(random.random(len(slots)) < 2 / 28) & ~away]
    life, planted = _daily_habits(random, midnights, time, habit, worn=1)
    level = random.uniform(0, 4) * np.cos(2 * np.pi * (time / DAY - random.random())) - effect * planted
    apart = np.abs(np.subtract.outer(time, time)) / DAY
    drift = random.uniform(2, 6) ** 2 * np.exp(-((apart / 20) ** 2)) + random.uniform(0, 3) ** 2 * np.exp(
        -apart
    )
    return _measured(random, time, life, np.outer(level, [1, 0.7]), drift, random.uniform(4.5, 8), 0.75, 1000)


def _daily_habits(random, midnights, time, habit, worn):
    days = len(midnights)
    weekend = np.arange(days) % 7 >= 5
    spells = np.convolve(random.normal(size=days + 3), [0.85, 0.42, 0.26, 0.16], "valid")
    steps = 7000 * np.exp(0.35 * spells + random.normal(0, 0.2) * weekend)
    bed = midnights + HOUR * (random.normal(-1, 0.8, days) + 0.7 * weekend)
    wake = (bed + midnights + HOUR * random.normal(13.6, 1.2, days)) / 2
    values, end = {
        "steps": (steps, midnights + DAY),
        "sleep_duration": (wake - bed, wake),
        "bedtime": (midnights - bed, wake),
    }[habit]
    planted = ((values - values.mean()) / values.std())[(end.searchsorted(time) - 1).clip(0)]
    on = random.random(days) < worn
    floors = random.poisson(steps / 900).astype(float)
    totals = {"end": midnights[on] + DAY, "steps": steps[on].round(), "floors": floors[on]}
    return lifestyle(None, totals, bed[on].round(), wake[on].round(), midnights[on]), planted


def _measured(random, time, life, effects, drift, noise_mmhg, correlation, freedom):
    count, sizes = len(time), np.array([1, 0.66])
    noise = noise_mmhg**2 * np.outer(sizes, sizes) * [[1, correlation], [correlation, 1]]
    shared = np.kron(drift, np.outer(sizes, sizes) * [[1, 0.85], [0.85, 1]]) + 1e-6 * np.eye(2 * count)
    tails = np.sqrt((freedom - 2) / random.chisquare(freedom, (count, 1)))
    expected = random.normal([132, 83], [10, 6]) + effects
    pressures = expected + (np.linalg.cholesky(shared) @ random.normal(size=2 * count)).reshape(-1, 2)
    pressures += tails * random.multivariate_normal([0, 0], noise, count)
    return Subject(
        sittings_of(time, pressures.round()), life, expected, shared + np.kron(np.eye(count), noise)
    )


SIMULATORS = (watch_wearer, commuter, irregular)
