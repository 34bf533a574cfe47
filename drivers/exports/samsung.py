"""Samsung Health's personal data: a table for each kind, with times in UTC."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta, timezone
from math import isnan

import msgspec
import numpy as np

from drivers.archives import File
from drivers.exports import grid
from drivers.exports.accounts import Columns, blocks, minutes_of, pressures_of, pulse_of, read_json, skipped
from drivers.exports.dates import YEARS, Calendar, read_zone
from drivers.exports.nights import Period, as_nights
from drivers.exports.options import ReadOptions
from drivers.readings import Day, Floats, Ints, Pressure, Rank, Recording, SleepStage, Stage
from drivers.zones import offset_at, offsets_at

TABLE_NAME = re.compile(
    r"com\.samsung\.s?health\.(blood_pressure|[\w.]+)"
)  # in the title, or else in the header
MERGED_TOTAL = -2
STAGES: dict[float, Stage] = {40001: "awake", 40002: "light", 40003: "deep", 40004: "rem"}
ORIGIN = "Samsung Health"


class Bin(msgspec.Struct):
    start_time: float
    heart_rate: float = 0


def read_samsung(file: File, options: ReadOptions) -> Iterator[Recording]:
    head = file.head.replace(b"\0", b"").decode("ascii", "ignore").strip()
    title = TABLE_NAME.search(head)
    if title and title[1] in TABLES and len(head.splitlines()) > 1:  # some have only their title
        read, needed = TABLES[title[1]]
        for columns in blocks(file, set(needed.split())):
            yield from read(columns, Calendar(options))


def read_heart_rate_bins(file: File, options: ReadOptions) -> Iterator[Recording]:
    """The minutes of an hour, of which the table has only a summary."""
    rows = [(each.start_time / 1000, each.heart_rate) for each in read_json(file, list[Bin])]
    time, bpm = np.array([row for row in rows if row[0] // 31_557_600 + 1970 in YEARS]).reshape(-1, 2).T
    minutes = minutes_of(time, offsets_at(time, options.zone), heart_rate=bpm)
    yield Recording(rank=Rank.WATCH, origin=ORIGIN, minutes=minutes)


def _instants(columns: Columns, name: str, calendar: Calendar) -> tuple[Floats, Ints]:
    time, offset = calendar.instants(columns[name], UTC)
    cells = np.array(columns.get("time_offset", []))
    for cell in set(cells.tolist()):
        if "/" not in cell and (zone := read_zone(cell)):
            offset[cells == cell] = offset_at(0, zone)
    return time, offset


def _moments(columns: Columns, name: str, calendar: Calendar) -> list[datetime | None]:
    time, offset = _instants(columns, name, calendar)
    return [
        None if isnan(when) else datetime.fromtimestamp(when, timezone(timedelta(seconds=shift)))
        for when, shift in zip(time.tolist(), offset.tolist(), strict=True)
    ]


def _numbers(columns: Columns, name: str) -> Floats:
    cells = columns.get(name) or [""] * len(next(iter(columns.values())))
    return grid.numbers(cells, whole=name in ("count", "step_count", "stage"))


def _pressures(columns: Columns, calendar: Calendar) -> Iterator[Recording]:
    values = (_numbers(columns, name).tolist() for name in ("systolic", "diastolic", "pulse"))
    rows = list(zip(_moments(columns, "start_time", calendar), *values, strict=True))
    # Only the watch's optical estimates rest on a calibration.
    estimated = [bool(cell.strip()) for cell in columns.get("calibration_id", [""] * len(rows))]
    recording = pressures_of(
        (
            time and Pressure(time=time, systolic=systolic, diastolic=diastolic, pulse=pulse_of(pulse))
            for (time, systolic, diastolic, pulse), cuffless in zip(rows, estimated, strict=True)
            if not cuffless
        ),
        ORIGIN,
    )
    if count := sum(estimated):
        recording.warnings.append(f"left out {count:,} cuffless estimate(s) of the watch")
    yield recording


def _totals(columns: Columns, calendar: Calendar) -> Iterator[Recording]:
    """The trend has a row for each device and one that merges them. The older summary has only the former."""
    merged = "source_type" in columns
    steps = _numbers(columns, "count" if merged else "step_count")
    wanted = (steps > 0) & ((_numbers(columns, "source_type") == MERGED_TOTAL) | (not merged))
    labels = calendar.instants(columns["day_time"], UTC)[0]
    rows = np.stack([labels, steps], axis=1)[wanted & np.isfinite(labels)].tolist()
    days = [Day(datetime.fromtimestamp(label, UTC).date(), count) for label, count in rows]
    yield Recording(rank=Rank.WATCH if merged else Rank.PHONE, origin=ORIGIN, days=days)


def _steps(columns: Columns, calendar: Calendar) -> Iterator[Recording]:
    time, offset = _instants(columns, "start_time", calendar)
    steps, speed = _numbers(columns, "count"), _numbers(columns, "speed")
    devices = np.array(columns.get("deviceuuid", [""] * len(time)))
    for device in np.unique(devices):
        own = devices == device
        minutes = minutes_of(time[own], offset[own], steps=steps[own], speed_mps=speed[own])
        yield Recording(rank=Rank.PHONE, origin=f"{ORIGIN}: {device}", minutes=minutes)


def _heart_rates(columns: Columns, calendar: Calendar) -> Iterator[Recording]:
    minutes = minutes_of(
        *_instants(columns, "start_time", calendar), heart_rate=_numbers(columns, "heart_rate")
    )
    yield Recording(rank=Rank.PHONE, origin=ORIGIN, minutes=minutes)  # the bins win where they exist


def _stages(columns: Columns, calendar: Calendar) -> Iterator[Recording]:
    start, _ = _instants(columns, "start_time", calendar)
    end, offset = _instants(columns, "end_time", calendar)
    rows = zip(
        start.tolist(), end.tolist(), offset.tolist(), _numbers(columns, "stage").tolist(), strict=True
    )
    sleep = [
        SleepStage(a, b, shift, STAGES[stage]) for a, b, shift, stage in rows if stage in STAGES and a < b
    ]
    warnings = skipped(len(start) - len(sleep), "a start, a later end and a stage")
    yield Recording(rank=Rank.WATCH, origin=ORIGIN, sleep=sleep, warnings=warnings)


def _sleeps(columns: Columns, calendar: Calendar) -> Iterator[Recording]:
    """Counts only for nights without stages. Efficiency is the share of the period spent asleep."""
    times = (_moments(columns, name, calendar) for name in ("start_time", "end_time"))
    periods = [
        Period(
            start, end, round((end - start).total_seconds() / 60 * (share / 100 if 0 < share <= 100 else 1))
        )
        for start, end, share in zip(*times, _numbers(columns, "efficiency").tolist(), strict=True)
        if start and end
    ]
    yield Recording(rank=Rank.PHONE, origin=ORIGIN, days=as_nights(periods))


TABLES: dict[str, tuple[Callable[[Columns, Calendar], Iterator[Recording]], str]] = {
    "blood_pressure": (_pressures, "start_time systolic diastolic"),
    "step_daily_trend": (_totals, "day_time source_type count"),
    "tracker.pedometer_day_summary": (_totals, "day_time step_count"),
    "tracker.pedometer_step_count": (_steps, "start_time count"),
    "tracker.heart_rate": (_heart_rates, "start_time heart_rate"),
    "heart_rate": (_heart_rates, "start_time heart_rate"),
    "sleep_stage": (_stages, "start_time end_time stage"),
    "sleep": (_sleeps, "start_time end_time"),
}
