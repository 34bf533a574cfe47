"""The stretches of a recording in which a person was at rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from models.recovery import hrv
from models.recovery.beats import Beats

WINDOW_S, SHORTEST_S = 300, 50
HIGHEST_BPM, HIGHEST_IRREGULAR_BPM = 100, 125
MOST_DRIFT = 0.2  # between the thirds of a window, as a share of its rate


@dataclass(frozen=True, slots=True)
class Rest:
    """The figures are None where too many beats were flagged to trust them."""

    start: float
    end: float
    irregular: bool
    heart_rate: float | None = None
    rmssd_ms: float | None = None


def windows(beats: Beats) -> Iterator[Rest]:
    """Of about five minutes each, where the rate is low and steady."""
    if not len(beats):
        return
    first, last = beats.time[0].item(), beats.time[-1].item() + 0.001
    count = max(round((last - first) / WINDOW_S), 1)
    for start, end in pairwise(np.linspace(first, last, count + 1).tolist()):
        window = beats.between(start, end)
        least_s = max(SHORTEST_S, (end - start) / 2)
        if len(window) < hrv.FEWEST_DIFFERENCES or window.rr_ms.sum() / 1000 < least_s:
            continue
        rate = 60_000 / np.median(window.rr_ms)
        if rate > HIGHEST_IRREGULAR_BPM:
            continue
        thirds = [60_000 / np.median(third) for third in np.array_split(window.rr_ms, 3)]
        if np.ptp(thirds) > MOST_DRIFT * rate:
            continue
        if hrv.irregular(window):
            yield Rest(start, end, irregular=True)
        elif rate <= HIGHEST_BPM and window.flagged.mean() <= hrv.MOST_FLAGGED:
            try:
                measures = hrv.time_measures(window)
            except hrv.Unmeasurable:
                continue
            yield Rest(start, end, False, round(measures.heart_rate, 2), round(measures.rmssd_ms, 2))
