"""Array types and small numerical pieces that several models share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Z_80, Z_95 = 1.2816, 1.96  # 80% and 95% of a normal distribution lie within so many standard deviations


def softmax(log_weights: Floats, axis: int) -> Floats:
    weights = np.exp(log_weights - log_weights.max(axis=axis, keepdims=True))
    return np.asarray(weights / weights.sum(axis=axis, keepdims=True))


def running_total(values: Floats) -> Floats:
    """Row n is the sum of the first n rows, so there is one row more."""
    return np.concatenate([np.zeros((1, *values.shape[1:])), values.cumsum(axis=0)])
