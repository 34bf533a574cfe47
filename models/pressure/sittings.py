"""Readings minutes apart differ by chance, so models see their mean: a sitting."""

from dataclasses import dataclass, fields

import numpy as np

from models.arrays import Floats

PRESSURES = ("systolic", "diastolic")
HOUR, DAY = 3600, 86400
SITTING_S = 15 * 60


@dataclass(frozen=True, slots=True)
class Sittings:
    time: Floats  # of the first reading
    end: Floats  # the time of the last
    utc_offset: Floats
    pressures: Floats  # systolic and diastolic
    readings: Floats
    treatment: Floats  # how many changes of treatment came before

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice) -> Sittings:
        return Sittings(*(getattr(self, field.name)[rows] for field in fields(self)))

    def between(self, start: float, end: float) -> Sittings:
        return self[slice(*self.time.searchsorted([start, end]))]


def merge(time: Floats, utc_offset: Floats, pressures: Floats, treatment: Floats) -> Sittings:
    first = (np.diff(time, prepend=-np.inf) > SITTING_S).nonzero()[0]
    readings = np.diff(first, append=len(time)).astype(np.float64)
    means = np.add.reduceat(pressures, first) / readings[:, None]
    end = np.maximum.reduceat(time, first)
    return Sittings(time[first], end, utc_offset[first], means, readings, treatment[first])


def calendar(time: Floats, utc_offset: Floats) -> dict[str, Floats]:
    """The local hour, and whether it is a weekend."""
    day, seconds = np.divmod(time + utc_offset, DAY)
    return {"hour": seconds / HOUR, "weekend": ((day + 3) % 7 >= 5).astype(np.float64)}
