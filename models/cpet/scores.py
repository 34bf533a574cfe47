"""Precision, recall, F1 and accuracy, each with an interval."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Z_95, Floats, Ints


@dataclass(frozen=True)
class Share:
    """With its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class ClassScores:
    precision: Share | None
    recall: Share | None
    f1: Share | None


@dataclass(frozen=True)
class Scores:
    accuracy: Share
    classes: dict[str, ClassScores]
    p_value: float | None = None


def score(labels: Ints, predictions: Ints, names: list[str], p_value: float | None = None) -> Scores:
    """`predictions` has a row for each repeat. Repeats bring no new people, so they narrow no interval."""
    classes = {}
    for label, name in enumerate(names):
        said, true = predictions == label, labels == label
        hits, claims, either = (each.sum(1).mean() for each in (said & true, said, said | true))
        classes[name] = ClassScores(
            _share(_wilson(hits, claims)) if claims else None,
            _share(_wilson(hits, true.sum())) if true.any() else None,
            _share(2 * (overlap := _wilson(hits, either)) / (1 + overlap)) if either else None,
        )
    return Scores(_share(_wilson((predictions == labels).sum(1).mean(), len(labels))), classes, p_value)


def _wilson(hits: float, trials: float) -> Floats:
    half = Z_95 * np.sqrt(hits * (trials - hits) / trials + Z_95**2 / 4)
    return np.array([hits / trials, *(hits + Z_95**2 / 2 + np.array([-half, half])) / (trials + Z_95**2)])


def _share(values: Floats) -> Share:
    return Share(*np.abs(values.round(3)).tolist())
