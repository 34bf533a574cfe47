"""A person's data as plain tables, oldest first."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice, starmap
from typing import Any, TextIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from agent.store import days, pressure, series, sleep, workouts
from agent.store.database import Store
from agent.store.pressure import whole
from agent.times import DAY, local_time
from drivers.readings import Series, SeriesKind

Row = tuple[object, ...]
BLOCK_S, ROWS_AT_ONCE = 10 * DAY, 10_000


@dataclass(frozen=True, slots=True)
class Table:
    columns: tuple[str, ...]
    rows: Callable[[Store, int], Iterable[Row]]


def _pressures(store: Store, person_id: int) -> Iterator[Row]:
    for each in pressure.readings(store, person_id):
        flags = each.irregular, each.movement, each.loose_cuff, each.bad_position
        yield each.time and each.time.isoformat(), each.systolic, each.diastolic, each.pulse, *flags


def _series(kind: SeriesKind, store: Store, person_id: int) -> Iterator[Row]:
    return chain.from_iterable(_blocks(kind, store, person_id))


def _blocks(kind: SeriesKind, store: Store, person_id: int) -> Iterator[Iterable[Row]]:
    first, last = series.span(store, person_id, kind) or (0, 0)
    for start in np.arange(first, last, BLOCK_S).tolist():
        block = series.read(store, person_id, kind, start, start + BLOCK_S)
        times = _iso_times(block, with_milliseconds=kind == "rr")
        yield zip(times.tolist(), _mapped(whole, block.value.round(4)).tolist(), strict=True)


def _iso_times(block: Series, *, with_milliseconds: bool) -> NDArray[np.object_]:
    minute, millisecond = np.divmod(np.rint((block.time + block.utc_offset) * 1000).astype(np.int64), 60_000)
    minutes, which = np.unique(minute, return_inverse=True)
    starts = np.datetime_as_string(minutes.astype("datetime64[m]")).astype(object)[which]
    zones = _mapped(lambda offset: local_time(0, offset).isoformat()[19:], block.utc_offset)
    return np.asarray(starts + _seconds(with_milliseconds)[millisecond] + zones)


@cache
def _seconds(with_milliseconds: bool) -> NDArray[np.object_]:
    """The text for each millisecond of a minute."""
    fractions = [f".{each:03}" if with_milliseconds else "" for each in range(1000)]
    return np.array([f":{second:02}{fraction}" for second in range(60) for fraction in fractions], object)


def _mapped(function: Callable[[Any], object], values: NDArray[Any]) -> NDArray[np.object_]:
    """Millions of samples have few distinct values, so each is worked out once."""
    distinct, which = np.unique(values, return_inverse=True)
    return np.array([function(each) for each in distinct.tolist()], object)[which]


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
    out.write(",".join(table.columns) + "\n")
    for batch in _batches(rows):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(batch)
        out.write(text.getvalue())


def write_json(table: Table, rows: Iterable[Row], out: TextIO) -> None:
    """A list with an object on each line, written as it is read, so that years of beats need no memory."""
    entry, encoder = msgspec.defstruct("Entry", table.columns, gc=False), msgspec.json.Encoder()
    out.write("[")
    for number, batch in enumerate(_batches(rows)):
        lines = encoder.encode_lines(starmap(entry, batch)).decode().rstrip()
        out.write((",\n" if number else "\n") + lines.replace("\n", ",\n"))
    out.write("\n]\n")


def _batches(rows: Iterable[Row]) -> Iterator[Iterable[Row]]:
    """Each must be used up before the next is taken."""
    for first in (rows := iter(rows)):
        yield chain([first], islice(rows, ROWS_AT_ONCE))
