"""Classifiers by sparse representation: SRC, and SRC-AL with its learnt dictionary."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from models.arrays import Floats, Ints
from models.cpet.folds import best_setting
from models.cpet.steps import Step, one_hot

SPARSITIES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20)
VOTERS, VOTED_LABEL_WEIGHT = (1, 2, 3, 5, 8, 12, 20), 0.1
PASSES = 10


def unit_length(series: Floats) -> Floats:
    rows = series.reshape(len(series), -1)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))


def pursuit(atoms: Floats, signals: Floats, sparsities: Sequence[int]) -> Iterator[Floats]:
    """Orthogonal matching pursuit of all signals at once: their codes at each of the rising sparsities."""
    rows, overlaps = np.arange(len(signals))[:, None], signals @ atoms.T
    chosen, codes = np.empty((len(signals), 0), np.int64), np.zeros_like(overlaps)
    picked, unexplained = np.empty((len(signals), 0, atoms.shape[1])), overlaps
    for sparsity in sparsities:
        while chosen.shape[1] < min(sparsity, len(atoms)):
            strength = np.abs(unexplained)
            strength[rows, chosen] = -1
            chosen = np.column_stack([chosen, strength.argmax(1)])
            picked = atoms[chosen]
            gram = picked @ picked.transpose(0, 2, 1) + 1e-10 * np.eye(chosen.shape[1])
            weights = np.linalg.solve(gram, overlaps[rows, chosen][..., None])[..., 0]
            codes[rows, chosen] = weights
            unexplained = (signals - (weights[:, None] @ picked)[:, 0]) @ atoms.T
        yield codes.copy()


def cosine_dictionary(length: int) -> Floats:
    """Twice as many atoms as each has values."""
    atoms = np.cos(np.pi * np.outer(np.arange(2 * length), np.arange(length)) / (2 * length))
    atoms[1:] -= atoms[1:].mean(1, keepdims=True)
    return unit_length(atoms)


def k_svd(signals: Floats, sparsity: int) -> tuple[Floats, Floats]:
    """The learnt atoms, and the signals' codes."""
    atoms = cosine_dictionary(signals.shape[1])
    for _ in range(PASSES):
        [codes] = pursuit(atoms, signals, [sparsity])
        residual = signals - codes @ atoms
        for atom in np.flatnonzero(codes.any(0)):
            users = codes[:, atom].nonzero()[0]
            without = residual[users] + codes[users, atom, None] * atoms[atom]
            # The leading singular vector, from the smaller of the two squares.
            direction = np.linalg.eigh(without @ without.T)[1][:, -1] @ without
            if (size := np.linalg.norm(direction)) > 1e-12:
                atoms[atom] = direction / size
            codes[users, atom] = without @ atoms[atom]
            residual[users] = without - codes[users, atom, None] * atoms[atom]
    return atoms, codes


def _class_fits(train: Floats, labels: Ints, test: Floats, sparsities: Sequence[int]) -> Floats:
    """By sparsity, test series and class: minus the error of rebuilding it from that class's atoms."""
    return -np.array(
        [
            np.transpose([((test - (codes * member) @ train) ** 2).sum(1) for member in one_hot(labels).T])
            for codes in pursuit(train, test, sparsities)
        ]
    )


def fit_src(series: Floats, labels: Ints, random: Generator) -> Step:
    atoms = unit_length(series)

    def predict(train: Ints, test: Ints) -> Ints:
        return np.asarray(_class_fits(atoms[train], labels[train], atoms[test], SPARSITIES).argmax(-1))

    sparsity = SPARSITIES[best_setting(labels, predict, random)]
    return lambda unseen: _class_fits(atoms, labels, unit_length(unseen), [sparsity])[0]


def _label_reader(series: Floats, targets: Floats, sparsity: int, *, used_only: bool) -> Step:
    """Learns atoms of series and label together, then reads the label off the code of a series alone."""
    atoms, codes = k_svd(np.hstack([unit_length(series), targets]), sparsity)
    upper, lower = np.hsplit(atoms[codes.any(0)] if used_only else atoms, [-targets.shape[1]])
    lower = lower / np.maximum(np.linalg.norm(upper, axis=1, keepdims=True), 1e-12)
    return lambda unseen: next(pursuit(unit_length(upper), unit_length(unseen), [sparsity])) @ lower


def fit_src_al_as_published(series: Floats, labels: Ints, random: Generator) -> Step:
    targets = one_hot(labels)

    def predict(train: Ints, test: Ints) -> Ints:
        readers = (_label_reader(series[train], targets[train], k, used_only=False) for k in SPARSITIES)
        return np.array([np.abs(reader(series[test])).argmax(1) for reader in readers])

    reader = _label_reader(
        series, targets, SPARSITIES[best_setting(labels, predict, random)], used_only=False
    )
    return lambda unseen: np.abs(reader(unseen))


def fit_src_al(series: Floats, labels: Ints, random: Generator) -> Step:
    """A vote over sparsities, since a few examples cannot choose one."""
    targets = VOTED_LABEL_WEIGHT * one_hot(labels)
    readers = [_label_reader(series, targets, sparsity, used_only=True) for sparsity in VOTERS]
    return lambda unseen: np.mean([one_hot(each(unseen).argmax(1), targets.shape[1]) for each in readers], 0)
