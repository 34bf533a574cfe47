"""The latest reading, the week's average, and where that falls."""

import msgspec

from agent.analysis import history, safety
from agent.analysis.results import Result
from agent.analysis.snapshot import Snapshot
from agent.store import pressure
from agent.store.pressure import Reading
from agent.times import DAY

FEWEST_READINGS, FEWEST_DAYS = 12, 3


class Average(msgspec.Struct, frozen=True):
    systolic: float
    diastolic: float
    readings: int


class HomePressure(Result, frozen=True, kw_only=True):
    latest: Reading | None
    average: Average | None = None
    category: str | None = None
    scheme: str = "ESC 2024"


def home_pressure(snapshot: Snapshot) -> HomePressure:
    latest, week = (
        pressure.latest(snapshot.store, snapshot.person.id, snapshot.at),
        history.sittings(snapshot, 7),
    )
    readings = int(week.readings.sum())
    if readings < FEWEST_READINGS or len(set((week.time + week.utc_offset) // DAY)) < FEWEST_DAYS:
        needs = (
            f"{FEWEST_READINGS} readings on at least {FEWEST_DAYS} of the last 7 days; there are {readings}."
        )
        return HomePressure(status="not_enough_data", needs=needs, latest=latest)
    systolic, diastolic = (week.readings @ week.pressures / readings).round(1).tolist()
    category = None if safety.outside_guidelines(snapshot) else _category(systolic, diastolic)
    return HomePressure(latest=latest, average=Average(systolic, diastolic, readings), category=category)


def _category(systolic: float, diastolic: float) -> str:
    if systolic >= 135 or diastolic >= 85:
        return "in the hypertension range"
    return "in the elevated range" if systolic >= 120 or diastolic >= 70 else "in the non-elevated range"
