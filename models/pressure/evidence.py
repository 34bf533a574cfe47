"""Whether a habit goes with lower pressure, by a rule that survives being looked at after every sitting.

The rule is a Bayes factor for "one habit, in its healthy direction" against "none". Pressure and habits are
first whitened by the process, so that a drift or a weekend which both share is not taken for a link.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from models.arrays import Z_80, Floats
from models.onnx_model import Model, export
from models.pressure import habits, process
from models.pressure.features import FEWEST_SITTINGS, Features
from models.pressure.habits import FACTORS, Link, Usual
from models.pressure.process import COMMON, FIRST_HABIT, TO_MMHG
from models.pressure.sittings import Sittings

WEEKEND_SD = 1.0  # wide, because habits and pressure both change at weekends
GIVE_ABOVE, KEEP_ABOVE = 10.0, 1.0


@dataclass(frozen=True, slots=True)
class Evidence:
    """The first three have a row for each sitting, which no later sitting changes, and a column a factor."""

    share: Floats  # of the Bayes factor for "one habit"
    own: Floats  # the Bayes factor for this factor alone
    given: np.ndarray
    windows_h: list[int]  # each factor's best
    slope: Floats  # systolic mmHg for each unit of the factor over that window
    slope_sd: Floats


def weigh(sittings: Sittings, features: Features) -> Evidence:
    """`features` are all of `habits.HABITS`."""
    values = habits.table({key: features[key] for key in habits.HABITS}, len(sittings))
    usual, after = Usual.of(habits.HABITS, values), slice(1, None)
    state = process.Filter(sittings, usual.healthier(values, slice(-1)), WEEKEND_SD)
    path = [
        (
            state.weights()[:, COMMON],
            state.noise()[:, [COMMON]],
            state.squares[:, FIRST_HABIT:].copy(),
            state.products[:, COMMON, FIRST_HABIT:].copy(),
        )
        for _ in state.steps()
    ]
    weights, noise, squares, products = map(np.array, zip(*path, strict=True))
    link = Link.of(squares, products, usual.sd[after, None], noise)
    by_factor = len(sittings), len(FACTORS), -1
    prior = usual.prior(after).reshape(by_factor)
    healthy, unhealthy = (
        np.einsum("tk,tkh->th", weights, np.exp(link.log_bayes_factor(way).clip(max=600))).reshape(by_factor)
        * prior
        for way in (1, -1)
    )
    share = healthy.sum(axis=2)
    own = share / prior.sum(axis=2).clip(1e-9)

    # Where less sleep explains the data best, getting up earlier must not be advised in its place.
    leads = (share == share.max(axis=1, keepdims=True)) & (share > unhealthy.sum(axis=2).max(axis=1)[:, None])
    known = usual.count[after].reshape(by_factor).max(axis=2) >= FEWEST_SITTINGS
    stands_out = leads & known & (share.sum(axis=1, keepdims=True) > GIVE_ABOVE)
    given = _last_row(stands_out) > _last_row(own < KEEP_ABOVE)

    best = healthy[-1].argmax(axis=1) + len(habits.WINDOW_WEIGHTS) * np.arange(len(FACTORS))
    slope, slope_sd = _systolic_slopes(state, usual)
    windows = [habits.HABITS[column][1] for column in best]
    return Evidence(share, own, given, windows, slope[best], slope_sd[best])


def _last_row(flags: np.ndarray) -> np.ndarray:
    """For each row, the number of the last one so far in which the flag was set, or 0."""
    return np.maximum.accumulate(flags * np.arange(1, len(flags) + 1)[:, None], axis=0)


def _systolic_slopes(state: process.Filter, usual: Usual) -> tuple[Floats, Floats]:
    products = TO_MMHG[:, 0] @ state.products
    squares = products[:, :FIRST_HABIT] @ TO_MMHG[:, 0] + process.NOISE_WEIGHT * process.NOISE_MMHG[0] ** 2
    noise = squares[:, None] / (process.NOISE_WEIGHT + state.seen - 2)
    link = Link.of(state.squares[:, FIRST_HABIT:], products[:, FIRST_HABIT:], usual.sd[-1], noise)
    weights, directions = state.weights()[:, COMMON], [FACTORS[factor][0] for factor, _ in usual.keys]
    return weights @ (-link.z * link.spread) * directions, np.sqrt(weights @ link.spread**2)


def fit(sittings: Sittings, features: Features) -> Model:
    """A graph from a change in each factor to the change of systolic pressure that goes with it.

    Its details list the factors that the evidence does not speak against, best first. `since` is the time of
    the sitting from which one has been advised, if it is.
    """
    found = weigh(sittings, features)

    def formula(change: Any) -> dict[str, Any]:
        value, margin = change @ found.slope, np.abs(change) @ (Z_80 * found.slope_sd)
        return {"value": value, "low": value - margin, "high": value + margin}

    began = _last_row(~found.given)[-1]
    factors = [
        {
            "factor": list(FACTORS)[column],
            "hours": found.windows_h[column],
            "since": sittings.time[began[column]].item() if found.given[-1, column] else None,
        }
        for column in np.argsort(-found.share[-1])
        if found.own[-1, column] >= KEEP_ABOVE
    ]
    return export(formula, {"change": np.eye(len(FACTORS))}, {"factors": factors})
