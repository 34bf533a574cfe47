"""A test's time column as seconds."""

import re
from collections.abc import Sequence
from datetime import datetime
from math import nan

import numpy as np

from drivers.exports.grid import number
from drivers.readings import Floats
from drivers.zones import DAY, HOUR

# A spreadsheet puts the first day of its calendar before a bare time.
CLOCK = re.compile(r"(?:(?:1899|190[04])-\d\d-\d\d[ T])?(?:(\d{1,2}):)?(\d{1,4}):(\d{1,2}(?:[.,]\d+)?)")


def moment(cell: str) -> datetime | None:
    try:
        return datetime.fromisoformat(cell) if re.match(r"2\d{3}-\d\d-\d\d[ T]\d", cell) else None
    except ValueError:
        return None


def is_time(cell: str) -> bool:
    return bool(CLOCK.fullmatch(cell) or moment(cell) or np.isfinite(number(cell)))


def seconds(cells: Sequence[str], unit_s: float | None) -> Floats:
    """From clock readings, dates with times, or plain numbers, whichever most cells hold."""
    clock = np.array([_clock(cell) for cell in cells])
    dated = np.array([found.timestamp() if (found := moment(cell)) else nan for cell in cells])
    plain = np.array([number(cell) for cell in cells])
    times: Floats = max(clock, dated, plain, key=lambda values: np.isfinite(values).sum())
    known = times[np.isfinite(times)]
    if not len(known):
        return times
    span = np.ptp(known)
    if times is clock:
        # A spreadsheet takes the minutes and seconds `12:30` for hours and minutes.
        return times / 60 if span > 3 * HOUR and not (known % 60).any() else times
    if times is dated or known.min() > 1e9:
        return np.asarray(times - known.min())
    if known.max() < 0.25:
        return np.round(times * DAY, 3)  # a spreadsheet's time without its format
    faster_than_breath = span < 120 and len(set(known.tolist())) > 2 * span
    return np.round(times * (unit_s or (60 if faster_than_breath else 1)), 6)


def _clock(cell: str) -> float:
    found = CLOCK.fullmatch(cell)
    return (
        int(found[1] or 0) * HOUR + int(found[2]) * 60 + float(found[3].replace(",", ".")) if found else nan
    )
