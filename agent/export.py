"""A person's data as plain tables, oldest first."""

import csv
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TextIO

import msgspec
import numpy as np

from agent.store import days, pressure, series, sleep, workouts
from agent.store.database import Store
from agent.store.pressure import whole
from agent.times import DAY, local_time
from drivers.readings import Series, SeriesKind

Row = tuple[object, ...]
BLOCK_S = 10 * DAY


@dataclass(frozen=True, slots=True)
class Table:
    columns: tuple[str, ...]
    rows: Callable[[Store, int], Iterable[Row]]


def _pressures(store: Store, person_id: int) -> Iterator[Row]:
    for each in pressure.readings(store, person_id):
        flags = each.irregular, each.movement, each.loose_cuff, each.bad_position
        yield each.time and each.time.isoformat(), each.systolic, each.diastolic, each.pulse, *flags


def _series(kind: SeriesKind, store: Store, person_id: int) -> Iterator[Row]:
    first, last = series.span(store, person_id, kind) or (0, 0)
    for start in np.arange(first, last, BLOCK_S).tolist():
        block = series.read(store, person_id, kind, start, start + BLOCK_S)
        values = map(whole, block.value.round(4).tolist())
        yield from zip(_iso_times(block, "ms" if kind == "rr" else "s"), values, strict=True)


def _iso_times(block: Series, unit: str) -> Iterator[str]:
    local = np.rint((block.time + block.utc_offset) * 1000).astype("datetime64[ms]").astype(f"M8[{unit}]")
    offsets = block.utc_offset.tolist()
    suffixes = {offset: local_time(0, offset).isoformat()[19:] for offset in set(offsets)}
    for text, offset in zip(np.datetime_as_string(local).tolist(), offsets, strict=True):
        yield text + suffixes[offset]


def _steps(store: Store, person_id: int) -> Iterator[Row]:
    return ((day.isoformat(), round(steps)) for day, steps in days.steps(store, person_id).items())


def _sleep(store: Store, person_id: int) -> Iterator[Row]:
    for night in sleep.nights(store, person_id):
        yield night.date.isoformat(), whole(round(night.asleep_minutes, 1))


def _pauses(store: Store, person_id: int) -> Iterator[Row]:
    for workout in workouts.read(store, person_id):
        for pause in workout.pauses:
            numbers = pause.rest_s, pause.hr_stop, pause.hr_restart, workout.temperature_c
            yield local_time(pause.time, workout.utc_offset).isoformat(), *(n and whole(n) for n in numbers)


TABLES = {
    "blood-pressure": Table(
        ("time", "systolic", "diastolic", "pulse", "irregular", "movement", "loose_cuff", "bad_position"),
        _pressures,
    ),
    "heart-rate": Table(("time", "bpm"), partial(_series, "heart_rate")),
    "rr": Table(("time", "rr_ms"), partial(_series, "rr")),
    "steps": Table(("date", "steps"), _steps),
    "sleep": Table(("date", "asleep_minutes"), _sleep),
    "pauses": Table(("time", "rest_s", "hr_stop", "hr_restart", "temperature_c"), _pauses),
}


def write_csv(table: Table, rows: Iterable[Row], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(table.columns)
    writer.writerows(rows)


def write_json(table: Table, rows: Iterable[Row], out: TextIO) -> None:
    """A list of objects, written as it is read, so that years of beats need no memory."""
    out.write("[")
    for number, row in enumerate(rows):
        encoded = msgspec.json.encode(dict(zip(table.columns, row, strict=True))).decode()
        out.write(f"{',' if number else ''}\n{encoded}")
    out.write("\n]\n")
