"""UTC offsets for many times at once."""

from datetime import datetime, tzinfo

import numpy as np

from drivers.readings import Floats, Ints

QUARTER_HOUR = 900


def offset_at(time: float, zone: tzinfo) -> int:
    return offset_of(datetime.fromtimestamp(time, zone))


def offset_of(moment: datetime) -> int:
    offset = moment.utcoffset()
    return round(offset.total_seconds()) if offset else 0


def offsets_at(times: Floats, zone: tzinfo) -> Ints:
    """Clocks change on the quarter hour, so one look-up serves each of them."""
    quarters, which = np.unique(times // QUARTER_HOUR, return_inverse=True)
    offsets = [offset_at(quarter * QUARTER_HOUR, zone) for quarter in quarters.tolist()]
    return np.array(offsets, dtype=np.int64)[which]


def in_zone(moment: datetime, zone: tzinfo) -> datetime:
    """A time without a zone is in `zone`; in the repeated autumn hour it is the first of the two."""
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
