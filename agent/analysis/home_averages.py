"""Averages of home readings over any period."""

from collections.abc import Sequence
from statistics import fmean

import msgspec

from agent.store.pressure import Reading

DAY_BEGINS_H, MORNING_ENDS_H, EVENING_BEGINS_H = 4, 12, 17
FEWEST_READINGS, FEWEST_DAYS = 12, 3


class Average(msgspec.Struct, frozen=True):
    systolic: float
    diastolic: float
    pulse: float | None
    readings: int
    days: int

    @property
    def suffices(self) -> bool:
        """For a category."""
        return self.readings >= FEWEST_READINGS and self.days >= FEWEST_DAYS


class Averages(msgspec.Struct, frozen=True):
    """Each is None without a reading. Afternoon readings count only `overall`."""

    overall: Average | None
    morning: Average | None
    evening: Average | None


def part_of_day(hour: int) -> str:
    if DAY_BEGINS_H <= hour < MORNING_ENDS_H:
        return "morning"
    return "afternoon" if MORNING_ENDS_H <= hour < EVENING_BEGINS_H else "evening"


def averages(readings: Sequence[Reading]) -> Averages:
    """Mornings and evenings go by the clock of the place where each reading was taken."""
    morning, evening = (
        [each for each in readings if each.time and part_of_day(each.time.hour) == part]
        for part in ("morning", "evening")
    )
    return Averages(average(readings), average(morning), average(evening))


def average(readings: Sequence[Reading]) -> Average | None:
    if not readings:
        return None
    pulses = [each.pulse for each in readings if each.pulse]
    return Average(
        round(fmean(each.systolic for each in readings), 1),
        round(fmean(each.diastolic for each in readings), 1),
        round(fmean(pulses), 1) if pulses else None,
        len(readings),
        len({each.time.date() for each in readings if each.time}),
    )
