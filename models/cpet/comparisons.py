"""The usual classifiers of series, which the responders paper compares its own with."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from models.arrays import Floats, Ints
from models.cpet.folds import best_setting
from models.cpet.steps import Chain, Encoding, Step, one_hot

SVM_SETTINGS = [{"kernel": kernel, "C": cost} for kernel in ("linear", "rbf") for cost in (1, 0.1, 10, 100)]
TREES, SHAPE_POINTS = 100, 16


def flat(series: Floats) -> Floats:
    return series.reshape(len(series), -1)


def alike_channels(series: Floats, random: Generator) -> Encoding:
    """Channels in units of their own spread, so that millilitres do not drown litres."""
    spread = series.std((0, 2))[:, None]
    factor = 1 / np.where(spread > 0, spread, 1)
    return partial(np.multiply, factor), series * factor


def warped_distances(known: Floats, series: Floats) -> Floats:
    """Dynamic time warping without a window, to each known series, one anti-diagonal at a time."""
    length, others = known.shape[2], np.ascontiguousarray(known.T[::-1], np.float32)
    distances = []
    for one in series.transpose(0, 2, 1).astype(np.float32)[..., None]:
        older, last, new = np.full((3, length + 1, len(known)), np.inf, np.float32)
        older[0] = 0
        for diagonal in range(2 * length - 1):
            low, high = max(diagonal - length + 1, 0), min(diagonal + 1, length)
            gaps = one[low:high] - others[length - 1 - diagonal + low :][: high - low]
            before = np.minimum(np.minimum(last[low:high], last[low + 1 : high + 1]), older[low:high])
            new[low + 1 : high + 1], older[0] = before + np.einsum("tcn,tcn->tn", gaps, gaps), np.inf
            older, last, new = last, new, older
        distances.append(last[length])
    return np.array(distances, np.float64)


def by_warping(series: Floats, random: Generator, descriptor: Floats | None = None) -> Encoding:
    """A series becomes its distances to the training series, whose own are never needed."""
    steps = [alike_channels(series, random)[0]]
    if descriptor is not None:
        steps.append(partial(shapes, descriptor=descriptor))
    return Chain([*steps, partial(warped_distances, Chain(steps)(series))]), np.empty((len(series), 0))


def fit_nearest(_: Floats, labels: Ints, random: Generator) -> Step:
    return lambda distances: one_hot(labels)[distances.argmin(1)]


def shapes(series: Floats, descriptor: Floats) -> Floats:
    """For shapeDTW: each point becomes a linear description of the stretch around it."""
    padded = np.pad(series, [(0, 0), (0, 0), (SHAPE_POINTS // 2, SHAPE_POINTS // 2 - 1)], "edge")
    described = sliding_window_view(padded, SHAPE_POINTS, axis=2) @ descriptor.T
    return np.asarray(described.transpose(0, 1, 3, 2).reshape(len(series), -1, series.shape[2]))


def haar(points: int, levels: int) -> Floats:
    if not levels:
        return np.eye(points)
    coarse, fine = np.kron(haar(points // 2, levels - 1), [1, 1]), np.kron(np.eye(points // 2), [1, -1])
    return np.asarray(np.vstack([coarse, fine]) / np.sqrt(2))


SHAPE_DESCRIPTORS: dict[str, Floats] = {
    "raw": np.eye(SHAPE_POINTS),
    "wavelet": haar(SHAPE_POINTS, 3),
    "slope": np.kron(np.eye(SHAPE_POINTS // 4), [-0.3, -0.1, 0.1, 0.3]).astype(np.float64),
}


def by_intervals(series: Floats, random: Generator) -> Encoding:
    """For the time series forest: the mean, spread and slope of random intervals."""
    length = series.shape[2]
    starts = random.integers(length - 3, size=round(length**0.5))
    ends = random.integers(starts + 3, length + 1)

    def describe(values: Floats) -> Floats:
        features = []
        for start, end in zip(starts, ends, strict=True):
            part, time = values[..., start:end], np.arange(end - start) - (end - start - 1) / 2
            features += [part.mean(2), part.std(2), part @ time / (time @ time)]
        return np.hstack(features)

    return describe, describe(series)


def fit_forest(series: Floats, labels: Ints, random: Generator) -> Step:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(TREES, random_state=random.integers(2**31)).fit(flat(series), labels)
    return lambda unseen: forest.predict_proba(flat(unseen))


def fit_short_rule(features: Floats, labels: Ints, random: Generator) -> Step:
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(max_depth=labels.max() + 1, random_state=random.integers(2**31))
    rule: Step = tree.fit(features, labels).predict_proba
    return rule


def fit_svm(series: Floats, labels: Ints, random: Generator) -> Step:
    from sklearn.svm import SVC

    rows = flat(series)

    def predict(train: Ints, test: Ints) -> Ints:
        return np.array(
            [SVC(**each).fit(rows[train], labels[train]).predict(rows[test]) for each in SVM_SETTINGS]
        )

    machine = SVC(**SVM_SETTINGS[best_setting(labels, predict, random)]).fit(rows, labels)
    return lambda unseen: one_hot(machine.predict(flat(unseen)), int(labels.max()) + 1)
