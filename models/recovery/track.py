"""Heart rate second by second, from beats where there are clean ones and else from the device's own rate."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.recovery.beats import Beats, rolling_median

BEAT_GAP_S, SAMPLE_GAP_S = 5, 15  # longer gaps stay unknown
SUSTAINED_S = 31
JUMP_BPM, JUMP_S, LONGEST_SPIKE_S = 25, 3, 45
DRY_S = 300  # until sweat has wetted it, a strap may show far too much


@dataclass(frozen=True, slots=True)
class Track:
    start: float
    bpm: Floats  # NaN where unknown

    @classmethod
    def of(cls, beats: Beats, time: Floats, bpm: Floats) -> Track:
        """There must be a beat or a sample."""
        ends = np.concatenate([beats.time, time])
        seconds = np.arange(np.floor(ends.min()), np.floor(ends.max()) + 1)
        rates = _on(seconds, time, _despiked(time, bpm), SAMPLE_GAP_S)
        if (clean := ~beats.flagged).any():
            by_beat = _on(
                seconds, beats.time[clean], 60_000 / rolling_median(beats.rr_ms[clean], 5), BEAT_GAP_S
            )
            rates = np.where(np.isnan(by_beat), rates, by_beat)
        return cls(seconds[0].item(), rates)

    @property
    def end(self) -> float:
        return self.start + len(self.bpm) - 1

    @property
    def times(self) -> Floats:
        return self.start + np.arange(len(self.bpm), dtype=np.float64)

    def around(self, time: float, before: int, after: int) -> Floats:
        """The seconds from `before` this time to `after` it, both included."""
        index = round(time - self.start) + np.arange(-before, after + 1)
        return np.where((index >= 0) & (index < len(self.bpm)), self.bpm.take(index, mode="clip"), np.nan)

    def sustained(self) -> Floats:
        """The running median of half a minute, without what jumps up and soon jumps back. 0 if unknown."""
        rates = np.nan_to_num(self.bpm)
        change = self.bpm[JUMP_S:] - self.bpm[:-JUMP_S]
        falls = (change < -JUMP_BPM).nonzero()[0]
        for rise in (change > JUMP_BPM).nonzero()[0].tolist():
            back = falls[falls.searchsorted(rise) :][:1]
            if len(back) and back[0] - rise <= LONGEST_SPIKE_S:
                rates[rise : back[0] + JUMP_S] = 0
        if (
            len(falls)
            and falls[0] <= DRY_S
            and np.nanmin(self.bpm[: falls[0] + 1]) > self.bpm[falls[0]] - JUMP_BPM
        ):
            rates[: falls[0] + JUMP_S] = 0  # the recording began within the spike
        padding = SUSTAINED_S // 2
        return rolling_median(np.pad(rates, padding), SUSTAINED_S)[padding:-padding]


def known_mean(values: Floats) -> float | None:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else None


def _despiked(time: Floats, bpm: Floats) -> Floats:
    """The median of five samples, wherever they come about every second."""
    if len(time) < 5:
        return bpm
    dense = np.pad(time[4:] - time[:-4] <= 6, 2)
    return np.where(dense, rolling_median(bpm, 5), bpm)


def _on(seconds: Floats, time: Floats, values: Floats, longest_gap: float) -> Floats:
    if not len(time):
        return np.full(len(seconds), np.nan)
    edges = np.concatenate([[-np.inf], time, [np.inf]])
    gap = edges[edges.searchsorted(seconds)] - edges[edges.searchsorted(seconds, side="right") - 1]
    return np.where(gap <= longest_gap, np.interp(seconds, time, values), np.nan)
