"""The figures of a comparison of two groups: priors, predictive checks and posteriors."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import gamma, norm

from agent.study.group_study import Fitted
from models.recovery import groups

COLOURS = "#0072b2", "#d55e00"


def plot(fitted: list[Fitted], column: str, path: Path) -> None:
    with rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        figure = Figure(figsize=(12, 11), layout="constrained")
        priors, prior_checks, posterior_checks, posteriors = figure.subplots(4, 3)
        for each, colour in zip(fitted, COLOURS, strict=True):
            _priors(priors, each, colour)
            for row, belief, kind in (
                (prior_checks, each.prior, "Prior"),
                (posterior_checks, each.posterior, "Posterior"),
            ):
                drawn = groups.predictive(belief, len(each.values))
                for axes, (name, observed) in zip(row, groups.statistics(each.values).items(), strict=True):
                    axes.hist(drawn[name], bins=30, color=colour, alpha=0.4)
                    axes.axvline(observed, color=colour)
                    axes.set_title(f"{kind} predictive {name}; line: observed")
            _posteriors(posteriors, each, colour)
        for axes in figure.axes:
            axes.set(xlabel=column, yticks=[])
        figure.legend(
            priors[1].lines, [f" {each.label}" for each in fitted], loc="outside upper center", ncols=2
        )
        figure.savefig(path, dpi=100)


def _priors(row: list[Axes], fitted: Fitted, colour: str) -> None:
    prior = fitted.prior
    row[0].hist(fitted.values, bins=20, color=colour, alpha=0.4)
    row[0].set_title("Data")
    beliefs = norm(prior.mean, prior.mean_sd), gamma(prior.sigma_shape, scale=1 / prior.sigma_rate)
    for axes, belief, name in zip(row[1:], beliefs, ("mean", "SD"), strict=True):
        values = np.linspace(belief.ppf(0.001), belief.ppf(0.999), 200)
        axes.plot(values, belief.pdf(values), color=colour)
        axes.set_title(f"Prior of the {name}")


def _posteriors(row: list[Axes], fitted: Fitted, colour: str) -> None:
    found = fitted.posterior
    for axes, mixture in ((row[0], found.mean), (row[2], found.individual)):
        mean, sd, *_ = mixture.summary()
        values = np.linspace(mean - 4 * sd, mean + 4 * sd, 200)
        axes.plot(values, mixture.density(values), color=colour)
    shown = found.mean.weight > found.mean.weight.max() / 3000
    row[1].plot(found.sigma[shown], (found.mean.weight / np.gradient(found.sigma))[shown], color=colour)
    for axes, title in zip(
        row, ("Posterior of the mean", "Posterior of the SD", "A new individual"), strict=True
    ):
        axes.set_title(title)
