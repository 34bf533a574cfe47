"""Averages of home readings over any period."""

from collections.abc import Sequence
from statistics import fmean

import msgspec

from agent.store import pressure
from agent.store.database import Store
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


def averages(store: Store, person_id: int, start: float, end: float) -> Averages:
    """Mornings and evenings go by the clock of the place where each reading was taken."""
    found = [
        (each.time.hour, each) for each in pressure.timed_readings(store, person_id, start, end) if each.time
    ]
    return Averages(
        average([each for _, each in found]),
        average([each for hour, each in found if DAY_BEGINS_H <= hour < MORNING_ENDS_H]),
        average([each for hour, each in found if not DAY_BEGINS_H <= hour < EVENING_BEGINS_H]),
    )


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
