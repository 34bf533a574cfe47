"""What a person did before each of some times, from earlier data only. Unknown is NaN, never zero.

These are the features of Chiang, Wong and Dey (2021), and every pressure model takes its own from here.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Floats, running_total
from models.pressure.sittings import DAY, HOUR

Feature = tuple[str, int]  # a factor, and the hours over which it is taken
Features = dict[Feature, Floats]

WINDOWS_H = (24, 48, 72)
TOTALS = ("steps", "floors", "sedentary", "lightly_active", "very_active")
BY_MINUTE = (*TOTALS, "heart_rate", "max_heart_rate", "speed")
BY_NIGHT = (
    *("sleep_duration", "light_sleep", "rem_sleep", "deep_sleep"),
    *("bedtime", "wake_time", "sleep_heart_rate"),
)
ALL = [(factor, 1) for factor in BY_MINUTE] + [
    (factor, hours) for factor in BY_MINUTE + BY_NIGHT for hours in WINDOWS_H
]
FEWEST_SITTINGS = 20  # for a model to learn from them
LOOK_BACK_S = 4 * DAY  # to the start of the third night back

ACTIVE_STEPS = 10
ZONE_2, ZONE_3 = 0.5, 0.7  # shares of the maximum heart rate
DAYTIME_H = (7, 23)
WORN_IN_DAYTIME, WORN_IN_HOUR = 600, 45  # the fewest minutes for a total to count
CARRIED_HOURS = 6  # or the fewest daytime hours with steps, of a device that is silent at rest
LATE_WAKING_H = 4  # a night is still the last one if it ended this much more than a day ago


@dataclass(frozen=True)
class Lifestyle:
    """Three tables of columns. Each row's `end` is the time from which it is known."""

    minutes: dict[str, Floats]  # end, utc_offset, steps, heart_rate, speed_mps, floors; maybe omits_rest
    days: dict[str, Floats]  # end, steps, floors
    nights: dict[str, Floats]  # start, end, and `BY_NIGHT` but the last: minutes, and hours from midnight
    max_hr: float

    def before(self, times: Floats, wanted: Iterable[Feature]) -> Features:
        """Totals over more than an hour are given for a day."""
        windows: dict[str, list[int]] = {}
        for factor, hours in wanted:
            windows.setdefault(factor, []).append(hours)
        return {
            (factor, hours): values
            for factor, spans in windows.items()
            for hours, values in zip(spans, self._factor(factor, times, spans), strict=True)
        }

    def within_a_night(self, times: Floats) -> np.ndarray:
        next_start = np.append(self.nights["start"], np.inf)[self.nights["end"].searchsorted(times)]
        return np.asarray(next_start < times)

    def _factor(self, factor: str, times: Floats, spans: list[int]) -> list[Floats]:
        if factor in BY_NIGHT:
            nightly = self._sleep_heart_rate() if factor == "sleep_heart_rate" else self.nights[factor]
            return [_latest(self.nights["end"], nightly, times, hours) for hours in spans]
        if factor in TOTALS:
            return self._totals(factor, times, spans)
        series = _Series(self.minutes["end"], self._by_minute(factor))
        summary = series.maximum if factor == "max_heart_rate" else series.mean
        return [summary(times - hours * HOUR, times) for hours in spans]

    def _totals(self, factor: str, times: Floats, spans: list[int]) -> list[Floats]:
        """Each of the last three days counts on its own, so that one not worn does not lower the rest."""
        values, end = self._by_minute(factor), self.minutes["end"]
        series, daytime = _Series(end, values), _Series(end[self._daytime], values[self._daytime])
        day_ends = times - DAY * np.arange(3)[:, None]
        worn = daytime.count(day_ends - DAY, day_ends) >= WORN_IN_DAYTIME
        daily = np.where(worn, series.total(day_ends - DAY, day_ends), np.nan)
        if factor in self.days:
            daily = np.where(worn, daily, _latest(self.days["end"], self.days[factor], day_ends, 24))
            counted = np.isnan(daily) & self._carried(day_ends) & (series.count(day_ends - DAY, day_ends) > 0)
            daily = np.where(counted, series.total(day_ends - DAY, day_ends), daily)
        last_hour = times - HOUR, times
        hourly = np.where(series.count(*last_hour) >= WORN_IN_HOUR, series.total(*last_hour), np.nan)
        sums, counts = np.nancumsum(daily, axis=0), np.isfinite(daily).cumsum(axis=0)
        return [hourly if hours == 1 else _ratio(sums, counts)[hours // 24 - 1] for hours in spans]

    def _carried(self, day_ends: Floats) -> np.ndarray:
        """Phones and some watches write steps only while they count them, so their gaps are rest."""
        rows = self._daytime & np.greater(self.minutes.get("omits_rest", 0), 0)
        end, steps = self.minutes["end"][rows], self.minutes["steps"][rows]
        walked, day = end[steps > 0], (day_ends - DAY, day_ends)
        hours = walked[np.diff((walked - 1) // HOUR, prepend=-1) > 0]
        mostly_walking = _Series(end, (steps > 0).astype(np.float64)).mean(*day) > 0.5
        return np.asarray(mostly_walking & (_Series(hours, hours).count(*day) >= CARRIED_HOURS))

    @cached_property
    def _daytime(self) -> np.ndarray:
        hour = (self.minutes["end"] + self.minutes["utc_offset"]) % DAY / HOUR
        return (hour > DAYTIME_H[0]) & (hour <= DAYTIME_H[1])

    def _by_minute(self, factor: str) -> Floats:
        steps, heart_rate = self.minutes["steps"], self.minutes["heart_rate"]
        if factor in ("steps", "floors"):
            return self.minutes[factor]
        if factor in ("heart_rate", "max_heart_rate"):
            return heart_rate
        if factor == "speed":
            speed = self.minutes["speed_mps"]
            return np.where((steps >= ACTIVE_STEPS) & (speed > 0), speed, np.nan)
        level = (steps >= ACTIVE_STEPS) * np.digitize(heart_rate / self.max_hr, [ZONE_2, ZONE_3])
        wanted = ("sedentary", "lightly_active", "very_active").index(factor)
        return np.where(np.isfinite(steps + heart_rate), level == wanted, np.nan)

    def _sleep_heart_rate(self) -> Floats:
        series = _Series(self.minutes["end"], self.minutes["heart_rate"])
        return series.mean(self.nights["start"], self.nights["end"])


class _Series:
    """Summaries of the values known after `start` and by `end`."""

    def __init__(self, time: Floats, values: Floats) -> None:
        known = np.isfinite(values)
        self._time, self._values = time[known], values[known]
        self._totals = running_total(self._values)

    def _rows(self, time: Floats) -> np.ndarray:
        return self._time.searchsorted(time, side="right")

    def count(self, start: Floats, end: Floats) -> np.ndarray:
        return np.asarray(self._rows(end) - self._rows(start))

    def total(self, start: Floats, end: Floats) -> Floats:
        return np.asarray(self._totals[self._rows(end)] - self._totals[self._rows(start)])

    def mean(self, start: Floats, end: Floats) -> Floats:
        return _ratio(self.total(start, end), self.count(start, end))

    def maximum(self, start: Floats, end: Floats) -> Floats:
        spans = zip(self._rows(start), self._rows(end), strict=True)
        return np.array([self._values[first:last].max() if last > first else np.nan for first, last in spans])


def _latest(end: Floats, values: Floats, times: Floats, hours: int) -> Floats:
    """The mean of the last one, two or three daily values. A plain window would at times hold one more."""
    known = np.isfinite(values)
    end, totals = end[known], running_total(values[known])
    last = end.searchsorted(times)
    first = np.maximum(last - hours // 24, end.searchsorted(times - (hours + LATE_WAKING_H) * HOUR))
    return _ratio(totals[last] - totals[first], last - first)


def _ratio(total: Floats, count: np.ndarray) -> Floats:
    """Rounded, so that where a running total began leaves no trace."""
    return np.where(count > 0, total / count.clip(1), np.nan).round(6)
