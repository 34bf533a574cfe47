"""Breaths as smooth curves, and the phases of a test."""

from collections.abc import Mapping

import numpy as np

from models.arrays import Floats

Breaths = Mapping[str, Floats]  # by channel, in order of `time_s`; NaN where a value is missing

PHASES = ("rest", "warmup", "exercise", "recovery")
REST, WARMUP, EXERCISE, RECOVERY = range(4)
WINDOW_S = 30


def smoothed(breaths: Breaths) -> dict[str, Floats]:
    """For each whole second, the means of the 30 that end with it."""
    time = breaths["time_s"]
    seconds = np.arange(np.ceil(time[0]), np.floor(time[-1]) + 1)
    curves = {"time_s": seconds[WINDOW_S - 1 :]}
    for name, values in breaths.items():
        if name not in ("time_s", "phase"):
            known = np.isfinite(values)
            times, which = np.unique(time[known], return_inverse=True)
            means = np.bincount(which, values[known]) / np.bincount(which)
            each_second = np.interp(seconds, times, means)
            if not known.all():  # a strap that came off leaves a gap, not a straight line
                since, until = times.searchsorted([seconds - WINDOW_S, seconds + WINDOW_S + 1])
                each_second[since == until] = np.nan
            curves[name] = np.convolve(each_second, np.ones(WINDOW_S), "valid") / WINDOW_S
    return curves


def load_channel(breaths: Breaths) -> str | None:
    return next((name for name in ("speed_kmh", "speed", "power_w") if name in breaths), None)


def bend(
    x: Floats, y: Floats, candidates: Floats, *, level_before: bool = False
) -> tuple[float, float, float]:
    """Where two joined lines fit best, and their slopes before and after."""
    after = np.maximum(x - candidates[:, None], 0)
    before = np.zeros_like(after) if level_before else np.minimum(x - candidates[:, None], 0)
    design = np.stack([np.ones_like(after), before, after], axis=-1)
    fits = np.linalg.pinv(design) @ y
    best = (((design @ fits[..., None])[..., 0] - y) ** 2).sum(1).argmin()
    return float(candidates[best]), float(fits[best, 1]), float(fits[best, 2])


def phases_are_marked(breaths: Breaths) -> bool:
    return "phase" in breaths and bool(EXERCISE in breaths["phase"] or np.ptp(breaths["phase"]) > 0)


def phase_of(breaths: Breaths) -> Floats:
    """Each breath's phase: as the laboratory marked it, or else from the load and the body's response."""
    time = breaths["time_s"]
    if not phases_are_marked(breaths):
        return np.searchsorted(_estimated_starts(breaths), time, "right").astype(np.float64)
    marked = np.isfinite(breaths["phase"])
    latest = np.maximum.accumulate(np.where(marked, np.arange(len(time)), -1))
    phase = np.where(latest < 0, REST, breaths["phase"][latest])
    # A pause between two steps is marked as rest, but is part of the exercise.
    if len(exercise := (phase == EXERCISE).nonzero()[0]):
        phase[exercise[0] :], phase[exercise[-1] + 1 :] = EXERCISE, RECOVERY
    return phase


def _estimated_starts(breaths: Breaths) -> Floats:
    """Of the warm-up, the exercise and the recovery."""
    curves, time = smoothed(breaths), breaths["time_s"]
    response = curves["vo2_ml_min" if "vo2_ml_min" in curves else "hr_bpm"]
    middle, peak = curves["time_s"] - WINDOW_S / 2, int(response.argmax())
    low, rise = response[: peak + 1].min(), np.ptp(response[: peak + 1])
    if name := load_channel(breaths):
        load = np.nan_to_num(breaths[name])
        moving = time[load > 0][0]
        at_peak = np.median(load[np.abs(time - middle[peak]).argsort()[:5]])
        eased = time[(time > middle[peak]) & (load < 0.7 * at_peak)]
    else:
        moving = (
            middle[(response >= low + 0.1 * rise).argmax()] if response[0] < low + 0.1 * rise else time[0]
        )
        fallen = (middle > middle[peak]) & (response < response[peak] - 0.15 * rise)
        held = middle[(response >= response[peak] - 0.05 * rise) & (fallen.cumsum() == 0)]
        eased = held[-1:] if fallen.any() else held[:0]
    end = eased[0] if len(eased) else np.inf
    climb = (middle >= moving + WINDOW_S) & (middle <= middle[peak])
    ramp = moving
    if climb.sum() > 4 * WINDOW_S:
        x, y = (each[climb][:: climb.sum() // 100] for each in (middle, response))
        onset = bend(x, y, x[: 2 * len(x) // 3], level_before=True)[0]
        ramp = onset if onset > moving + 3 * WINDOW_S else moving
    return np.minimum([moving, ramp, end], end)
