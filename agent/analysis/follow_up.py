"""Pressure and a habit before and after advice first appeared."""

from datetime import datetime
from math import inf

import msgspec
import numpy as np

from agent.analysis import history
from agent.analysis.snapshot import Snapshot
from agent.store import notes
from agent.times import DAY
from models.pressure.habits import FACTORS
from models.pressure.sittings import Sittings

PERIOD_S = 30 * DAY
FEWEST_DAYS = 7
HABIT_CHANGE_ERRORS = 2  # standard errors of the daily values


class Course(msgspec.Struct, frozen=True):
    mean: float
    maximum: float
    slope_per_day: float


class Period(msgspec.Struct, frozen=True):
    start: datetime
    end: datetime
    sittings: int
    systolic: Course
    diastolic: Course
    habit: float | None


class FollowUp(msgspec.Struct, frozen=True):
    """`habit_changed` is `healthier`, `less_healthy` or `unchanged`."""

    before: Period
    after: Period
    habit_changed: str | None


def follow_up(snapshot: Snapshot, sittings: Sittings, factor: str, since: float) -> FollowUp | None:
    """Both periods stop at a change of treatment. None until each has sittings on a week's days."""
    changes = notes.treatment_changes(snapshot.store, snapshot.person.id, snapshot.at)
    start = max([since - PERIOD_S, *(time for time in changes if time <= since)])
    end = min([since + PERIOD_S, *(time for time in changes if time > since)])
    parts = sittings.between(start, np.nextafter(since, inf)), sittings.between(np.nextafter(since, inf), end)
    firsts = [np.unique((part.time + part.utc_offset) // DAY, return_index=True)[1] for part in parts]
    if min(map(len, firsts)) < FEWEST_DAYS:
        return None

    key = factor, 24
    daily = [
        history.features(snapshot, part.time[rows], [key], hindsight=True)[key]
        for part, rows in zip(parts, firsts, strict=True)
    ]
    before, after = (values[np.isfinite(values)] for values in daily)
    changed = None
    if min(len(before), len(after)) >= FEWEST_DAYS:
        gain = (after.mean() - before.mean()) * FACTORS[factor][0]
        chance = HABIT_CHANGE_ERRORS * np.sqrt(
            before.var(ddof=1) / len(before) + after.var(ddof=1) / len(after)
        )
        changed = "unchanged" if abs(gain) <= chance else "healthier" if gain > 0 else "less_healthy"
    return FollowUp(_period(snapshot, parts[0], before), _period(snapshot, parts[1], after), changed)


def _period(snapshot: Snapshot, sittings: Sittings, habit: np.ndarray) -> Period:
    days = (sittings.time - sittings.time[0]) / DAY
    systolic, diastolic = (
        Course(
            round(each.mean().item(), 1),
            round(each.max().item(), 1),
            round(np.polyfit(days, each, 1)[0].item(), 2),
        )
        for each in sittings.pressures.T
    )
    first, last = snapshot.local(sittings.time[0]), snapshot.local(sittings.time[-1])
    return Period(
        first, last, len(sittings), systolic, diastolic, round(habit.mean().item(), 2) if len(habit) else None
    )
