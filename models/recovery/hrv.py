"""Heart-rate variability, from the beats that are not flagged and never across a gap."""

from dataclasses import dataclass

import numpy as np

from models.recovery.beats import Beats

SHORTEST_S, FEWEST_DIFFERENCES = 30, 20
MOST_FLAGGED = 0.05
IRREGULAR_FLAGGED, IRREGULAR_STEP, PATTERNLESS = 0.1, 0.085, 0.35
LOW_HZ, MIDDLE_HZ, HIGH_HZ = 0.04, 0.15, 0.4
SEGMENT_S, SHORTEST_SEGMENT_S = 300, 100
BOXES, FEWEST_BOXES = np.arange(4, 17), 4


class Unmeasurable(Exception):
    """Its text says what the recording lacks."""


@dataclass(frozen=True, slots=True)
class TimeMeasures:
    heart_rate: float
    rmssd_ms: float
    sdnn_ms: float
    pnn50_percent: float


def time_measures(beats: Beats) -> TimeMeasures:
    clean, steps = beats.rr_ms[~beats.flagged], np.diff(beats.rr_ms)[beats.usable]
    if clean.sum() < SHORTEST_S * 1000 or len(steps) < FEWEST_DIFFERENCES:
        raise Unmeasurable(
            f"{SHORTEST_S} seconds of clean beats in a row; of {len(beats)} intervals, "
            f"{len(clean)} are clean, and they last {clean.sum() / 1000:.0f} seconds."
        )
    if np.abs(steps).max() < 0.5:
        raise Unmeasurable("intervals as measured from beat to beat; these do not vary, as no heart's would.")
    return TimeMeasures(
        heart_rate=float(60_000 / clean.mean()),
        rmssd_ms=float(np.sqrt(steps @ steps / len(steps))),
        sdnn_ms=float(clean.std(ddof=1)),
        pnn50_percent=float(100 * (np.abs(steps) > 50).sum() / (len(steps) + 1)),
    )


def irregular(beats: Beats) -> bool:
    """Many misplaced beats, or large steps that follow no rhythm, as those of breathing would."""
    if beats.flagged.mean() > IRREGULAR_FLAGGED:
        return True
    if np.median(np.abs(np.diff(beats.rr_ms))) < IRREGULAR_STEP * np.median(beats.rr_ms):
        return False
    centred = beats.rr_ms - beats.rr_ms.mean()
    likeness = max(abs(centred[lag:] @ centred[:-lag]) for lag in range(1, 9))
    return bool(likeness < PATTERNLESS * (centred @ centred))


def lf_hf(beats: Beats) -> float | None:
    """The spectrum is taken at the beats' own times, five minutes at a time, so no gap is filled."""
    time, rr = beats.time[~beats.flagged], beats.rr_ms[~beats.flagged]
    hertz = np.arange(LOW_HZ, HIGH_HZ, 0.002) + 0.001
    power = np.zeros(len(hertz))
    for segment in np.array_split(np.arange(len(rr)), max(round(rr.sum() / 1000 / SEGMENT_S), 1)):
        seconds, values = time[segment] - time[segment[0]], rr[segment]
        if values.sum() / 1000 >= max(SHORTEST_SEGMENT_S, 0.8 * seconds[-1]) and seconds[-1] > 0:
            residual = values - np.polyval(np.polyfit(seconds, values, 1), seconds)
            tapered = residual * values * np.sin(np.pi * seconds / seconds[-1]) ** 2
            power += np.abs(np.exp(-2j * np.pi * np.outer(hertz, seconds)) @ tapered) ** 2
    low, high = power[hertz < MIDDLE_HZ].sum(), power[hertz >= MIDDLE_HZ].sum()
    return float(low / high) if high > 0 else None


def dfa_alpha1(beats: Beats) -> float | None:
    """Detrended fluctuation over boxes of 4 to 16 beats, each within an unbroken run."""
    index, begins = np.arange(len(beats)), np.append(True, ~beats.usable)
    firsts, run = index[begins], begins.cumsum() - 1
    place, left = index - firsts[run], np.append(firsts[1:], len(beats))[run] - index
    fluctuations = []
    for size in BOXES.tolist():
        starts = index[(place % size == 0) & (left >= size)]
        if len(starts) < FEWEST_BOXES:
            return None
        profiles = beats.rr_ms[starts[:, None] + np.arange(size)].cumsum(axis=1)
        line = np.vander(np.arange(size), 2)
        fluctuations.append(np.std(profiles - profiles @ (line @ np.linalg.pinv(line))))
    return float(np.polyfit(np.log(BOXES), np.log(fluctuations), 1)[0]) if min(fluctuations) > 1e-6 else None
