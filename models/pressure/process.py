"""Home pressure as a Gaussian process in state-space form, so that its cost is linear in the sittings.

A sitting is a level, three fading disturbances, a daily rhythm, a weekend effect and noise, all in units of
one reading's noise. The sizes of three of these are unknown: 27 combinations run side by side.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from models.arrays import Floats, softmax
from models.pressure.sittings import DAY, Sittings, calendar

# Standard deviations, with their prior weights.
DRIFT = ((0.25, 0.25), (0.6, 0.45), (1.3, 0.3))
CARRY_OVER = ((0.05, 0.45), (0.35, 0.4), (0.8, 0.15))
RHYTHM = ((0.1, 0.3), (0.45, 0.45), (1.0, 0.25))
LEVEL_SD, SAME_HOURS_SD = 3.0, 0.3
FIRST_HARMONIC, SECOND_HARMONIC = 0.416, 0.1  # of the periodic kernel exp(cos(2πd) - 1)
NOISE_MMHG, NOISE_WEIGHT = np.array([6.5, 4.4]), 6

# The state: level, drift, carry-over, same hours, weekend, and a sine and cosine of two harmonics.
FADING_PER_DAY = np.array([0, 1 / 40, 1 / 1.5, 1 / 0.12, 0, 0, 0, 0, 0])
WEEKEND = np.eye(9)[4]
CYCLES_PER_DAY = np.array([0, 0, 0, 0, 0, 1, 1, 2, 2])
PHASE = np.pi / 2 * np.array([1, 1, 1, 1, 0, 0, 1, 0, 1])


@dataclass(frozen=True, slots=True)
class Filtered:
    """Axes: sitting, kernel, state, column."""

    log_prior: Floats
    prior_variance: Floats  # kernel, state
    surprise: Floats  # sitting, kernel, column: the one-step errors, divided by their spread
    log_spread: Floats  # sitting, kernel
    mean: Floats  # kernel, state, column: after the last sitting
    covariance: Floats  # kernel, state, state

    def belief(self, column: int, noise: float) -> tuple[Floats, Floats]:
        """After each sitting, each kernel's weight and its estimate of the noise variance."""
        seen = NOISE_WEIGHT + np.arange(1, len(self.surprise) + 1)[:, None]
        squares = NOISE_WEIGHT * noise**2 + (self.surprise[..., column] ** 2).cumsum(axis=0)
        evidence = self.log_prior - self.log_spread.cumsum(axis=0) - seen / 2 * np.log(squares)
        return softmax(evidence, axis=1), squares / (seen - 2)


def loadings(hour: Any, weekend: Any) -> Any:
    """How much of each state a sitting at this time shows."""
    return np.sin(hour[..., None] * (2 * np.pi / 24 * CYCLES_PER_DAY) + PHASE) + weekend[..., None] * WEEKEND


def sitting_noise(readings: Floats) -> Floats:
    return 0.55 + 0.45 / readings


def run_filter(sittings: Sittings, columns: Floats, weekend_sd: float) -> Filtered:
    """One Kalman pass. Its gains do not depend on the data, so all columns share them."""
    sizes = np.array(list(product(DRIFT, CARRY_OVER, RHYTHM)))
    drift, carry_over, rhythm = sizes[..., 0].T ** 2
    first, second = FIRST_HARMONIC * rhythm, SECOND_HARMONIC * rhythm
    variances = LEVEL_SD**2, drift, carry_over, SAME_HOURS_SD**2, weekend_sd**2, first, first, second, second
    prior_variance = np.stack(np.broadcast_arrays(*variances), axis=1)
    prior = prior_variance[:, :, None] * np.eye(len(variances))

    fading = np.exp(-np.diff(sittings.time, prepend=sittings.time[0])[:, None] / DAY * FADING_PER_DAY)
    shown, noise = loadings(**calendar(sittings.time, sittings.utc_offset)), sitting_noise(sittings.readings)
    mean, covariance = np.zeros((*prior_variance.shape, columns.shape[1])), prior
    surprise, spread = (
        np.empty((len(sittings), len(prior), columns.shape[1])),
        np.empty((len(sittings), len(prior))),
    )
    for row, (fade, load) in enumerate(zip(fading, shown, strict=True)):
        mean *= fade[:, None]
        covariance = prior + (covariance - prior) * (fade[:, None] * fade)
        gain = covariance @ load
        spread[row] = np.sqrt(gain @ load + noise[row])
        gain /= spread[row][:, None]
        surprise[row] = (columns[row] - load @ mean) / spread[row][:, None]
        mean += gain[:, :, None] * surprise[row][:, None, :]
        covariance -= gain[:, :, None] * gain[:, None, :]
    return Filtered(
        np.log(sizes[..., 1]).sum(axis=1), prior_variance, surprise, np.log(spread), mean, covariance
    )
