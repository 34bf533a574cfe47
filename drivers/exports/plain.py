"""cardiod's own plain tables: what `export` writes, a row a minute, and sleep stages."""

import csv
import io
from collections.abc import Callable
from datetime import date, datetime, tzinfo
from typing import TypeVar, get_args

import numpy as np

from drivers.readings import (
    Day,
    Floats,
    Ints,
    Minutes,
    Pressure,
    Rank,
    Recording,
    Series,
    SleepStage,
    Stage,
    Unreadable,
)
from drivers.zones import in_zone, offset_of

T = TypeVar("T")
STAGES: dict[str, Stage] = {stage: stage for stage in get_args(Stage)}


class Table:
    def __init__(self, data: bytes, zone: tzinfo) -> None:
        try:
            header, *self.rows = filter(any, csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))
        except (ValueError, csv.Error):
            raise Unreadable("neither a FIT file nor a table") from None
        self.names = [name.strip().lower() for name in header]
        self.zone = zone

    def has(self, *names: str) -> bool:
        return set(names) <= set(self.names)

    def cells(self, name: str, parse: Callable[[str], T]) -> list[T | None]:
        if name not in self.names:
            return [None] * len(self.rows)
        index, values = self.names.index(name), []
        for number, row in enumerate(self.rows, 2):
            text = row[index].strip() if index < len(row) else ""
            try:
                values.append(parse(text) if text else None)
            except (ValueError, KeyError):
                raise Unreadable(f"row {number}: cannot read {text!r} as {name}") from None
        return values

    def moments(self, name: str) -> list[datetime | None]:
        return self.cells(name, lambda text: in_zone(datetime.fromisoformat(text), self.zone))

    def seconds(self, name: str) -> list[float | None]:
        return [moment.timestamp() if moment else None for moment in self.moments(name)]

    def timed(self, *names: str) -> tuple[Floats, Ints, list[Floats]]:
        moments = self.moments("time")
        time = np.array([moment.timestamp() if moment else np.nan for moment in moments])
        offset = np.array([offset_of(moment) if moment else 0 for moment in moments], dtype=np.int64)
        rows = time.argsort(kind="stable")[: np.isfinite(time).sum()]
        return time[rows], offset[rows], [np.array(self.cells(name, float), float)[rows] for name in names]

    def series(self, name: str) -> Series:
        time, offset, (value,) = self.timed(name)
        return Series(time, value, offset)[value > 0]


def read_plain_table(data: bytes, zone: tzinfo) -> Recording:
    table, recording = Table(data, zone), Recording(rank=Rank.TABLE)
    if table.has("time", "systolic", "diastolic"):
        numbers = (table.cells(name, float) for name in ("systolic", "diastolic", "pulse"))
        found = (
            Pressure(time=time, systolic=systolic or 0, diastolic=diastolic or 0, pulse=pulse or None)
            for time, systolic, diastolic, pulse in zip(table.moments("time"), *numbers, strict=True)
        )
        recording.pressures = [pressure for pressure in found if pressure.plausible]
        if skipped := len(table.rows) - len(recording.pressures):
            recording.warnings.append(f"skipped {skipped} row(s) without two plausible pressures")
    elif table.has("time", "bpm"):
        recording.series["heart_rate"] = table.series("bpm")
    elif table.has("time", "rr_ms"):
        recording.series["rr"] = table.series("rr_ms")
    elif table.has("time", "steps"):
        time, offset, columns = table.timed("steps", "heart_rate", "speed_mps", "floors")
        recording.minutes = Minutes(time, offset, *columns)
    elif table.has("start", "end", "stage"):
        stages = table.cells("stage", lambda text: STAGES[text.lower()])
        recording.sleep = [
            SleepStage(start.timestamp(), end.timestamp(), offset_of(end), stage)
            for start, end, stage in zip(table.moments("start"), table.moments("end"), stages, strict=True)
            if start and end and stage and start < end
        ]
    elif table.has("date", "steps") or table.has("date", "asleep_minutes"):
        asleep = "asleep_minutes" if table.has("asleep_minutes") else "sleep_minutes"
        totals = [table.cells(name, float) for name in ("steps", "floors", "resting_heart_rate", asleep)]
        night = table.seconds("sleep_start"), table.seconds("sleep_end")
        rows = zip(table.cells("date", date.fromisoformat), *totals, *night, strict=True)
        recording.days = [Day(*row) for row in rows if row[0]]
    else:
        raise Unreadable("neither a FIT file nor a table with columns that cardiod knows")
    return recording
