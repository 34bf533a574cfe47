"""A cardiopulmonary exercise test, whichever laboratory it came from."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

import numpy as np

from drivers.readings import Floats, Unreadable

Breaths = dict[str, Floats]  # by channel, each named with its unit; NaN where a value is missing
Sex = Literal["female", "male"]

PHASES = ("rest", "warmup", "exercise", "recovery")  # the channel `phase` counts in this order
GASES = ("vo2_ml_min", "vco2_ml_min", "ve_l_min")
ZERO_IS_A_VALUE = {"time_s", "phase", "power_w", "speed_kmh", "speed", "grade_percent"}
SHORTEST_S, LONGEST_S = 30, 6 * 3600
HIGHEST = {"vo2_ml_min": 50_000, "vco2_ml_min": 50_000, "ve_l_min": 2000, "hr_bpm": 300}


@dataclass(frozen=True, slots=True)
class Subject:
    """What the reference equations need. A name or a date of birth is never kept."""

    sex: Sex | None = None
    age: float | None = None
    height_cm: float | None = None
    weight_kg: float | None = None


@dataclass(frozen=True, slots=True)
class ExerciseTest:
    """`breaths` are in order of time, and always hold `time_s` and the `GASES`."""

    breaths: Breaths
    subject: Subject = Subject()
    start: datetime | None = None
    warnings: list[str] = field(default_factory=list)


def valid_breaths(rows: Breaths) -> Breaths:
    """The rows with a time and with every gas that was measured, without the channels that stayed empty."""
    rows = {
        name: np.where(np.abs(values) < HIGHEST.get(name, 1e6), values, np.nan)
        for name, values in rows.items()
    }
    needed = [name for name in GASES if name in rows] or ["hr_bpm"]
    valid = np.isfinite(rows["time_s"]) & np.all([rows[name] > 0 for name in needed], axis=0)
    order = valid.nonzero()[0][rows["time_s"][valid].argsort(kind="stable")]
    time = rows["time_s"][order]
    if not len(time) or np.floor(time[-1]) - np.ceil(time[0]) + 1 < SHORTEST_S:
        raise Unreadable(f"the exercise test has less than {SHORTEST_S} s of complete rows")
    if time[-1] - time[0] > LONGEST_S:
        raise Unreadable(f"the exercise test lasts longer than the limit of {LONGEST_S // 3600} hours")
    kept = {name: values[order] for name, values in rows.items()}
    return {
        name: values if name in ZERO_IS_A_VALUE else np.where(values > 0, values, np.nan)
        for name, values in kept.items()
        if name == "time_s" or (values > 0).any()
    }
