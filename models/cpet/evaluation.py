"""One way to score every classifier on a small cohort."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.random import Generator

from models.arrays import Floats, Ints
from models.cpet.folds import Fold, leave_one_out, stratified
from models.cpet.methods import Method
from models.cpet.scores import Scores, score

FEWEST_AS_GOOD, RULE_PERMUTATIONS = 10, 9999


@dataclass(frozen=True)
class Plan:
    """Without `folds`, each example is left out in turn."""

    folds: int | None = 5
    repeats: int = 10
    permutations: int = 99
    seed: int = 0


def evaluate(
    method: Method,
    series: Floats,
    labels: Ints,
    names: list[str],
    plan: Plan,
    progress: Callable[[int, int], None] = lambda done, most: None,
) -> Scores:
    """Every method gets the same folds from the same plan. `progress` hears of each fit."""
    splitting, random = np.random.default_rng(plan.seed).spawn(2)
    rounds = [
        stratified(labels, plan.folds, splitting) if plan.folds else leave_one_out(labels, splitting)
        for _ in range(plan.repeats if plan.folds else 1)
    ]
    described = method.describe(series)
    fits, most_fits = count(1), len(rounds[0]) * (len(rounds) + plan.permutations)

    def encoded(folds: list[Fold]) -> Iterator[tuple[Fold, Floats, Floats]]:
        for train, test in folds:
            encoder, features = method.encode(described[train], random)
            yield (train, test), features, encoder(described[test])

    def predict(folds: list[tuple[Fold, Floats, Floats]], given: Ints) -> Ints:
        predictions = np.empty_like(given)
        for (train, test), seen, unseen in folds:
            predictions[test] = method.fit(seen, given[train], random)(unseen).argmax(1)
            progress(next(fits), most_fits)
        return predictions

    first = list(encoded(rounds[0]))
    predictions = np.array(
        [predict(first, labels), *(predict(list(encoded(each)), labels) for each in rounds[1:])]
    )

    def by_chance() -> float:
        shuffled = _shuffled(labels, rounds[0] if plan.folds else [], random)
        return float((predict(first, shuffled) == shuffled).mean())

    return score(
        labels, predictions, names, _p_value((predictions == labels).mean(), by_chance, plan.permutations)
    )


def evaluate_rule(predictions: Ints, labels: Ints, names: list[str]) -> Scores:
    """A rule that learns nothing needs no folds."""
    random, accuracy = np.random.default_rng(0), (predictions == labels).mean()
    p_value = _p_value(
        accuracy, lambda: (predictions == random.permutation(labels)).mean(), RULE_PERMUTATIONS
    )
    return score(labels, predictions[None], names, p_value)


def _p_value(accuracy: float, by_chance: Callable[[], float], permutations: int) -> float | None:
    """It stops early once enough shuffles have done as well (Besag and Clifford 1991)."""
    as_good = 0
    for tried in range(1, permutations + 1):
        as_good += bool(by_chance() >= accuracy - 1e-9)
        if as_good == max(permutations // 10, FEWEST_AS_GOOD):
            return round(as_good / tried, 4)
    return round((as_good + 1) / (permutations + 1), 4) if permutations else None


def _shuffled(labels: Ints, folds: list[Fold], random: Generator) -> Ints:
    """Within each fold, so that the folds stay stratified."""
    shuffled = random.permutation(labels)
    for _, test in folds:
        shuffled[test] = random.permutation(labels[test])
    return shuffled
