"""UTC offsets for many times at once."""

from collections.abc import Callable
from datetime import UTC, datetime, tzinfo

import numpy as np

from drivers.readings import Floats, Ints

QUARTER_HOUR, HOUR, DAY = 900, 3600, 86400


def offset_at(time: float, zone: tzinfo) -> int:
    return offset_of(datetime.fromtimestamp(time, zone))


def offset_of(moment: datetime) -> int:
    offset = moment.utcoffset()
    return round(offset.total_seconds()) if offset else 0


def offsets_at(times: Floats, zone: tzinfo) -> Ints:
    return _by_day(times, lambda time: offset_at(time, zone))


def wall_offsets(wall: Floats, zone: tzinfo) -> Ints:
    """For times on the wall clock, counted in seconds as if it showed UTC."""
    return _by_day(wall, lambda time: offset_of(datetime.fromtimestamp(time, UTC).replace(tzinfo=zone)))


def _by_day(times: Floats, look_up: Callable[[float], int]) -> Ints:
    """Clocks change at most once a day, and on the quarter hour, so few look-ups are needed."""
    days, which = np.unique(times // DAY * DAY, return_inverse=True)
    first, last = (np.array([look_up(day + at) for day in days.tolist()], np.int64) for at in (0, DAY))
    offsets = first[which]
    changing = (first != last)[which]
    quarters, which = np.unique(times[changing] // QUARTER_HOUR * QUARTER_HOUR, return_inverse=True)
    offsets[changing] = np.array([look_up(quarter) for quarter in quarters.tolist()], np.int64)[which]
    return offsets


def in_zone(moment: datetime, zone: tzinfo) -> datetime:
    """A time without a zone is in `zone`; in the repeated autumn hour it is the first of the two."""
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
