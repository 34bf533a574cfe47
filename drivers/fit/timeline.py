"""Puts a file's values on the clock, with the local offset that the device knew."""

from datetime import tzinfo

import numpy as np

from drivers.fit.decoder import FitFile, Messages
from drivers.readings import Floats, Ints, Series
from drivers.zones import QUARTER_HOUR, offsets_at

LARGEST_OFFSET = 14 * 3600


class Timeline:
    def __init__(self, file: FitFile, zone: tzinfo) -> None:
        self.zone = zone
        self.utc_offset = stated_offset(file)
        self.undated = False

    def offsets(self, time: Floats) -> Ints:
        if self.utc_offset is None:
            return offsets_at(time, self.zone)
        return np.full(len(time), self.utc_offset)

    def series(self, time: Floats, value: Floats) -> Series:
        """The known values, one a second. Of two in one second, the later in the file wins."""
        known = (value == value).nonzero()[0]
        time, value = time[known], value[known]
        if not (len(time) > 1 and (time[1:] > time[:-1]).all()) and len(time):
            self.undated |= bool(np.isnan(time).any())
            order = time.argsort(kind="stable")
            time, value = time[order], value[order]
            last = np.append(time[1:] != time[:-1], True) & (time == time)
            time, value = time[last], value[last]
        return Series(time, value, self.offsets(time))

    def column(self, messages: Messages, name: str, scale: float = 1) -> Series:
        return self.series(messages.time, messages[name] / scale)


def heart_rates(raw: Floats) -> Floats:
    return np.where((raw > 0) & (raw < 255), raw, np.nan)


def stated_offset(file: FitFile) -> int | None:
    """Some devices write no local time, and some are a few seconds off."""
    for name in ("activity", "monitoring_info"):
        if name in file:
            messages = file[name]
            for offset in (messages["local_timestamp"] - file.clock[messages.index]).tolist():
                if abs(offset) <= LARGEST_OFFSET + 60 and (offset + 60) % QUARTER_HOUR <= 120:
                    return int(round(offset / QUARTER_HOUR) * QUARTER_HOUR)
    return None
