"""Stored pressure and activity as the arrays that the pressure models take."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

import numpy as np

from agent.analysis.max_hr import zone_maximum
from agent.analysis.snapshot import Snapshot
from agent.store import days, minutes, pressure, sleep
from agent.times import DAY, HOUR, MINUTE
from drivers.zones import offset_of
from models.arrays import Floats
from models.pressure.features import WINDOWS_H, Lifestyle
from models.pressure.sittings import Sittings, merge


def sittings(snapshot: Snapshot, span_days: float) -> Sittings:
    found = pressure.timed_readings(
        snapshot.store, snapshot.person.id, snapshot.at - span_days * DAY, snapshot.at
    )
    rows = [
        (each.time.timestamp(), offset_of(each.time), each.systolic, each.diastolic)
        for each in found
        if each.time
    ]
    table = np.array(rows, dtype=np.float64).reshape(-1, 4)
    return merge(table[:, 0], table[:, 1], table[:, 2:])


def lifestyle(snapshot: Snapshot, first_sitting: float) -> Lifestyle:
    store, person = snapshot.store, snapshot.person
    start = first_sitting - max(WINDOWS_H) * HOUR

    by_minute = minutes.read(store, person.id, start, snapshot.at)
    by_minute["end"] = by_minute["time"] + MINUTE

    steps, floors = (days.stated(store, person.id, column) for column in ("steps", "floors"))
    day_rows = [
        (
            _midnight(snapshot, day + timedelta(days=1)),
            *(total.get(day, (0, None))[1] for total in (steps, floors)),
        )
        for day in sorted(steps | floors)
    ]
    night_rows = [
        (
            night.end or _midnight(snapshot, night.date) + 12 * HOUR,
            night.asleep_minutes,
            *(
                moment and (moment - _midnight(snapshot, night.date)) / HOUR
                for moment in (night.start, night.end)
            ),
        )
        for night in sleep.nights(store, person.id, start, snapshot.at)
    ]
    return Lifestyle(
        minutes=by_minute,
        days=_columns(day_rows, "end", "steps", "floors"),
        nights=_columns(night_rows, "end", "asleep_minutes", "bedtime", "wake_time"),
        max_hr=zone_maximum(snapshot),
    )


def _midnight(snapshot: Snapshot, day: date) -> float:
    return datetime.combine(day, time(), snapshot.person.zone).timestamp()


def _columns(rows: Sequence[tuple[float | None, ...]], *names: str) -> dict[str, Floats]:
    return dict(zip(names, np.array(rows, dtype=np.float64).reshape(-1, len(names)).T, strict=True))
