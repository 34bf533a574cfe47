"""The habits that a person can change, and the evidence that one of them goes with lower pressure."""

import math
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, running_total
from models.pressure.features import Feature, Features

# Factor: the direction that is healthy, and its prior weight.
FACTORS = {
    "steps": (1, 3),
    "sleep_duration": (1, 3),
    "bedtime": (-1, 3),
    "wake_time": (-1, 1),
    "speed": (1, 1),
    "floors": (1, 1),
    "very_active": (1, 1),
}
WINDOW_WEIGHTS = {24: 2, 48: 1, 72: 1}
HABITS = [(factor, hours) for factor in FACTORS for hours in WINDOW_WEIGHTS]
EFFECT_SD = 0.5  # of the half-normal prior, in units of a reading's noise for each SD of the habit
USUAL_SDS, SETTLED_AFTER = 3.5, 10  # one freak day must not decide

_Z = np.linspace(-30, 8, 1901)
_LOG_TAIL = np.log([math.erfc(-z / math.sqrt(2)) for z in _Z.tolist()])


@dataclass(frozen=True, slots=True)
class Usual:
    """Each habit's mean and spread. Row n is from the first n sittings, so no later one changes it."""

    keys: list[Feature]
    count: Floats
    mean: Floats
    sd: Floats

    @classmethod
    def of(cls, keys: list[Feature], values: Floats) -> Usual:
        count = running_total(np.isfinite(values).astype(np.float64))
        mean, square = (running_total(np.nan_to_num(values**power)) / count.clip(1) for power in (1, 2))
        sd = np.sqrt((square - mean**2).clip(0))
        return cls(keys, count, mean, np.where(sd > 1e-6 * np.abs(mean), sd, 0))

    def healthier(self, values: Floats, rows: int | slice) -> Floats:
        """How far these values lie from the usual, in the healthy direction. Unknown counts as usual."""
        count = self.count[rows]
        limit = np.where(count >= SETTLED_AFTER, USUAL_SDS * self.sd[rows], np.where(count, np.inf, 0))
        apart = np.nan_to_num(values - self.mean[rows]).clip(-limit, limit)
        return np.asarray(apart * [FACTORS[factor][0] for factor, _ in self.keys])

    def prior(self, rows: int | slice) -> Floats:
        """The chance of each habit, if one of them matters. All zero while none is known to vary."""
        weights = np.array([FACTORS[factor][1] * WINDOW_WEIGHTS[hours] for factor, hours in self.keys])
        weights = weights * ((self.count[rows] >= SETTLED_AFTER) & (self.sd[rows] > 0))
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True).clip(1))


def table(features: Features, rows: int) -> Floats:
    return np.column_stack([np.empty((rows, 0)), *features.values()])


@dataclass(frozen=True, slots=True)
class Link:
    """A regression of whitened pressure on one whitened habit, with the prior's shrinkage."""

    z: Floats  # positive where pressure falls with the healthier habit
    spread: Floats  # of the slope
    log_shrinkage: Floats

    @classmethod
    def of(cls, habit_squares: Floats, products: Floats, habit_sd: Floats, noise_variance: Floats) -> Link:
        prior_precision = (np.where(habit_sd > 0, habit_sd, 1) / EFFECT_SD) ** 2
        precision = habit_squares + prior_precision
        z = -products / np.sqrt(precision * noise_variance)
        return cls(z, np.sqrt(noise_variance / precision), np.log(prior_precision / precision) / 2)

    def log_bayes_factor(self, direction: int = 1) -> Floats:
        """For a link in the healthy direction, or in the other, against none."""
        z = (direction * self.z).clip(_Z[0])
        return np.asarray(self.log_shrinkage + z**2 / 2 + np.interp(z, _Z, _LOG_TAIL))

    def healthy_slope(self) -> Floats:
        """Its posterior mean, given that it does not point the unhealthy way."""
        z = self.z.clip(_Z[0])
        pushed = math.sqrt(2 / math.pi) * np.exp(-(z**2) / 2 - np.interp(z, _Z, _LOG_TAIL))
        return np.asarray(-self.spread * (z + pushed))
