"""Ways to hold examples out, and the choice of a setting from training data alone."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from models.arrays import Ints

Fold = tuple[Ints, Ints]  # the examples to train on, and those to test on


def stratified(labels: Ints, count: int, random: Generator) -> list[Fold]:
    shuffled = random.permutation(len(labels))
    dealt = shuffled[labels[shuffled].argsort(kind="stable")]
    return [
        (np.setdiff1d(dealt, dealt[turn::count]), dealt[turn::count])
        for turn in range(min(count, len(dealt)))
    ]


def leave_one_out(labels: Ints, random: Generator) -> list[Fold]:
    """One of every other class is left out too: otherwise the make-up of the rest gives the label away."""
    members = [(labels == label).nonzero()[0] for label in np.unique(labels)]
    folds = []
    for held in range(len(labels)):
        absent = [held if held in group else random.choice(group) for group in members]
        folds.append((np.setdiff1d(np.arange(len(labels)), absent), np.array([held])))
    return folds


def best_setting(labels: Ints, predict: Callable[[Ints, Ints], Ints], random: Generator) -> int:
    """`predict(train, test)` gives a row of labels for each setting. The first of the best wins."""
    folds = [fold for fold in stratified(labels, 5, random) if len(set(labels[fold[0]])) > 1]
    return int(np.argmax(sum((predict(train, test) == labels[test]).sum(1) for train, test in folds)))
