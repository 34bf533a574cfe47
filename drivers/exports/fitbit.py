"""Fitbit's part of Google Takeout. It has each measure as CSV, as older JSON, or as both."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

import msgspec
import numpy as np

from drivers.archives import File
from drivers.exports import grid
from drivers.exports.accounts import blocks, minutes_of, read_json
from drivers.exports.dates import YEARS, Calendar
from drivers.exports.nights import Period, as_nights
from drivers.exports.options import ReadOptions
from drivers.readings import Day, Floats, Ints, Minutes, Rank, Recording, Series
from drivers.zones import DAY, in_zone

PHONE = re.compile(r"phone|mobile|health ?(connect|kit)|\bapp\b", re.IGNORECASE)


class Sleep(msgspec.Struct, rename="camel"):
    start_time: datetime
    end_time: datetime
    minutes_asleep: float = 0
    main_sleep: bool = True


class Count(msgspec.Struct, rename="camel"):
    date_time: str
    value: float


class Beats(msgspec.Struct, gc=False):
    bpm: float


class HeartRate(msgspec.Struct, rename="camel", gc=False):
    date_time: str
    value: Beats


def read_sleep(file: File, options: ReadOptions) -> Iterator[Recording]:
    periods = [
        Period(
            in_zone(each.start_time, options.zone), in_zone(each.end_time, options.zone), each.minutes_asleep
        )
        for each in read_json(file, list[Sleep])
        if each.main_sleep and each.start_time.year in YEARS and each.end_time.year in YEARS
    ]
    yield Recording(rank=Rank.WATCH, origin="Fitbit", days=as_nights(periods))


def read_steps(file: File, options: ReadOptions) -> Iterator[Recording]:
    for columns in blocks(file, {"timestamp", "steps", "data source"}):
        time, offset = Calendar(options).instants(columns["timestamp"])
        steps, sources = grid.numbers(columns["steps"]), np.array(columns["data source"])
        for source in np.unique(sources).tolist():
            own = sources == source
            minutes = minutes_of(time[own], offset[own], steps=steps[own])
            rank = Rank.PHONE if PHONE.search(source) else Rank.WATCH
            yield Recording(rank=rank, origin=f"Fitbit: {source}", minutes=minutes)


def read_heart_rate(file: File, options: ReadOptions) -> Iterator[Recording]:
    for columns in blocks(file, {"timestamp", "beats per minute"}):
        time, offset = Calendar(options).instants(columns["timestamp"])
        yield from _heart_rates(time, offset, grid.numbers(columns["beats per minute"]), Rank.WATCH)


def read_json_steps(file: File, options: ReadOptions) -> Iterator[Recording]:
    """Their zone is not certain, so they give only daily totals, and only for days that no CSV covers."""
    rows = read_json(file, list[Count])
    time, offset = _instants([row.date_time for row in rows], options)
    minutes = minutes_of(time, offset, steps=np.array([row.value for row in rows], float))
    days, which = np.unique((minutes.time + minutes.utc_offset) // DAY * DAY, return_inverse=True)
    totals = zip(days.tolist(), np.bincount(which, minutes.steps).tolist(), strict=True)
    found = [Day(datetime.fromtimestamp(day, UTC).date(), steps) for day, steps in totals if steps]
    yield Recording(rank=Rank.FALLBACK, origin="Fitbit", days=found)


def read_json_heart_rate(file: File, options: ReadOptions) -> Iterator[Recording]:
    rows = read_json(file, list[HeartRate])
    time, offset = _instants([row.date_time for row in rows], options)
    yield from _heart_rates(time, offset, np.array([row.value.bpm for row in rows], float), Rank.PHONE)


def _instants(cells: list[str], options: ReadOptions) -> tuple[Floats, Ints]:
    """`09/26/26 20:16:00`: month first, in UTC."""
    return Calendar(options).instants(
        [f"20{cell[6:8]}-{cell[:2]}-{cell[3:5]}{cell[8:]}" for cell in cells], UTC
    )


def _heart_rates(time: Floats, offset: Ints, bpm: Floats, rank: Rank) -> Iterator[Recording]:
    """The values are packed. Each minute's mean, timed by its first value, serves the models."""
    rates = Series(time, bpm, offset)[time.argsort(kind="stable")]
    rates = rates[np.isfinite(rates.time) & (rates.value > 0) & (rates.value < 255)]
    _, first, which = np.unique(rates.time // 60, return_index=True, return_inverse=True)
    means = (np.bincount(which, rates.value) / np.bincount(which)).round()
    minutes = Minutes(rates.time[first], rates.utc_offset[first], heart_rate=means)
    yield Recording(rank=rank, series={"heart_rate": rates})
    yield Recording(rank=Rank.FALLBACK, origin=f"Fitbit: means of rank {rank}", minutes=minutes)
