"""What a classifier sees of a test: some signals, over some phases, each resampled to one length."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.cpet.breaths import PHASES, Breaths, load_channel, phase_of

# Each is a channel, or one over another.
SIGNALS = {
    "vo2": ("vo2_ml_min",),
    "vco2": ("vco2_ml_min",),
    "ve": ("ve_l_min",),
    "vt": ("tidal_l",),
    "vt-in": ("tidal_in_l",),
    "mets": ("vo2_ml_min", "weight_kg"),  # but for a factor of 3.5, which standard units take out
    "hr": ("hr_bpm",),
    "rer": ("vco2_ml_min", "vo2_ml_min"),
    "vo2-kg": ("vo2_ml_min", "weight_kg"),
    "o2-pulse": ("vo2_ml_min", "hr_bpm"),
    "ve-vco2": ("ve_l_min", "vco2_ml_min"),
    "sv": ("stroke_volume_ml",),
    "co": ("cardiac_output_l_min",),
}
FEWEST_BREATHS = 3


class Unsuitable(Exception):
    """The test lacks something that the classifier needs."""


@dataclass(frozen=True)
class Inputs:
    """Each of `stretches` is a run of phases and takes `points`, each the `mean_of` some finer ones.

    `standard` z-scores each signal over the test's own breaths.
    """

    signals: tuple[str, ...]
    stretches: tuple[tuple[str, ...], ...]
    points: int
    standard: bool = False
    mean_of: int = 1

    def of(self, breaths: Breaths) -> Floats:
        """As (signal, time)."""
        if "tidal_l" in breaths:  # few carts give the inspired volume, and it is all but the expired one
            breaths = {"tidal_in_l": breaths["tidal_l"], **breaths}
        if self.standard:  # in which the weight cancels out
            breaths = {"weight_kg": np.ones(1), **breaths}
        if missing := sorted({channel for name in self.signals for channel in SIGNALS[name]} - set(breaths)):
            raise Unsuitable(f"it lacks {', '.join(missing)}")
        values = np.array([_signal(breaths, name) for name in self.signals])
        complete = np.isfinite(values).all(0)
        values, phase, parts = values[:, complete], phase_of(breaths)[complete], []
        for stretch in self.stretches:
            parts.append(values[:, np.isin(phase, [PHASES.index(name) for name in stretch])])
            if parts[-1].shape[1] < FEWEST_BREATHS:
                raise Unsuitable(
                    f"it has fewer than {FEWEST_BREATHS} complete rows of {' or '.join(stretch)}"
                )
        fine = np.hstack([[resampled(row, self.points * self.mean_of) for row in part] for part in parts])
        series: Floats = fine.reshape(len(values), -1, self.mean_of).mean(2)
        if self.standard:
            series = (series - values.mean(1)[:, None]) / np.maximum(values.std(1), 1e-9)[:, None]
        return series


def has_signal(breaths: Breaths, name: str) -> bool:
    return all(channel in breaths for channel in SIGNALS[name])


def _signal(breaths: Breaths, name: str) -> Floats:
    channel, *per = SIGNALS[name]
    return breaths[channel] / (breaths[per[0]] if per else 1)


def resampled(values: Floats, points: int) -> Floats:
    """By linear interpolation, which also fills gaps."""
    known = np.isfinite(values).nonzero()[0]
    return np.asarray(np.interp(np.linspace(known[0], known[-1], points), known, values[known]))


def protocol(breaths: Breaths) -> Floats:
    """How the test was run: the phases' lengths and shares of the rows, and the load's usual step."""
    time, phase = breaths["time_s"], phase_of(breaths)
    inside = [phase == number for number in range(len(PHASES))]
    features = [np.ptp(time[each]) if each.any() else 0 for each in inside] + [each.mean() for each in inside]
    for name in (load_channel(breaths), "grade_percent"):
        load = breaths.get(name or "", time[:0])
        levels, rows = np.unique(load[np.isfinite(load)].round(1), return_counts=True)
        steps = np.diff(levels[rows >= FEWEST_BREATHS])
        features.append(np.median(steps) if len(steps) else 0)
    return np.array(features, np.float64)
