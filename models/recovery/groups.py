"""Toribio's Bayesian comparison of two groups: normal values, a normal prior on the mean, a gamma on the SD.

Given the SD, the mean's posterior is normal. So a grid over the SD gives everything, without a sampler.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from models.arrays import Floats, softmax

GRID, DATASETS = 400, 1000


@dataclass(frozen=True, slots=True)
class Prior:
    mean: float
    mean_sd: float
    sigma_shape: float
    sigma_rate: float


PAPER_PRIORS = Prior(167, 12, 20, 1), Prior(157, 12, 20, 1)  # without heart disease, and with it


def weak_prior(pooled: Floats) -> Prior:
    """On the data's own scale, and the same for both groups."""
    scale = float(pooled.std(ddof=1))
    return Prior(float(pooled.mean()), 5 * scale, 1, 0.5 / scale)


@dataclass(frozen=True, slots=True)
class Mixture:
    """Of normal distributions."""

    weight: Floats
    centre: Floats
    variance: Floats

    def minus(self, other: Mixture) -> Mixture:
        weight = np.outer(self.weight, other.weight)
        kept = weight > 1e-10
        centre = np.subtract.outer(self.centre, other.centre)
        return Mixture(weight[kept], centre[kept], np.add.outer(self.variance, other.variance)[kept])

    def above(self, value: float) -> float:
        return float(self.weight @ ndtr((self.centre - value) / np.sqrt(self.variance)) / self.weight.sum())

    def density(self, values: Floats) -> Floats:
        squares = (values[:, None] - self.centre) ** 2 / self.variance
        return np.asarray(np.exp(-squares / 2) / np.sqrt(2 * np.pi * self.variance) @ self.weight)

    def summary(self) -> tuple[float, float, float, float]:
        """Mean, SD and the ends of the 95% interval."""
        mean = float(np.average(self.centre, weights=self.weight))
        sd = float(np.sqrt(np.average(self.variance + (self.centre - mean) ** 2, weights=self.weight)))
        ends = []
        for tail in (0.975, 0.025):
            low, high = mean - 7 * sd, mean + 7 * sd
            for _ in range(20):
                middle = (low + high) / 2
                low, high = (middle, high) if self.above(middle) > tail else (low, middle)
            ends.append(low)
        return mean, sd, ends[0], ends[1]


@dataclass(frozen=True, slots=True)
class Posterior:
    sigma: Floats
    mean: Mixture  # a component for each `sigma`

    @property
    def individual(self) -> Mixture:
        return Mixture(self.mean.weight, self.mean.centre, self.mean.variance + self.sigma**2)

    def sigma_summary(self) -> tuple[float, float, float, float]:
        weight = self.mean.weight
        mean = float(weight @ self.sigma)
        low, high = np.interp([0.025, 0.975], weight.cumsum() - weight / 2, self.sigma)
        return mean, float(np.sqrt(weight @ (self.sigma - mean) ** 2)), float(low), float(high)


def posterior(values: Floats, prior: Prior) -> Posterior:
    """The values must vary."""
    count, average, squares = len(values), values.mean(), values.var() * len(values)
    log_sigma = np.log(values.std()) + np.linspace(-20, 20, GRID)
    for _ in range(4):  # each pass closes in on where the weight is
        sigma = np.exp(log_sigma)
        miss = prior.mean_sd**2 + sigma**2 / count
        log_weight = (prior.sigma_shape - count + 1) * log_sigma - prior.sigma_rate * sigma
        log_weight -= (squares / sigma**2 + np.log(miss) + (average - prior.mean) ** 2 / miss) / 2
        heavy = (log_weight > log_weight.max() - 20).nonzero()[0]
        log_sigma = np.linspace(
            log_sigma[max(heavy[0] - 1, 0)], log_sigma[min(heavy[-1] + 1, GRID - 1)], GRID
        )
    variance = 1 / (prior.mean_sd**-2 + count / sigma**2)
    centre = variance * (prior.mean / prior.mean_sd**2 + count * average / sigma**2)
    return Posterior(sigma, Mixture(softmax(log_weight, 0), centre, variance))


def statistics(values: Floats) -> dict[str, float]:
    return {"mean": float(values.mean()), "median": float(np.median(values)), "sd": float(values.std(ddof=1))}


def predictive(belief: Prior | Posterior, count: int) -> dict[str, Floats]:
    """The `statistics` of a thousand data sets of this size, each drawn from its sampling distribution."""
    random = np.random.default_rng(0)
    if isinstance(belief, Prior):
        sigma = random.gamma(belief.sigma_shape, 1 / belief.sigma_rate, DATASETS)
        mean = random.normal(belief.mean, belief.mean_sd, DATASETS)
    else:
        drawn = random.choice(GRID, DATASETS, p=belief.mean.weight)
        sigma = belief.sigma[drawn]
        mean = random.normal(belief.mean.centre[drawn], np.sqrt(belief.mean.variance[drawn]))
    return {
        "mean": random.normal(mean, sigma / np.sqrt(count)),
        "median": mean + sigma * ndtri(random.beta((count + 1) / 2, (count + 1) / 2, DATASETS)),
        "sd": sigma * np.sqrt(random.chisquare(count - 1, DATASETS) / (count - 1)),
    }
