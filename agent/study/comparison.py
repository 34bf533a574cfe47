"""Classifiers side by side on one cohort, and beside a baseline that sees only the protocol."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from agent.study.cohort import Cohort
from models.cpet import saved
from models.cpet.evaluation import Plan, evaluate
from models.cpet.methods import METHODS, PROTOCOL_ONLY
from models.cpet.scores import Scores
from models.cpet.signals import Inputs, protocol

SIGNIFICANT = 0.05


class Evaluated(msgspec.Struct, frozen=True):
    inputs: Inputs | None
    scores: Scores
    warnings: list[str]


class Comparison(msgspec.Struct, frozen=True):
    subjects: dict[str, int]
    plan: Plan
    majority: float
    protocol_only: Scores
    models: dict[str, Evaluated]


def compare(
    cohort: Cohort, chosen: Mapping[str, Inputs], plan: Plan, progress: Callable[[str, int, int], None]
) -> Comparison:
    series = {name: cohort.series(inputs) for name, inputs in chosen.items()}
    comparison = baselines(cohort, plan)
    for name, inputs in chosen.items():
        scores = evaluate(
            METHODS[name], series[name], cohort.labels, cohort.names, plan, partial(progress, name)
        )
        comparison.models[name] = Evaluated(inputs, scores, warnings(scores, comparison))
    return comparison


def baselines(cohort: Cohort, plan: Plan) -> Comparison:
    counts = np.bincount(cohort.labels).tolist()
    features = np.array([protocol(test) for test in cohort.tests])
    scores = evaluate(PROTOCOL_ONLY, features, cohort.labels, cohort.names, replace(plan, permutations=0))
    return Comparison(
        dict(zip(cohort.names, counts, strict=True)), plan, round(max(counts) / sum(counts), 3), scores, {}
    )


def warnings(scores: Scores, comparison: Comparison) -> list[str]:
    found, protocol_only = [], comparison.protocol_only.accuracy
    if protocol_only.high >= scores.accuracy.value and protocol_only.low > comparison.majority:
        found.append(
            f"The protocol alone (phase lengths and load steps) scores {protocol_only.value:.2f},"
            " about as well as this model or better."
            " The model may have learnt how the groups were tested, not how their bodies differ."
        )
    if scores.p_value is not None and scores.p_value > SIGNIFICANT:
        found.append(f"The permutation test cannot tell this model from chance (p = {scores.p_value:.2f}).")
    return found


def train(cohort: Cohort, name: str, inputs: Inputs, comparison: Comparison) -> saved.Classifier:
    """On the whole cohort."""
    evaluated, series = comparison.models[name], cohort.series(inputs)
    card = saved.Card(
        name,
        cohort.names,
        inputs,
        len(series),
        evaluated.scores,
        comparison.protocol_only,
        evaluated.warnings,
    )
    trained = METHODS[name].train(series, cohort.labels, np.random.default_rng(comparison.plan.seed))
    return saved.export(trained, card, series)
