"""Withings' account export. Its `bp.csv` is a pressure table like any other."""

from collections.abc import Iterator, Sequence

import numpy as np

from drivers.archives import File
from drivers.exports import grid
from drivers.exports.accounts import base_name, blocks, minutes_of, skipped
from drivers.exports.dates import Calendar
from drivers.exports.nights import Period, as_nights
from drivers.exports.options import ReadOptions
from drivers.exports.table import NOTHING
from drivers.exports.words import fold
from drivers.readings import Day, Floats, Rank, Recording
from drivers.zones import HOUR

ORIGIN = "Withings"
ASLEEP = ("light (s)", "deep (s)", "rem (s)")


def read_sleep(file: File, options: ReadOptions) -> Iterator[Recording]:
    calendar = Calendar(options)
    for columns in blocks(file, {"from", "to", *ASLEEP[:2]}, ("from", "to", *ASLEEP)):
        seconds = np.sum([_counts(columns[name]) for name in ASLEEP if name in columns], axis=0)
        rows = zip(
            calendar.stamps(columns["from"]), calendar.stamps(columns["to"]), seconds.tolist(), strict=True
        )
        periods = [
            Period(calendar.moment(start), calendar.moment(end), asleep / 60)
            for start, end, asleep in rows
            if start and end and asleep >= 0
        ]
        warnings = skipped(len(seconds) - len(periods), "a readable start, end and time in each stage")
        yield Recording(rank=Rank.WATCH, origin=ORIGIN, days=as_nights(periods), warnings=warnings)


def read_daily_steps(file: File, options: ReadOptions) -> Iterator[Recording]:
    calendar = Calendar(options)
    for columns in blocks(file, {"date", "value"}, ("date", "value")):
        counts = _counts(columns["value"]).tolist()
        rows = zip(calendar.stamps(columns["date"]), counts, strict=True)
        days = [Day(calendar.moment(day).date(), steps) for day, steps in rows if day and steps >= 0]
        warnings = skipped(len(counts) - len(days), "a readable date and count")
        yield Recording(
            rank=Rank.WATCH, origin=ORIGIN, days=[day for day in days if day.steps], warnings=warnings
        )


def read_raw(file: File, options: ReadOptions) -> Iterator[Recording]:
    """Each row is a run of values: `start,"[60,60]","[72,75]"`."""
    for columns in blocks(file, {"start", "duration", "value"}, ("start", "duration", "value")):
        starts, offsets = Calendar(options).instants(columns["start"])
        lengths, values = (
            [cell.strip("[] ").split(",") for cell in columns[name]] for name in ("duration", "value")
        )
        whole = [row for row in range(len(starts)) if len(lengths[row]) == len(values[row])]
        counts = np.array([len(values[row]) for row in whole], np.int64)
        stated = grid.numbers([cell for row in whole for cell in lengths[row]])
        duration = np.nan_to_num(stated).clip(0, 12 * HOUR)
        value = grid.numbers([cell for row in whole for cell in values[row]])
        elapsed = duration.cumsum() - duration
        time = (starts[whole] - elapsed[counts.cumsum() - counts]).repeat(counts) + elapsed
        offset = offsets[whole].repeat(counts)
        if "steps" in base_name(file):  # of the tracker alone, so the day's total wins
            minutes = minutes_of(time, offset, steps=value, duration_s=duration)
            yield Recording(rank=Rank.PHONE, origin=ORIGIN, minutes=minutes)
        else:
            yield Recording(
                rank=Rank.WATCH, origin=ORIGIN, minutes=minutes_of(time, offset, heart_rate=value)
            )


def _counts(cells: Sequence[str]) -> Floats:
    """An empty cell counts nothing. One that holds something else than a count is NaN."""
    values = grid.numbers(["0" if fold(cell) in NOTHING else cell for cell in cells], whole=True, unit=True)
    return np.where(values >= 0, values, np.nan)
