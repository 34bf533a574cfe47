"""What a person did in the hours before a sitting, from earlier data only. Unknown is NaN, never zero."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats

WINDOWS_H = (24, 48, 72)
WORN_MINUTES = 600  # a day's least wear for its totals to count
ACTIVE_STEPS, VERY_ACTIVE_SHARE = 10, 0.7


@dataclass(frozen=True, slots=True)
class Lifestyle:
    """Three tables of columns. Each row's `end` is the time from which it is known."""

    minutes: dict[str, Floats]  # end, steps, heart_rate, speed_mps, floors
    days: dict[str, Floats]  # end, steps, floors
    nights: dict[str, Floats]  # end, asleep_minutes, bedtime and wake_time (hours from midnight)
    max_hr: float


def habits(lifestyle: Lifestyle, times: Floats) -> dict[tuple[str, int], Floats]:
    """Each factor over each window, as a mean for a day."""
    minutes, days, nights = lifestyle.minutes, lifestyle.days, lifestyle.nights
    walking = minutes["steps"] >= ACTIVE_STEPS
    hard = walking & (minutes["heart_rate"] >= VERY_ACTIVE_SHARE * lifestyle.max_hr)
    very_active = np.where(np.isfinite(minutes["steps"] + minutes["heart_rate"]), hard, np.nan)

    found = {}
    for hours in WINDOWS_H:
        for factor, values in (
            ("steps", minutes["steps"]),
            ("floors", minutes["floors"]),
            ("very_active", very_active),
        ):
            total, worn = _window(minutes["end"], values, times, hours)
            stated = _mean(days["end"], days[factor], times, hours) if factor in days else np.nan
            found[factor, hours] = np.where(worn >= WORN_MINUTES * hours / 24, total * 24 / hours, stated)
        found["speed", hours] = _mean(
            minutes["end"], np.where(walking, minutes["speed_mps"], np.nan), times, hours
        )
        for factor, column in (
            ("sleep_duration", "asleep_minutes"),
            ("bedtime", "bedtime"),
            ("wake_time", "wake_time"),
        ):
            found[factor, hours] = _mean(nights["end"], nights[column], times, hours)
    return found


def _window(end: Floats, values: Floats, times: Floats, hours: int) -> tuple[Floats, Floats]:
    """The sum and the number of the known values."""
    known = np.isfinite(values)
    end, totals = end[known], np.append(0, values[known].cumsum())
    first, last = end.searchsorted(times - hours * 3600, side="right"), end.searchsorted(times, side="right")
    return totals[last] - totals[first], (last - first).astype(np.float64)


def _mean(end: Floats, values: Floats, times: Floats, hours: int) -> Floats:
    total, count = _window(end, values, times, hours)
    return np.where(count > 0, total / count.clip(1), np.nan)
