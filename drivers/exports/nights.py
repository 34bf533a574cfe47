"""Apps' sleep periods as nights."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from drivers.readings import Day

LONGEST_WAKING_S = 2 * 3600  # within one night
LONGEST_NAP_MINUTES = 180
NAP_HOURS = range(9, 20)


@dataclass(frozen=True, slots=True)
class Period:
    """Its times are on the local clock."""

    start: datetime
    end: datetime
    asleep_minutes: float


def is_nap(start: datetime, asleep_minutes: float) -> bool:
    return asleep_minutes < LONGEST_NAP_MINUTES and start.hour in NAP_HOURS


def as_nights(periods: Iterable[Period]) -> list[Day]:
    """Of periods that overlap the longer counts, and those that follow closely are one night."""
    apart: list[Period] = []
    real = (each for each in periods if 0 < each.asleep_minutes <= 1440 and each.start < each.end)
    for period in sorted(real, key=lambda each: each.start):
        if not apart or period.start >= apart[-1].end:
            apart.append(period)
        elif period.asleep_minutes > apart[-1].asleep_minutes:
            apart[-1] = period
    joined: list[Period] = []
    for period in apart:
        if joined and period.start - joined[-1].end <= timedelta(seconds=LONGEST_WAKING_S):
            joined[-1] = Period(
                joined[-1].start, period.end, joined[-1].asleep_minutes + period.asleep_minutes
            )
        else:
            joined.append(period)
    return [
        Day(
            each.end.date(),
            asleep_minutes=each.asleep_minutes,
            sleep_start=each.start.timestamp(),
            sleep_end=each.end.timestamp(),
        )
        for each in joined
        if not is_nap(each.start, each.asleep_minutes)
    ]
