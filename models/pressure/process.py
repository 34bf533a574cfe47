"""Home pressure as a Gaussian process in state-space form, so that its cost is linear in the sittings.

A sitting is a level, three fading disturbances, a daily rhythm, a weekend effect and noise, all in units of
one reading's noise. The sizes of three of these are unknown: 27 kernels run side by side.

The two pressures are taken as what they have in common and their contrast, whose noises are independent.
"""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from models.arrays import Floats, softmax
from models.pressure.sittings import DAY, Sittings, calendar

# Standard deviations, with their prior weights.
DRIFT = ((0.25, 0.25), (0.6, 0.45), (1.3, 0.3))
CARRY_OVER = ((0.05, 0.45), (0.35, 0.4), (0.8, 0.15))
RHYTHM = ((0.1, 0.3), (0.45, 0.45), (1.0, 0.25))
MIDDLE_KERNEL = 13
LEVEL_SD, SAME_HOURS_SD, TREATMENT_SD = 3.0, 0.3, 2.0
WANDER_A_YEAR = 0.5  # of the level's variance, so that a level from years ago binds less
FIRST_HARMONIC, SECOND_HARMONIC = 0.416, 0.1  # of the periodic kernel exp(cos(2πd) - 1)

NOISE_MMHG, NOISE_CORRELATION, NOISE_WEIGHT = np.array([6.5, 4.4]), 0.7, 6
COMMON, CONTRAST, FIRST_HABIT = 0, 1, 2
TO_MMHG = (
    np.sqrt([[1 + NOISE_CORRELATION], [1 - NOISE_CORRELATION]]) * [[1, 1], [1, -1]] * NOISE_MMHG / 2**0.5
)

OUTLIER_SDS = 2.0  # beyond this a sitting counts for less, as under heavy-tailed noise
RUN_MEMORY, RUN_SDS = 0.65, 3.5  # of the test for a new level
SHIFT_SD = 0.4  # how far the level is then freed

# The state: level, drift, carry-over, same hours, weekend, and a sine and cosine of two harmonics.
FADING_PER_DAY = np.array([0, 1 / 40, 1 / 1.5, 1 / 0.12, 0, 0, 0, 0, 0])
WEEKEND = np.eye(9)[4]
CYCLES_PER_DAY = np.array([0, 0, 0, 0, 0, 1, 1, 2, 2])
PHASE = np.pi / 2 * np.array([1, 1, 1, 1, 0, 0, 1, 0, 1])


def loadings(hour: Any, weekend: Any) -> Any:
    """How much of each state a sitting at this time shows."""
    return np.sin(hour[..., None] * (2 * np.pi / 24 * CYCLES_PER_DAY) + PHASE) + weekend[..., None] * WEEKEND


def sitting_noise(readings: Floats) -> Floats:
    return 0.55 + 0.45 / readings


class Filter:
    """A Kalman filter for each kernel. Habits pass through the same gains, which whitens them as well.

    The first axis of every array is the kernel. Columns are the two components of pressure, then the habits.
    """

    def __init__(self, sittings: Sittings, habits: Floats, weekend_sd: float) -> None:
        sizes = np.array(list(product(DRIFT, CARRY_OVER, RHYTHM)))
        drift, carry_over, rhythm = sizes[..., 0].T ** 2
        first, second = FIRST_HARMONIC * rhythm, SECOND_HARMONIC * rhythm
        variances = (
            LEVEL_SD**2,
            drift,
            carry_over,
            SAME_HOURS_SD**2,
            weekend_sd**2,
            *[first] * 2,
            *[second] * 2,
        )
        self.prior_variance = np.stack(np.broadcast_arrays(*variances), axis=1)
        self._log_prior = np.log(sizes[..., 1]).sum(axis=1)

        self.centre = np.median(sittings.pressures[:5], axis=0)
        self._sittings = sittings
        self._columns = np.hstack([(sittings.pressures - self.centre) @ np.linalg.inv(TO_MMHG), habits])
        kernels, states, columns = *self.prior_variance.shape, self._columns.shape[1]
        self.mean = np.zeros((kernels, states, columns))
        self.covariance = self.prior_variance[:, :, None] * np.eye(states)

        # Sums over the whitened columns: of their squares, and of their products with the two components.
        self.squares, self.products = np.zeros((kernels, columns)), np.zeros((kernels, FIRST_HABIT, columns))
        self.seen, self._log_spreads, self._run = 0, np.zeros(kernels), 0.0

    def steps(self) -> Iterator[int]:
        """Takes in one sitting after another, and gives the number seen."""
        sittings, prior = self._sittings, self.covariance
        days = np.diff(sittings.time, prepend=sittings.time[0]) / DAY
        fading = np.exp(-days[:, None] * FADING_PER_DAY)
        shown = loadings(**calendar(sittings.time, sittings.utc_offset))
        restarts = np.diff(sittings.treatment, prepend=sittings.treatment[0]) > 0
        freed = restarts * TREATMENT_SD**2 + days / 365 * WANDER_A_YEAR
        noises = sitting_noise(sittings.readings)
        for values, fade, load, noise, free in zip(self._columns, fading, shown, noises, freed, strict=True):
            self.mean *= fade[:, None]
            self.covariance = prior + (self.covariance - prior) * (fade[:, None] * fade)
            self.covariance[:, 0, 0] += free
            self._update(values - load @ self.mean, load, noise)
            yield self.seen

    def _update(self, errors: Floats, load: Floats, noise: float) -> None:
        expected = load @ self.covariance[MIDDLE_KERNEL] @ load + noise
        expected_sd = np.sqrt(expected * self.noise()[MIDDLE_KERNEL])
        common, contrast = errors[MIDDLE_KERNEL, :FIRST_HABIT] / expected_sd
        if self._has_shifted(common):
            self.covariance[:, 0, 0] += (SHIFT_SD * common) ** 2 * expected
        else:
            noise += expected * max((common**2 + contrast**2) / 2 / OUTLIER_SDS**2 - 1, 0)

        gain = self.covariance @ load
        spread = np.sqrt(gain @ load + noise)[:, None]
        gain /= spread
        surprise = errors / spread
        self.mean += gain[:, :, None] * surprise[:, None, :]
        self.covariance -= gain[:, :, None] * gain[:, None, :]
        self.squares += surprise**2
        self.products += surprise[:, :FIRST_HABIT, None] * surprise[:, None, :]
        self._log_spreads += np.log(spread[:, 0])
        self.seen += 1

    def _has_shifted(self, surprise: float) -> bool:
        """One large error is an outlier, but a run of errors to one side is a new level."""
        self._run = RUN_MEMORY * self._run + min(max(surprise, -3), 3)
        shifted = abs(self._run) > RUN_SDS / math.sqrt(1 - RUN_MEMORY**2)
        if shifted:
            self._run = 0
        return shifted

    def noise(self) -> Floats:
        """Each kernel's estimate of the noise variance of both components."""
        return (NOISE_WEIGHT + self.squares[:, :FIRST_HABIT]) / (NOISE_WEIGHT + self.seen - 2)

    def weights(self) -> Floats:
        """Each kernel's posterior probability, for both components."""
        fit = -self._log_spreads[:, None] - (NOISE_WEIGHT + self.seen) / 2 * np.log(self.noise())
        return softmax(self._log_prior[:, None] + fit, axis=0)
