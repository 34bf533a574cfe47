"""Puts a file's values on the clock, with the local offset that the device knew."""

from datetime import tzinfo

import numpy as np

from drivers.fit.decoder import FIT_EPOCH, FitFile, Messages
from drivers.readings import Floats, Ints, Series
from drivers.zones import QUARTER_HOUR, offset_at, offsets_at

LARGEST_OFFSET = 14 * 3600


class Timeline:
    def __init__(self, file: FitFile, zone: tzinfo) -> None:
        self.zone = zone
        self._stated = _stated_offsets(file)
        self.utc_offset = self._stated[0][1] if self._stated else None
        self.undated = False

    def offsets(self, time: Floats) -> Ints:
        """For times in order. Each stated offset holds until the next."""
        if not self._stated:
            return offsets_at(time, self.zone)
        offsets = self._following(time, *self._stated[0])
        for since, offset in self._stated[1:]:
            later = time.searchsorted(since)
            offsets[later:] = self._following(time[later:], since, offset)
        return offsets

    def _following(self, time: Floats, stated_at: float, offset: int) -> Ints:
        """A device that is at home changes its clock when the person's zone does."""
        ends = (time.item(0), time.item(-1)) if len(time) else ()
        changes = any(offset_at(end, self.zone) != offset for end in ends)
        if changes and offset_at(stated_at, self.zone) == offset:
            return offsets_at(time, self.zone)
        return np.full(len(time), offset)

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


def _stated_offsets(file: FitFile) -> list[tuple[float, int]]:
    """Each with its time. Some devices write no local time, and some are a few seconds off."""
    for name in ("activity", "monitoring_info"):
        if name in file:
            messages = file[name]
            clock = file.clock[messages.index]
            stated = [
                (time + FIT_EPOCH, int(round(offset / QUARTER_HOUR) * QUARTER_HOUR))
                for time, offset in zip(
                    clock.tolist(), (messages["local_timestamp"] - clock).tolist(), strict=True
                )
                if abs(offset) <= LARGEST_OFFSET + 60 and (offset + 60) % QUARTER_HOUR <= 120
            ]
            if stated:
                return stated[:1] if name == "activity" else sorted(stated)
    return []
