"""Exact path-dependent Shapley values of a forest, for many trees and samples at once.

Let each feature be known with chance t. A tree's expected output is then a sum over its leaves of a product
along the path, and a feature's Shapley value is the integral over t of that sum's derivative in the feature's
own chance. The integrand is a polynomial, which Gauss-Legendre quadrature integrates exactly.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from models.arrays import Floats

BATCH_CELLS = 150_000  # nodes times samples, so that a batch stays in the processor's cache


def shapley_values(forest: Any, samples: Floats) -> Floats:
    """A row for each sample and a column for each feature."""
    trees = [each.tree_ for each in forest.estimators_]
    size = max(1, BATCH_CELLS // (len(samples) * trees[0].node_count))
    columns = np.ascontiguousarray(samples.T, np.float32)  # as the trees see them
    batches = (_Nodes(trees[first : first + size]) for first in range(0, len(trees), size))
    return np.asarray(sum(batch.shapley_values(columns) for batch in batches) / len(trees)).T


class _Nodes:
    """Some trees' nodes, level by level, with siblings side by side. Each stands for the split above it."""

    def __init__(self, trees: list[Any]) -> None:
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])

        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(tree, name) for tree in trees])

        splits = joined("children_left") >= 0
        children = np.column_stack([joined("children_left"), joined("children_right")])
        children += roots.repeat([tree.node_count for tree in trees])[:, None]
        levels = [roots]
        while len(below := children[levels[-1][splits[levels[-1]]]].ravel()):
            levels.append(below)
        order = np.concatenate(levels)
        self.roots = len(roots)
        self.levels = list(pairwise(np.cumsum([len(level) for level in levels]).tolist()))
        self.is_leaf, self.value = ~splits[order], joined("value").ravel()[order]
        self.parent = np.concatenate([np.arange(self.roots), splits[order].nonzero()[0].repeat(2)])
        self.feature, self.threshold = (joined(name)[order][self.parent] for name in ("feature", "threshold"))
        self.feature[: self.roots] = 0
        cover = joined("weighted_n_node_samples")[order]
        self.cover = cover / cover[self.parent]

    def shapley_values(self, columns: np.ndarray) -> Floats:
        follows, previous, most_features = self._paths(columns)
        t, weights = np.polynomial.legendre.leggauss(most_features // 2 + 1)
        t, weights = (t + 1) / 2, weights / 2

        # A sample has left the path at an earlier split on this feature, leaves it here, or follows it.
        # For each of the three: the factor that this split brings, and what it adds to the derivative.
        cover, earlier = self.cover[:, None], self.cover[previous, None]
        on, off, on_before = t + (1 - t) * cover, (1 - t) * cover, t + (1 - t) * earlier
        factor = np.stack([cover / earlier + 0 * t, off / on_before, on / on_before], axis=1)
        factor *= np.where(self.is_leaf, self.value, 1)[:, None, None]
        slope_before = (1 - earlier) / on_before
        slopes = np.stack([-1 / (1 - t) - slope_before, (1 - cover) / on - slope_before], axis=2)
        state = follows[previous].view(np.int8) + follows

        products = factor.reshape(-1, len(t)).take(state + 3 * np.arange(len(state))[:, None], axis=0)
        for first, last in self.levels:
            siblings = products[first:last].reshape(-1, 2, *products.shape[1:])
            siblings *= products[self.parent[first:last:2], None]
        for first, last in reversed(self.levels):
            products[self.parent[first:last:2]] = products[first:last:2] + products[first + 1 : last : 2]

        integrals = products @ (slopes * weights[:, None])
        shares = np.where(follows, integrals[..., 1], integrals[..., 0] * state)
        return np.asarray(np.eye(len(columns))[:, self.feature] @ shares)

    def _paths(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
        """Folds repeated splits on a feature into `cover`, and finds which samples follow them all.

        Also each node's previous split on its feature, or a root, and the most features on any path.
        """
        is_right = (np.arange(len(self.parent)) - self.roots) % 2 == 1
        follows = (columns[self.feature] > self.threshold[:, None]) == is_right[:, None]
        follows[: self.roots] = True
        previous = np.zeros(len(follows), np.int64)
        latest = np.zeros((len(follows), len(columns)), np.int32)
        for first, last in self.levels:
            nodes, feature = np.arange(first, last), self.feature[first:last]
            latest[first:last] = latest[self.parent[first:last]]
            previous[first:last] = before = latest[nodes, feature]
            latest[nodes, feature] = nodes
            follows[first:last] &= follows[before]
            self.cover[first:last] *= self.cover[before]
        return follows, previous, int(np.count_nonzero(latest, axis=1).max())
