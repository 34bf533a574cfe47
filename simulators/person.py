"""A made-up person: months of steps, sleep, runs and blood pressure, all from one seed."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
HOUR, DAY = 3600, 86400
RESTING_HR, USUAL_PRESSURE = 58, np.array([131, 83])
LOADING = np.array([1, 0.62])  # diastolic follows systolic
DRIFTS = ((3.8, 40), (1.5, 1.5))  # mmHg, and the days in which each fades
READING_COVARIANCE = np.array([[42, 20], [20, 19]])
SITTING_NOISE, REPEAT_NOISE = 0.74, 0.67  # the part that a sitting's readings share, and the rest
STAGE_CYCLE = (("light", 30), ("deep", 20), ("light", 20), ("rem", 18), ("awake", 2))


@dataclass(frozen=True, slots=True)
class Measurement:
    time: datetime
    systolic: int
    diastolic: int
    pulse: int


@dataclass(frozen=True, slots=True)
class Run:
    """Second by second. Where `moving` is false the timer is stopped."""

    start: float
    moving: NDArray[np.bool_]
    heart_rate: Floats
    temperature_c: int


@dataclass(frozen=True)
class VirtualPerson:
    """Systolic pressure is `effect_mmhg` lower for each SD of `habit` in its healthy direction."""

    seed: int
    days: int
    end: float
    effect_mmhg: float = 0
    habit: str = "steps"
    zone: ZoneInfo = field(default_factory=lambda: ZoneInfo("Europe/Berlin"))

    def _random(self, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, stream])

    @cached_property
    def dates(self) -> list[date]:
        today = datetime.fromtimestamp(self.end, self.zone).date()
        return [today - timedelta(days=back) for back in range(self.days - 1, -1, -1)]

    @cached_property
    def midnights(self) -> Floats:
        return np.array([datetime.combine(day, time(), self.zone).timestamp() for day in self.dates])

    @cached_property
    def nights(self) -> tuple[Floats, Floats]:
        """Bedtime and waking, for the night that ends on each date."""
        random, weekend = self._random(1), np.array([day.weekday() >= 5 for day in self.dates])
        bed = random.normal(-0.9, 0.7, self.days) + 0.6 * weekend
        wake = random.normal(6.7, 0.4, self.days) + 1.0 * weekend
        return self.midnights + np.round(bed * 60) * 60, self.midnights + np.round(wake * 60) * 60

    def sleep_stages(self, night: int) -> list[tuple[float, float, str]]:
        start, wake = self.nights[0][night].item(), self.nights[1][night].item()
        stages: list[tuple[float, float, str]] = []
        while start < wake:
            stage, minutes = STAGE_CYCLE[len(stages) % len(STAGE_CYCLE)]
            stages.append((start, start := min(start + 60 * minutes, wake), stage))
        return stages

    @cached_property
    def minutes(self) -> dict[str, Floats]:
        random, times = self._random(2), np.arange(self.midnights[0], self.end - 60, 60)
        day = self.midnights.searchsorted(times, side="right") - 1
        awake = np.sort(np.concatenate(self.nights)).searchsorted(times, side="right") % 2 == 0
        keenness, pace = random.lognormal(0, 0.35, self.days), random.normal(1.3, 0.08, self.days)
        walking = awake & (random.random(len(times)) < 0.085 * keenness[day])
        steps = walking * random.integers(60, 120, len(times)).astype(np.float64)
        heart_rate = RESTING_HR - 5 + 18 * awake + 0.36 * steps + random.normal(0, 4, len(times))
        return {
            "time": times,
            "steps": steps,
            "heart_rate": heart_rate.round(),
            "speed_mps": (walking * (pace[day] + random.normal(0, 0.1, len(times)))).round(2),
            "floors": (walking & (random.random(len(times)) < 0.08)).astype(np.float64),
        }

    def healthiness(self, times: Floats) -> Floats:
        """The planted habit before each time, in standard deviations."""
        bed, wake = self.nights
        night = (wake.searchsorted(times) - 1).clip(0)
        if self.habit == "steps":
            walked, minute = np.append(0, self.minutes["steps"].cumsum()), self.minutes["time"]
            values = walked[minute.searchsorted(times)] - walked[minute.searchsorted(times - DAY)]
        else:
            values = {"sleep_duration": wake - bed, "bedtime": self.midnights - bed}[self.habit][night]
        return np.asarray((values - values.mean()) / (values.std() or 1))

    def expected(self, times: Floats) -> Floats:
        """Both pressures without drift or noise: higher in the morning, lower after the healthy habit."""
        since_midnight = times - self.midnights[self.midnights.searchsorted(times) - 1]
        level = np.where(since_midnight < 14 * HOUR, 2, -2) - self.effect_mmhg * self.healthiness(times)
        return np.asarray(USUAL_PRESSURE + np.outer(level, LOADING))

    @cached_property
    def measurements(self) -> list[Measurement]:
        """Two readings a sitting, most mornings and evenings."""
        random = self._random(3)
        mornings = self.nights[1] + random.uniform(0.2, 1, self.days) * HOUR
        evenings = self.midnights + random.normal(20, 0.7, self.days) * HOUR
        times = np.column_stack([mornings, evenings]).ravel().round()
        level = np.zeros(len(times))
        for spread, memory_days in DRIFTS:
            value = random.normal(0, spread)
            for index, kept in enumerate(np.exp(-np.diff(times, prepend=times[0]) / DAY / memory_days)):
                level[index] += (value := kept * value + np.sqrt(1 - kept**2) * random.normal(0, spread))

        noise = random.multivariate_normal([0, 0], READING_COVARIANCE, (len(times), 3))
        sitting = self.expected(times) + np.outer(level, LOADING) + SITTING_NOISE * noise[:, 0]
        pressures = np.rint(sitting[:, None] + REPEAT_NOISE * noise[:, 1:]).astype(int)
        pulses = np.rint(random.normal(RESTING_HR + 8, 4, (len(times), 2))).astype(int)
        taken = (random.random(len(times)) < 0.92) & (times < self.end - HOUR)
        return [
            Measurement(
                datetime.fromtimestamp(times[index] + 90 * repeat, self.zone),
                int(pressures[index, repeat, 0]),
                int(pressures[index, repeat, 1]),
                int(pulses[index, repeat]),
            )
            for index in taken.nonzero()[0]
            for repeat in range(2)
        ]

    @cached_property
    def runs(self) -> list[Run]:
        """Every third day, with pauses in which heart rate falls half way in about 40 s."""
        random, runs = self._random(4), []
        for midnight in self.midnights[::3].tolist():
            legs = np.column_stack([random.integers(240, 480, 5), random.integers(15, 150, 5)]).ravel()
            moving, celsius = np.tile([True, False], 5).repeat(legs), int(random.integers(0, 28))
            effort = random.normal(158, 6, 10).repeat(legs)
            goal = np.where(moving, effort, 78 + 0.8 * celsius + random.normal(0, 8, 10).repeat(legs))
            heart_rate, now = np.empty(len(goal)), 90.0
            for second, target in enumerate(goal.tolist()):
                heart_rate[second] = now = now + (target - now) * (0.03 if target > now else 0.0175)
            heart_rate += random.normal(0, 1, len(goal))
            if (start := midnight + 17 * HOUR) + len(goal) < self.end:
                runs.append(Run(start, moving, heart_rate.round(), celsius))
        return runs
