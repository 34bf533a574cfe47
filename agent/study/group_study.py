"""The Bayesian comparison of two groups in any table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import msgspec
import numpy as np

from agent.analysis.results import Result
from agent.errors import Failure
from drivers.readings import Floats
from models.recovery import groups
from models.recovery.groups import Posterior, Prior

# The paper's priors suit its own question only: maximum heart rate, without disease and with it.
PAPER_COLUMN = re.compile(r"max(imum)?(hr|heartrate)(achieved)?|hrmax|thalach")
PAPER_LABELS = [
    ["0", "1"],
    ["1", "2"],
    ["no", "yes"],
    ["false", "true"],
    ["absent", "present"],
    ["absence", "presence"],
]

PriorChoice = Literal["paper", "weak"]


class Summary(msgspec.Struct, frozen=True):
    """Of a posterior, with its 95% interval."""

    mean: float
    sd: float
    low: float
    high: float


class Group(msgspec.Struct, frozen=True):
    """A check gives, for each statistic, the share of simulated data sets that fall below the real one."""

    n: int
    observed: dict[str, float]
    prior: Prior
    mean: Summary
    sigma: Summary
    prior_check: dict[str, float]
    posterior_check: dict[str, float]


class Comparison(Result, frozen=True, kw_only=True):
    priors: PriorChoice | None = None
    groups: dict[str, Group] = {}
    mean_difference: Summary | None = None
    p_mean_greater: float | None = None
    p_individual_greater: float | None = None


@dataclass(frozen=True, slots=True)
class Fitted:
    label: str
    values: Floats
    prior: Prior
    posterior: Posterior


def usual_priors(column: str, samples: Mapping[str, Floats]) -> PriorChoice:
    named = PAPER_COLUMN.fullmatch(re.sub("[^a-z]", "", column.lower()))
    in_bpm = all(60 < values.mean() < 230 for values in samples.values())
    return "paper" if named and in_bpm and [label.lower() for label in samples] in PAPER_LABELS else "weak"


def lacking(samples: Mapping[str, Floats]) -> str | None:
    if len(samples) < 2:
        return f"values in two groups; there are {len(samples)}."
    flat = [label for label, values in samples.items() if values.min() == values.max()]
    return f"two different values in the group {flat[0]!r}." if flat else None


def fit(
    samples: Mapping[str, Floats],
    choice: PriorChoice,
    means: Mapping[str, tuple[float, float]],
    sigmas: Mapping[str, tuple[float, float]],
) -> list[Fitted]:
    """`means` and `sigmas` replace the chosen priors of single groups."""
    if unknown := sorted({*means, *sigmas} - set(samples)):
        raise Failure(f"There is no group {unknown[0]!r}, only {' and '.join(map(repr, samples))}.")
    weak = groups.weak_prior(np.concatenate(list(samples.values())))
    fitted = []
    for (label, values), prior in zip(
        samples.items(), groups.PAPER_PRIORS if choice == "paper" else (weak, weak), strict=True
    ):
        if label in means:
            prior = replace(prior, mean=means[label][0], mean_sd=means[label][1])
        if label in sigmas:
            prior = replace(prior, sigma_shape=sigmas[label][0], sigma_rate=sigmas[label][1])
        fitted.append(Fitted(label, values, prior, groups.posterior(values, prior)))
    return fitted


def compare(fitted: list[Fitted], choice: PriorChoice) -> Comparison:
    first, second = (each.posterior for each in fitted)
    difference = first.mean.minus(second.mean)
    return Comparison(
        priors=choice,
        groups={each.label: _group(each) for each in fitted},
        mean_difference=_summary(difference.summary()),
        p_mean_greater=round(difference.above(0), 6),
        p_individual_greater=round(first.individual.minus(second.individual).above(0), 6),
    )


def _group(fitted: Fitted) -> Group:
    observed, count = groups.statistics(fitted.values), len(fitted.values)
    prior_check, posterior_check = (
        {
            name: float((drawn < observed[name]).mean())
            for name, drawn in groups.predictive(belief, count).items()
        }
        for belief in (fitted.prior, fitted.posterior)
    )
    mean, sigma = _summary(fitted.posterior.mean.summary()), _summary(fitted.posterior.sigma_summary())
    return Group(count, observed, fitted.prior, mean, sigma, prior_check, posterior_check)


def _summary(figures: tuple[float, ...]) -> Summary:
    return Summary(*(float(f"{figure:.8g}") for figure in figures))
