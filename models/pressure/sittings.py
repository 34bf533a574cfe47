"""Readings minutes apart differ by chance, so models see their mean: a sitting."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats

SITTING_S = 15 * 60
DAY = 86400


@dataclass(frozen=True, slots=True)
class Sittings:
    time: Floats  # of the first reading
    utc_offset: Floats
    pressures: Floats  # systolic and diastolic
    readings: Floats

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice) -> "Sittings":
        return Sittings(self.time[rows], self.utc_offset[rows], self.pressures[rows], self.readings[rows])


def merge(time: Floats, utc_offset: Floats, pressures: Floats) -> Sittings:
    first = (np.diff(time, prepend=-np.inf) > SITTING_S).nonzero()[0]
    readings = np.diff(first, append=len(time)).astype(np.float64)
    return Sittings(
        time[first], utc_offset[first], np.add.reduceat(pressures, first) / readings[:, None], readings
    )


def calendar(time: Floats, utc_offset: Floats) -> dict[str, Floats]:
    """The local hour, and whether it is a weekend."""
    day, seconds = np.divmod(time + utc_offset, DAY)
    return {"hour": seconds / 3600, "weekend": ((day + 3) % 7 >= 5).astype(np.float64)}
