"""The default forecaster: the process's belief after the last sitting, carried forward to any time.

It averages over the kernels, and over "one habit matters, or none".
"""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from models.arrays import Z_80, Floats, softmax
from models.onnx_model import Model, export
from models.pressure import habits, process
from models.pressure.features import Features
from models.pressure.habits import Link, Usual
from models.pressure.process import COMMON, FIRST_HABIT, TO_MMHG
from models.pressure.sittings import DAY, HOUR, PRESSURES, Sittings, calendar

# Very active minutes are left out: they rest on a maximum heart rate, which later data revises.
HABITS = [key for key in habits.HABITS if key[0] != "very_active"]
HABIT_ODDS = 1.0  # the prior odds that one of them matters
WEEKEND_SD = 0.2
USUAL_SITTINGS = 30
NARROWEST_MMHG = 1.0  # cuffs round


@dataclass(frozen=True, slots=True)
class Targets:
    """Times to forecast for, and what was known `hours_ahead` of each."""

    time: Floats
    utc_offset: Floats
    hours_ahead: Floats
    treatment: Floats
    habits: Floats

    def __getitem__(self, rows: slice) -> Targets:
        return Targets(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True, slots=True)
class Belief:
    """The state in mmHg after one sitting. The first axis of each array but the last is the pressure."""

    time: float
    treatment: float
    centre: Floats
    mean: Floats
    covariance: Floats
    prior_variance: Floats
    noise: Floats
    slopes: Floats
    windows_h: Floats

    def forecast(
        self, time: Any, hour: Any, weekend: Any, hours_ahead: Any, treatment: Any, healthier: Any
    ) -> dict[str, Any]:
        fade = np.exp((self.time - time)[..., None] * (process.FADING_PER_DAY / DAY))
        new_treatment = np.minimum(np.absolute(treatment - self.treatment), 1)
        shown = process.loadings(hour, weekend) * fade
        # What is still to come of a habit's window is expected to be usual.
        lived = healthier * np.maximum(1 - hours_ahead[..., None] / self.windows_h, 0)
        outputs: dict[str, Any] = {}
        for row, name in enumerate(PRESSURES):
            value = self.centre[row] + shown @ self.mean[row] + (lived * self.slopes[row]).sum(axis=-1)
            variance = (
                ((shown @ self.covariance[row]) * shown).sum(axis=-1)
                + (1 - fade * fade) @ self.prior_variance[row]
                + self.noise[row] * (1 + new_treatment * process.TREATMENT_SD**2)
            )
            margin = np.maximum(Z_80 * np.sqrt(variance), NARROWEST_MMHG)
            outputs |= {name: value, f"{name}_low": value - margin, f"{name}_high": value + margin}
        return outputs


class Forecaster:
    def __init__(self, sittings: Sittings, features: Features) -> None:
        values = habits.table(features, len(sittings))
        self._sittings, self._usual = sittings, Usual.of(list(features), values)
        self._healthier = self._usual.healthier(values, slice(-1))

    def inputs(self, targets: Targets, seen: int) -> dict[str, Floats]:
        """Of the graph, for a forecast from the first `seen` sittings."""
        return {
            "time": targets.time,
            **calendar(targets.time, targets.utc_offset),
            "hours_ahead": targets.hours_ahead,
            "treatment": targets.treatment,
            "healthier": self._usual.healthier(targets.habits, seen),
        }

    def fit(self) -> Model:
        state = self._filter()
        *_, seen = state.steps()
        ahead = np.linspace(0, 48, 9)
        example = Targets(
            self._sittings.time[-1] + ahead * HOUR,
            utc_offset=np.zeros(len(ahead)),
            hours_ahead=ahead,
            treatment=self._sittings.treatment[-1] + (ahead > 24),
            habits=self._usual.mean[seen] + np.outer(np.cos(ahead), self._usual.sd[seen]),
        )
        return export(self._belief(state).forecast, self.inputs(example, seen))

    def walk(self, targets: Targets, seen: np.ndarray) -> Floats:
        """Each target's forecast from its number of sittings, in one pass: target, pressure, estimate."""
        found, state = np.full((len(seen), 2, 3), np.nan), self._filter()
        for count in state.steps():
            rows = slice(*seen.searchsorted([count, count + 1]))
            if rows.stop > rows.start:
                found[rows] = estimates(self._belief(state).forecast(**self.inputs(targets[rows], count)))
        return found

    def _filter(self) -> process.Filter:
        return process.Filter(self._sittings, self._healthier, WEEKEND_SD)

    def _belief(self, state: process.Filter) -> Belief:
        weights, noise = state.weights(), state.noise()
        slopes, explained, weights[:, COMMON] = self._habit(state, weights[:, COMMON], noise[:, COMMON])
        noise[:, COMMON] *= 1 - explained
        means = state.mean[..., :FIRST_HABIT].copy()  # kernel, state, component
        means[..., COMMON] -= np.einsum("ksh,kh->ks", state.mean[..., FIRST_HABIT:], slopes)
        mean = np.einsum("ksc,kc->cs", means, weights)

        # The components' noises are only roughly independent, so each pressure's own is measured.
        correlation = state.products[:, COMMON, process.CONTRAST] / (process.NOISE_WEIGHT + state.seen - 2)
        variance = noise @ TO_MMHG**2 + 2 * np.outer(correlation, TO_MMHG.prod(axis=0))
        weighted = (variance.clip(0) * weights[:, [COMMON]]).T
        usual_noise = process.sitting_noise(self._sittings.readings[: state.seen][-USUAL_SITTINGS:]).mean()
        return Belief(
            self._sittings.time[state.seen - 1],
            self._sittings.treatment[state.seen - 1],
            state.centre,
            TO_MMHG.T @ mean,
            np.einsum("pk,kst->pst", weighted, state.covariance),
            weighted @ state.prior_variance,
            weighted.sum(axis=1) * usual_noise,
            np.outer(TO_MMHG[COMMON], weights[:, COMMON] @ slopes),
            np.array([hours for _, hours in self._usual.keys], dtype=np.float64),
        )

    def _habit(self, state: process.Filter, weights: Floats, noise: Floats) -> tuple[Floats, Floats, Floats]:
        """For each kernel: the habits' expected slopes, the share of noise that they explain, its weight."""
        squares, products = state.squares[:, FIRST_HABIT:], state.products[:, COMMON, FIRST_HABIT:]
        link = Link.of(squares, products, self._usual.sd[state.seen], noise[:, None])
        with np.errstate(divide="ignore"):
            log_odds = np.log(HABIT_ODDS * self._usual.prior(state.seen)) + link.log_bayes_factor()
            log_odds = np.column_stack([np.zeros(len(weights)), log_odds])  # first: no habit
            weights = softmax(np.log(weights) + np.logaddexp.reduce(log_odds, axis=1), axis=0)
        slopes = softmax(log_odds, axis=1)[:, 1:] * link.healthy_slope()
        explained = (slopes * products).sum(axis=1) / (process.NOISE_WEIGHT + state.squares[:, COMMON])
        return slopes, explained.clip(0, 1), weights


def estimates(outputs: dict[str, Floats]) -> Floats:
    """A graph's outputs with the axes: target; pressure; value, low and high."""
    table = [[outputs[f"{name}{end}"] for end in ("", "_low", "_high")] for name in PRESSURES]
    return np.array(table).transpose(2, 0, 1)
