"""RR intervals, with the artefacts among them flagged. Nothing is ever put in a flagged one's place."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models.arrays import Floats, Mask

SHORTEST_MS, LONGEST_MS = 240, 3000
TOO_SHORT, TOO_LONG = 0.55, 1.6  # of the local median
# A change is sudden from this many of the usual steps between beats, kept within these shares of the
# local median. The second rule makes room for hearts that breathing moves a great deal.
SUDDEN_RULES = (4.5, 0.11, 0.18), (3.0, 0.11, 0.3)
EXACT_S, COARSE_S = 0.05, 1.05  # how far a beat may miss its time before beats count as lost


@dataclass(frozen=True)
class Beats:
    """`time` is when each interval ended, in seconds."""

    time: Floats
    rr_ms: Floats

    def __len__(self) -> int:
        return len(self.time)

    def between(self, start: float, end: float) -> Beats:
        first, last = self.time.searchsorted([start, end])
        return Beats(self.time[first:last], self.rr_ms[first:last])

    @cached_property
    def joined(self) -> Mask:
        """The neighbours with no beat lost between them. Some files time beats only to the second."""
        missing = np.diff(self.time) - self.rr_ms[1:] / 1000
        exact = (np.abs(missing) < 0.01).sum() >= 0.75 * len(missing)
        return np.asarray(np.abs(missing) < EXACT_S if exact else missing < COARSE_S)

    @cached_property
    def flagged(self) -> Mask:
        rr = self.rr_ms
        if len(rr) < 3:
            return np.asarray((rr < SHORTEST_MS) | (rr > LONGEST_MS))
        usual = rolling_median(rr, 11)
        into = np.append(0, np.diff(rr) * self.joined)
        usual_step = rolling_median(np.abs(into), 41) / usual
        sudden = usual * np.max(
            [(times * usual_step).clip(low, high) for times, low, high in SUDDEN_RULES], axis=0
        )
        # From here on, in units of a sudden change. Breathing lengthens intervals abruptly, but shortens
        # them gradually, so it is the abrupt shortening that marks a beat as out of place.
        step, level = into / sudden, (rr - usual) / sudden
        out = _ahead(step, 1)
        early = (step < -1) & (level < -0.5) & (out > 1)
        early |= (step < -0.5) & (level < -1) & (out > 2)
        early |= (step < -1.5) & (level < -1) & (into < -0.2 * usual)
        early[0] |= level[0] < -1 and out[0] > 1
        late = (step > 1) & (level > 1) & (out < -2) & (_ahead(level, 1) < -1)
        extra = (np.abs(rr + _ahead(rr, 1) - usual) < 0.25 * usual) & (rr < 0.85 * usual)
        misplaced = early | late | extra
        for length in (2, 3):  # early beats in a row
            run = (step < -1.5) & (level < -1) & (_ahead(step, length) > 1.5)
            for later in range(length):
                misplaced[later:] |= run[: len(run) - later]

        flagged = (rr < np.maximum(TOO_SHORT * usual, SHORTEST_MS)) | misplaced
        flagged |= rr > np.minimum(TOO_LONG * usual, LONGEST_MS)
        flagged[0] |= level[0] > 1 and out[0] < -2  # the pause after an early beat that went before
        flagged[1:] |= misplaced[:-1]  # a misplaced beat also spoils the interval that it begins
        return np.asarray(flagged)

    @cached_property
    def usable(self) -> Mask:
        """The neighbours whose difference may be taken."""
        return self.joined & ~self.flagged[1:] & ~self.flagged[:-1]


def rolling_median(values: Floats, width: int) -> Floats:
    """Over an odd number of values, mirrored at the ends."""
    windows = sliding_window_view(np.pad(values, width // 2, "reflect"), width)
    return np.sort(windows, axis=1)[:, width // 2]


def _ahead(values: Floats, by: int) -> Floats:
    return np.append(values[by:], np.zeros(by))
