"""The two ventilatory thresholds, from where the gas curves bend."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.cpet.breaths import EXERCISE, Breaths, bend, phase_of, smoothed

# Shares of peak VO2. Searched without bounds, the fits settle on bends at the start of exercise.
FIRST_BETWEEN, SECOND_BETWEEN, FIT_FROM = (0.45, 0.80), (0.70, 0.95), 0.35
STEEPER = 1.1
SHORTEST_RAMP_S, EVERY_S = 180, 5
LOWEST_RER = (0.9, 1.0)


@dataclass(frozen=True)
class Threshold:
    time_s: float
    vo2_ml_min: float
    hr_bpm: float | None
    power_w: float | None
    speed_kmh: float | None


def thresholds(breaths: Breaths) -> tuple[Threshold | None, Threshold | None]:
    """None for one that the test did not reach, or that its curves do not show."""
    curves = smoothed(breaths)
    peak = int(curves["vo2_ml_min"].argmax())
    peak_vo2, peak_rer = curves["vo2_ml_min"][peak], curves["vco2_ml_min"][peak] / curves["vo2_ml_min"][peak]
    start = breaths["time_s"][(phase_of(breaths) >= EXERCISE).argmax()]
    ramp = (curves["time_s"] >= start) & (curves["vo2_ml_min"] >= FIT_FROM * peak_vo2)
    chosen = ramp[: peak + 1].nonzero()[0]
    if len(chosen) < SHORTEST_RAMP_S:
        return None, None
    chosen = chosen[:: max(EVERY_S, len(chosen) // 400)]
    vo2, vco2, ve = (curves[name][chosen] for name in ("vo2_ml_min", "vco2_ml_min", "ve_l_min"))

    second = None
    if peak_rer >= LOWEST_RER[1]:
        upper = vo2 >= 0.55 * peak_vo2
        second = _bend_at(vco2[upper], ve[upper], vo2[upper], np.multiply(SECOND_BETWEEN, peak_vo2))
    bounds = np.minimum(np.multiply(FIRST_BETWEEN, peak_vo2), 0.92 * (second or np.inf))
    below = vo2 <= (second or peak_vo2)
    # The V-slope, and the rise of ventilation beyond what oxygen uptake asks for.
    firsts = [found for y in (vco2, ve) if (found := _bend_at(vo2[below], y[below], vo2[below], bounds))]
    first = float(np.mean(firsts)) if firsts and peak_rer >= LOWEST_RER[0] else None
    return _crossing(curves, peak, first), _crossing(curves, peak, second)


def _bend_at(x: Floats, y: Floats, vo2: Floats, bounds: Floats) -> float | None:
    """The VO2, within bounds, at which y turns upwards against x."""
    inside = (vo2 >= max(bounds[0], np.quantile(vo2, 0.1))) & (vo2 <= bounds[1]) if len(vo2) else vo2 > 0
    if inside.sum() < 3:
        return None
    where, before, after = bend(x, y, x[inside])
    return float(vo2[np.abs(x - where).argmin()]) if after > STEEPER * before > 0 else None


def _crossing(curves: Breaths, peak: int, vo2: float | None) -> Threshold | None:
    if vo2 is None:
        return None
    second = (curves["vo2_ml_min"][: peak + 1] <= vo2).nonzero()[0][-1]

    def then(name: str, digits: int) -> float | None:
        value = curves[name][second] if name in curves else np.nan
        return round(float(value), digits) if np.isfinite(value) else None

    time = float(curves["time_s"][second])
    return Threshold(time, round(vo2, 0), then("hr_bpm", 0), then("power_w", 0), then("speed_kmh", 1))
