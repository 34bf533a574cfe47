"""Array types and small numerical pieces that several models share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def softmax(log_weights: Floats, axis: int) -> Floats:
    weights = np.exp(log_weights - log_weights.max(axis=axis, keepdims=True))
    return np.asarray(weights / weights.sum(axis=axis, keepdims=True))
