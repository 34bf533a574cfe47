"""The plain tables: heart rate, RR intervals, a row a minute, daily totals and sleep stages."""

from datetime import datetime, time
from math import isnan
from typing import get_args

import numpy as np

from drivers.exports import grid
from drivers.exports.dates import Calendar, as_arrays, spell
from drivers.exports.nights import Period, as_nights
from drivers.exports.table import Table
from drivers.exports.words import fold
from drivers.readings import (
    Day,
    Floats,
    Ints,
    Minutes,
    Rank,
    Recording,
    Series,
    SleepStage,
    Stage,
    Unreadable,
)

STAGES: dict[str, Stage] = {stage: stage for stage in get_args(Stage)} | {"wake": "awake", "core": "light"}
BPM = 15, 255
DAILY = {"steps": (0, 300_000), "floors": (0, 5000), "resting_hr": BPM, "asleep_minutes": (0, 1440)}
BY_MINUTE = {"steps": (0, 50_000), "pulse": BPM, "speed": (0, 200), "floors": (0, 5000)}


def read_plain(table: Table, calendar: Calendar) -> Recording | None:
    """None if it is no such table."""
    recording = Recording(rank=Rank.TABLE)
    if table.has("start", "end", "stage"):
        recording.sleep = _stages(table, calendar)
    elif table.has("start", "end", "asleep_minutes") and not table.has("date"):
        recording.days = _nights(table, calendar)
    elif table.has("oxygen") or not (table.find("date", "time") and table.find(*DAILY, *BY_MINUTE, "rr")):
        return None
    elif len({fold(cell) for cell in set(table.column("user"))} - {""}) > 1:
        raise Unreadable("holds several people's rows; give each person a file of their own")
    elif _is_daily(table):
        if not table.find(*DAILY):
            raise Unreadable("has no times of day")
        recording.days = _days(table, calendar)
    elif table.find("steps", "speed", "floors"):
        times, offsets, rows = _timed(table, calendar)
        recording.minutes = Minutes(times, offsets, *_columns(table, BY_MINUTE))[rows]
    elif table.find("pulse", "rr"):
        times, offsets, rows = _timed(table, calendar)
        if table.has("pulse"):
            rates = Series(times, table.numbers(table.roles.index("pulse"), *BPM), offsets)[rows]
            recording.series["heart_rate"] = rates[rates.value > 0]
        if table.has("rr"):
            intervals = Series(times, _milliseconds(table), offsets)[rows]
            recording.series["rr"] = intervals[intervals.value > 0]
    else:
        return None
    return recording


def _is_daily(table: Table) -> bool:
    if table.clock_columns:
        return False
    spelled = list(filter(None, map(spell, table.cells[table.date_column][:100])))
    named_date = table.roles[table.date_column] == "date"
    if all(each.clock is None or each.clock.replace(tzinfo=None) == time() for each in spelled):
        return named_date or len(spelled) > 1 or not any(each.clock for each in spelled)
    one_a_day = len({(each.numbers, each.words) for each in spelled}) == len(spelled)
    return one_a_day and named_date and bool(table.find(*DAILY))


def _timed(table: Table, calendar: Calendar) -> tuple[Floats, Ints, Ints]:
    """Times and offsets, and the rows that have one, in order of time."""
    if table.clock_columns or table.zone_column is not None:
        times, offsets = as_arrays(table.moments(calendar, next(iter(table.clock_columns), None)))
    else:
        times, offsets = calendar.instants(table.cells[table.date_column], table.zone)
    _note_skipped(table, np.isnan(times).nonzero()[0].tolist(), "a time")
    return times, offsets, times.argsort(kind="stable")[: np.isfinite(times).sum()]


def _columns(table: Table, limits: dict[str, tuple[int, int]], whole: str = "") -> list[Floats | None]:
    return [
        table.numbers(table.roles.index(role), low, high, whole=role in whole) if table.has(role) else None
        for role, (low, high) in limits.items()
    ]


def _milliseconds(table: Table) -> Floats:
    """`812.125` has decimals, and `1.024` has thousands."""
    values = table.numbers(table.roles.index("rr"), 0.1, 100_000)
    if (small := values < 100).any():
        values = np.where(small, grid.numbers(table.column("rr"), whole=True), values)
    return np.where(values < 3, values * 1000, values)


def _days(table: Table, calendar: Calendar) -> list[Day]:
    stamps = calendar.stamps(table.cells[table.date_column])
    _note_skipped(table, [row for row, stamp in enumerate(stamps) if not stamp], "a date")
    night = [calendar.instants(table.column(role))[0] for role in ("sleep_start", "sleep_end")]
    values = [
        [None] * len(stamps) if column is None else [None if isnan(n) else n for n in column.tolist()]
        for column in [*_columns(table, DAILY, "steps floors asleep_minutes"), *night]
    ]
    return [
        Day(stamp.date() if isinstance(stamp, datetime) else stamp, *row)
        for stamp, *row in zip(stamps, *values, strict=True)
        if stamp and any(value is not None for value in row)
    ]


def _nights(table: Table, calendar: Calendar) -> list[Day]:
    """A row for each sleep, as Fitbit's dashboard writes it."""
    stamps = calendar.stamps([*table.column("start"), *table.column("end")])
    minutes = table.numbers(table.roles.index("asleep_minutes"), *DAILY["asleep_minutes"], whole=True)
    found = [
        Period(calendar.moment(start), calendar.moment(end), asleep) if start and end else None
        for start, end, asleep in zip(stamps, stamps[len(minutes) :], minutes.tolist(), strict=False)
    ]
    _note_skipped(table, [row for row, each in enumerate(found) if not each], "a start and an end")
    return as_nights(filter(None, found))


def _stages(table: Table, calendar: Calendar) -> list[SleepStage]:
    both, offsets = calendar.instants([*table.column("start"), *table.column("end")])
    (starts, ends), offsets = both.reshape(2, -1), offsets[len(table.rows) :]
    stages = [STAGES.get(fold(cell).removesuffix(" sleep")) for cell in table.column("stage")]
    found = [
        SleepStage(start, end, offset, stage) if stage and start < end else None
        for start, end, offset, stage in zip(
            starts.tolist(), ends.tolist(), offsets.tolist(), stages, strict=True
        )
    ]
    _note_skipped(
        table, [row for row, each in enumerate(found) if not each], "a start, a later end and a stage"
    )
    return list(filter(None, found))


def _note_skipped(table: Table, rows: list[int], needed: str) -> None:
    table.remark(rows, f"skipped {len(rows):,} row(s) without {needed}")
    if len(rows) == len(table.rows):
        raise Unreadable(table.warnings[-1])
