"""The figures of one exercise test."""

from dataclasses import dataclass

import numpy as np

from models.cpet.breaths import EXERCISE, WINDOW_S, Breaths, load_channel, phase_of, smoothed

MAXIMAL_RER, HARD_RER = 1.10, 1.05
PLATEAU_ML_MIN, PLATEAU_S = 150, 60
SPIKE_BPM = 8


@dataclass(frozen=True)
class Summary:
    """Peaks of gases are means of 30 s. `steady_peak_hr` leaves out what one bad beat may have caused."""

    peak_vo2: float
    peak_end_s: float
    rer_at_peak: float
    highest_rer: float
    peak_ve: float
    peak_hr: float | None
    steady_peak_hr: float | None
    oxygen_pulse: float | None
    ve_vco2_slope: float | None
    plateau: bool

    @property
    def maximal(self) -> bool:
        rer = round(self.highest_rer, 2)
        return rer >= MAXIMAL_RER or (self.plateau and rer >= HARD_RER)


def summarise(breaths: Breaths) -> Summary:
    curves = smoothed(breaths)
    seconds, vo2 = curves["time_s"], curves["vo2_ml_min"]
    peak, rer = int(vo2.argmax()), curves["vco2_ml_min"] / vo2
    exercise = breaths["time_s"][phase_of(breaths) == EXERCISE]
    # RER also passes 1.1 in recovery, and in anyone who breathes nervously at rest.
    hardest = (vo2 >= 0.9 * vo2[peak]) & (seconds <= max(seconds[peak], exercise.max(initial=0)))
    exerted = vo2[peak] > 2 * vo2.min() or vo2[peak] > 1500
    until_peak = breaths["time_s"] <= seconds[peak]
    vco2, ve = breaths["vco2_ml_min"][until_peak] / 1000, breaths["ve_l_min"][until_peak]
    pulse = vo2[peak] / curves["hr_bpm"][peak] if "hr_bpm" in curves else np.nan
    return Summary(
        peak_vo2=float(vo2[peak]),
        peak_end_s=float(seconds[peak]),
        rer_at_peak=float(rer[peak]),
        highest_rer=float(rer[hardest].max() if exerted else min(rer[peak], 1)),
        peak_ve=float(curves["ve_l_min"].max()),
        peak_hr=float(np.nanmax(breaths["hr_bpm"])) if "hr_bpm" in breaths else None,
        steady_peak_hr=_steady_peak_hr(breaths, seconds[peak]),
        oxygen_pulse=float(pulse) if np.isfinite(pulse) else None,
        ve_vco2_slope=float(np.polyfit(vco2, ve, 1)[0]) if np.ptp(vco2) > 0 else None,
        plateau=_plateau(curves, int(hardest.nonzero()[0][-1])),
    )


def _steady_peak_hr(breaths: Breaths, peak_end_s: float) -> float | None:
    """None also if the strap gave nothing near the peak."""
    if "hr_bpm" not in breaths:
        return None
    rates = breaths["hr_bpm"][np.abs(breaths["time_s"] - peak_end_s) <= 4 * WINDOW_S]
    at_peak = breaths["hr_bpm"][np.abs(breaths["time_s"] - peak_end_s) <= WINDOW_S]
    if not np.isfinite(at_peak).any():
        return None
    rates = rates[np.isfinite(rates)]
    around = np.lib.stride_tricks.sliding_window_view(np.pad(rates, 4, "reflect"), 9)
    return float(rates[rates <= np.median(around, axis=1).max() + SPIKE_BPM].max())


def _plateau(curves: Breaths, end: int) -> bool:
    """Whether VO2 levelled off although the load still rose."""
    name, start = load_channel(curves), end - PLATEAU_S
    if name is None or start < 3 * PLATEAU_S:
        return False
    grade = curves.get("grade_percent", np.zeros(end + 1))
    harder = curves[name][end] > 1.03 * curves[name][start] or grade[end] > grade[start] + 0.5
    vo2 = curves["vo2_ml_min"]
    usual_rise = (vo2[start] - vo2[start - 3 * PLATEAU_S]) / 3
    return bool(harder and vo2[end] - vo2[start] < min(PLATEAU_ML_MIN, usual_rise / 2))
