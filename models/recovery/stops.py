"""Where effort stopped, and how far heart rate had fallen one and two minutes later."""

from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models.arrays import Floats
from models.recovery.track import Track, known_mean

HALF_WINDOW_S, NEAR_S = 5, 2
UNSURE_HALF_WINDOW_S = 12  # without a timer the stop is unsure by seconds, so the mean is over more of them
PLATEAU_S, LEAVING_BPM, STAYS_DOWN_S = 30, 5, 40
LAG_S, LONGEST_LAG_S = 1, 20  # of the heart behind the stop
EARLIEST_S = 6  # before the bend, however the plateau wavers
LEAST_FALL = {60: 12, 120: 20}  # without a timer, less than both of these could be a mere change of pace
EARLIER_S, EARLIER_BPM = 120, 10  # a stop this far below what went just before is part of an earlier fall
REBOUND_BPM = 12
STEEPEST_BPM = 25  # in five seconds; more is the sensor, not the heart


@dataclass(frozen=True, slots=True)
class Fall:
    """`effort_bpm` is the mean of the last half minute of effort."""

    time: float
    hr_stop: float
    effort_bpm: float
    hrr_60: float | None
    hrr_120: float | None


def after_timer(
    track: Track, stop: float, rest_s: float, hr_stop: float | None, watch_120: float | None
) -> Fall | None:
    """`hr_stop` and `watch_120` are the rates that the watch itself noted, if it did."""
    hr_stop = hr_stop or known_mean(track.around(stop, 9, 0))
    if hr_stop is None:
        return None
    fall = _fall(track, stop, hr_stop, rest_s, HALF_WINDOW_S, watch_120)
    return fall if max(fall.hrr_60 or 0, fall.hrr_120 or 0) > 0 else None


def without_timer(track: Track, lowest_bpm: float) -> list[Fall]:
    """The stops from `lowest_bpm` up. Each is placed by its first minute, so later data never moves it."""
    falls: list[Fall] = []
    for left in _plateaus_left(track, lowest_bpm):
        stop = _stop_before(track, left)
        if falls and stop - falls[-1].time < 60:
            continue
        before, after = track.around(stop, 59, 0), track.around(stop, 0, 60 + HALF_WINDOW_S)
        hr_stop = known_mean(before[-10:])
        if hr_stop is None or min(np.isfinite(before).mean(), np.isfinite(after).mean()) < 0.7:
            continue
        earlier = track.around(stop, EARLIER_S, 0)
        if stop + len(after) > track.end + 1 or np.nanquantile(earlier, 0.9) > hr_stop + EARLIER_BPM:
            continue
        known = np.append(before[-10:], after)
        known = known[np.isfinite(known)]
        if (known[:-5] - known[5:]).max() > STEEPEST_BPM:
            continue
        fall = _fall(track, stop, hr_stop, _rest_s(track, stop), UNSURE_HALF_WINDOW_S)
        if fall.hrr_60 and (fall.hrr_60 >= LEAST_FALL[60] or (fall.hrr_120 or 0) >= LEAST_FALL[120]):
            falls.append(fall)
    return falls


def _plateaus_left(track: Track, lowest_bpm: float) -> list[float]:
    """The times at which heart rate leaves a plateau for good."""
    if not (track.bpm >= lowest_bpm).any():
        return []
    smooth = _smooth(np.pad(track.bpm, 2, "edge"), 5)
    windows = sliding_window_view(
        np.pad(np.nan_to_num(smooth), (PLATEAU_S, STAYS_DOWN_S)), PLATEAU_S + 1 + STAYS_DOWN_S
    )
    top = windows[:, : PLATEAU_S + 1].max(axis=1)
    edge = top - LEAVING_BPM
    leaves = (top >= lowest_bpm) & (smooth >= edge) & (windows[:, PLATEAU_S + 1 :].max(axis=1) < edge)
    return [track.start + second for second in leaves.nonzero()[0].tolist()]


def _stop_before(track: Track, left: float) -> float:
    """From two signs: when the rate came off its top, and the bend between two fitted lines."""
    rates, seconds = track.around(left, PLATEAU_S, 10), np.arange(-PLATEAU_S, 11)
    known, bends = np.isfinite(rates), np.arange(-LONGEST_LAG_S, 1)
    since = seconds[known] - bends[:, None]
    lines = np.stack([np.ones(since.shape), since.clip(max=0), since.clip(min=0)], axis=2)
    misses = lines @ np.linalg.pinv(lines) @ rates[known] - rates[known]
    bend = bends[(misses**2).sum(axis=1).argmin()]

    back = np.nan_to_num(_smooth(track.around(left, LONGEST_LAG_S + 2, 2), 5))[::-1]
    off_top = -(back >= back.max() - np.linspace(0, 3, 7)[:, None]).argmax(axis=1).mean()
    return left + round(float(max((off_top + min(off_top, bend)) / 2 - LAG_S, bend - EARLIEST_S)))


def _smooth(rates: Floats, width: int) -> Floats:
    return np.convolve(rates, np.ones(width) / width, "valid")


def _rest_s(track: Track, stop: float) -> float:
    """Until the lowest rate before a clear rise, which is when effort began again."""
    smooth = _smooth(track.around(stop, 4, 150), 9)
    risen = (smooth - np.fmin.accumulate(smooth) > REBOUND_BPM).nonzero()[0]
    return float(np.nanargmin(smooth[: risen[0]])) if len(risen) else inf


def _fall(
    track: Track, stop: float, hr_stop: float, rest_s: float, half: int, watch_120: float | None = None
) -> Fall:
    later = _rate(track, stop, 60, rest_s, half), watch_120 or _rate(track, stop, 120, rest_s, half)
    hrr_60, hrr_120 = (None if rate is None else round(hr_stop - rate, 1) for rate in later)
    effort = known_mean(track.around(stop, 29, 0)) or hr_stop
    return Fall(stop, round(hr_stop, 1), round(effort, 1), hrr_60, hrr_120)


def _rate(track: Track, stop: float, after_s: int, rest_s: float, half: int) -> float | None:
    """The mean around that second, as far as it is known on both sides and the rest went on."""
    if rest_s < after_s - NEAR_S:
        return None
    half = int(min(half, max(rest_s - after_s, 0)))
    window = track.around(stop + after_s, half, half)
    return known_mean((window + window[::-1]) / 2) or known_mean(track.around(stop + after_s, NEAR_S, NEAR_S))
