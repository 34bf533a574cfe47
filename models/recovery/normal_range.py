"""Whether the mean of a week lies where a person's own earlier days would put it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from statistics import fmean

import numpy as np

WEEK, BASELINE_DAYS = 7, 60
FEWEST_IN_WEEK, FEWEST_IN_BASELINE = 3, 10

Daily = Mapping[int, float]  # by day number


@dataclass(frozen=True, slots=True)
class Measure:
    """A steady week falls more than `z` standard errors to one side by chance alone, at the normal rate."""

    z: float
    least_sd: float


LN_RMSSD = Measure(z=1.95, least_sd=0.03)  # 2.6% of weeks
RESTING_HR = Measure(z=2.5, least_sd=1.0)  # 0.6%


@dataclass(frozen=True, slots=True)
class Week:
    mean: float
    low: float
    high: float


def week(values: Daily, today: int, measure: Measure) -> Week | None:
    """The last week's mean, and the range in which that of a steady week would lie."""
    recent, baseline = _split(values, today)
    if len(recent) < FEWEST_IN_WEEK or len(baseline) < FEWEST_IN_BASELINE:
        return None
    sd = max(float(np.std(baseline, ddof=1)), measure.least_sd)
    error = sd * (1 / len(recent) + 1 / len(baseline)) ** 0.5
    t = measure.z + (measure.z**3 + measure.z) / (4 * (len(baseline) - 1))  # Student's, to first order
    return Week(fmean(recent), fmean(baseline) - t * error, fmean(baseline) + t * error)


def days_needed(values: Daily, today: int) -> int:
    """How many more daily recordings it takes until there is a `week`."""
    planned = dict(values)
    for day in count(today):
        if week(planned, day, LN_RMSSD):
            break
        planned.setdefault(day, 0.0)
        if week(planned, day, LN_RMSSD):
            break
    return len(planned) - len(values)


def _split(values: Daily, today: int) -> tuple[list[float], list[float]]:
    last = today if today in values else today - 1  # until today's recording is in, yesterday's week stands
    days = range(last - WEEK - BASELINE_DAYS + 1, last + 1)
    recent, baseline = (
        [values[day] for day in part if day in values] for part in (days[-WEEK:], days[:-WEEK])
    )
    return recent, baseline
