"""Brown et al.'s features: a test projected onto one curve, and that curve's median and spread in each phase.

Tests come as (test, channel, time), with VO2 first and three phases of equal length.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from models.arrays import Floats
from models.cpet.steps import Chain, Encoding

PARTS, BOTTLENECK = 3, 3
SHARED_ROWS = 2000


def first_component(tests: Floats) -> Floats:
    """Of each test by itself, turned so that VO2 loads positively."""
    centred = tests - tests.mean(2, keepdims=True)
    axis = np.linalg.eigh(centred @ centred.transpose(0, 2, 1))[1][..., -1]
    return np.asarray(np.einsum("nc,nct->nt", axis * np.where(axis[:, :1] < 0, -1, 1), tests))


def phase_statistics(curves: Floats) -> Floats:
    lower, median, upper = np.quantile(curves.reshape(len(curves), PARTS, -1), [0.25, 0.5, 0.75], axis=2)
    return np.stack([median, upper - lower], axis=2).reshape(len(curves), -1)


@dataclass(frozen=True)
class Autoencoder:
    """Gives VO2 as rebuilt from the bottleneck, which is what the authors' own code uses."""

    encoder: Floats
    encoder_bias: Floats
    decoder: Floats
    decoder_bias: float

    def __call__(self, tests: Floats) -> Floats:
        code = np.maximum(tests.transpose(0, 2, 1) @ self.encoder + self.encoder_bias, 0)
        return np.asarray(code @ self.decoder + self.decoder_bias)


def fit_autoencoder(breaths: Floats, seed: int) -> Autoencoder:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network = MLPRegressor(hidden_layer_sizes=(BOTTLENECK,), solver="lbfgs", random_state=seed)
        network.fit(breaths, breaths)
    (encoder, decoder), (encoder_bias, decoder_bias) = network.coefs_, network.intercepts_
    return Autoencoder(encoder, encoder_bias, decoder[:, 0], decoder_bias[0])


def own_autoencoders(tests: Floats) -> Floats:
    """One fitted to each test, as published. That cannot be frozen in a graph."""
    return np.vstack([fit_autoencoder(test.T, 0)(test[None]) for test in tests])


def shared_autoencoder(tests: Floats, random: Generator) -> Encoding:
    breaths = random.permutation(np.hstack(list(tests)).T)[:SHARED_ROWS]
    step = Chain([fit_autoencoder(breaths, int(random.integers(2**31))), phase_statistics])
    return step, step(tests)
