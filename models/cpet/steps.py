"""A classifier is a chain of steps from arrays to arrays, the last of which scores each class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from models.arrays import Floats, Ints, softmax

Step = Callable[[Floats], Floats]
# A step that was learnt without labels, and what it makes of its training data.
Encoding = tuple[Step, Floats]

PENALTIES = np.logspace(-3, 3, 10)


@dataclass(frozen=True)
class Chain:
    steps: Sequence[Step]

    def __call__(self, values: Floats) -> Floats:
        for step in self.steps:
            values = step(values)
        return values


@dataclass(frozen=True)
class Average:
    steps: Sequence[Step]

    def __call__(self, values: Floats) -> Floats:
        return np.asarray(np.mean([step(values) for step in self.steps], axis=0))


@dataclass(frozen=True)
class Scaling:
    mean: Floats
    factor: Floats

    def __call__(self, values: Floats) -> Floats:
        return (values - self.mean) * self.factor


@dataclass(frozen=True)
class Linear:
    weights: Floats
    bias: Floats

    def __call__(self, values: Floats) -> Floats:
        return values @ self.weights + self.bias


def probabilities(logits: Floats) -> Floats:
    return softmax(logits, -1)


def one_hot(labels: Ints, classes: int | None = None) -> Floats:
    return np.eye(classes or labels.max() + 1)[labels]


def fit_ridge(features: Floats, labels: Ints, random: Generator) -> Step:
    """On centred features, with the penalty that predicts best when each example is left out in turn."""
    targets = 2 * one_hot(labels) - 1
    gram, usual = features @ features.T, targets.mean(0)
    # A large constant feature stands for the intercept, which takes no penalty.
    values, vectors = np.linalg.eigh(gram + 1e4 * gram.trace() / len(gram) ** 2)
    shrunk = 1 / (np.maximum(values, 0) + PENALTIES[:, None])
    duals = vectors @ (shrunk[..., None] * (vectors.T @ (targets - usual)))
    errors = ((duals / (shrunk @ vectors.T**2)[..., None]) ** 2).mean((1, 2))
    return Linear(features.T @ duals[errors.argmin()], usual)


def fit_logistic(features: Floats, labels: Ints, random: Generator) -> Step:
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(max_iter=1000).fit(features, labels)
    sides = [-0.5, 0.5] if len(fitted.classes_) == 2 else 1  # two classes share one set of weights
    return Chain([Linear(fitted.coef_.T * sides, fitted.intercept_ * sides), probabilities])
