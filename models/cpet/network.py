"""Brown et al.'s 1-D convolutional network, small enough to train in numpy."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from models.arrays import Floats, Ints
from models.cpet.steps import Average, Step, one_hot, probabilities

LAYERS = ((7, 2), (5, 2), (5, 1), (3, 1), (3, 1), (3, 1))  # each convolution's width and stride
FILTERS = 16
EPOCHS, BATCH, RATE, NETWORKS = 60, 4, 1e-3, 5


@dataclass(frozen=True)
class Network:
    """Six convolutions, the maximum over time, and two dense layers. A matrix's last row is its bias."""

    weights: list[Floats]

    def __call__(self, tests: Floats) -> Floats:
        return probabilities(self._forward(tests)[1][-1])

    def _forward(self, tests: Floats) -> tuple[list[Floats], list[Floats]]:
        """Each layer's input and output."""
        inputs, outputs, values = [], [], tests.transpose(0, 2, 1)
        for depth, weights in enumerate(self.weights):
            if depth < len(LAYERS):
                values = _patches(values, *LAYERS[depth])
            elif depth == len(LAYERS):
                values = values.max(1)
            inputs.append(values)
            values = values @ weights[:-1] + weights[-1]
            outputs.append(values := values if weights is self.weights[-1] else np.maximum(values, 0))
        return inputs, outputs

    def gradients(self, tests: Floats, targets: Floats) -> list[Floats]:
        """Of the mean cross-entropy."""
        inputs, outputs = self._forward(tests)
        slope, gradients = (probabilities(outputs[-1]) - targets) / len(tests), []
        for depth in reversed(range(len(self.weights))):
            rows = slope.reshape(-1, slope.shape[-1])
            gradients.append(np.vstack([inputs[depth].reshape(len(rows), -1).T @ rows, rows.sum(0)]))
            if depth == 0:
                break
            slope, below = slope @ self.weights[depth][:-1].T, outputs[depth - 1]
            if depth < len(LAYERS):
                slope = _spread(slope, below.shape[1], *LAYERS[depth])
            elif depth == len(LAYERS):
                slope = (np.arange(below.shape[1])[:, None] == below.argmax(1)[:, None]) * slope[:, None]
            slope = slope * (below > 0)
        return gradients[::-1]


def _patches(values: Floats, width: int, stride: int) -> Floats:
    starts = np.arange(0, values.shape[1] - width + 1, stride)
    return values.take(starts[:, None] + np.arange(width), axis=1).reshape(len(values), len(starts), -1)


def _spread(patches: Floats, length: int, width: int, stride: int) -> Floats:
    """The transpose of `_patches`."""
    taps = patches.reshape(*patches.shape[:2], width, -1)
    values = np.zeros((len(patches), length, taps.shape[3]))
    for tap in range(width):
        values[:, tap::stride][:, : taps.shape[1]] += taps[:, :, tap]
    return values


def untrained(channels: int, classes: int, random: Generator) -> Network:
    fans = [width * (FILTERS if depth else channels) for depth, (width, _) in enumerate(LAYERS)]
    shapes = [*((fan, FILTERS) for fan in [*fans, FILTERS]), (FILTERS, classes)]
    return Network(
        [np.vstack([random.normal(0, (2 / fan) ** 0.5, (fan, out)), np.zeros(out)]) for fan, out in shapes]
    )


def fit_networks(tests: Floats, labels: Ints, random: Generator) -> Step:
    """On a few dozen tests one network depends much on where it started, so several are averaged."""
    return Average([_trained(tests, labels, random) for _ in range(NETWORKS)])


def _trained(tests: Floats, labels: Ints, random: Generator) -> Network:
    """By Adam."""
    targets = one_hot(labels)
    network = untrained(tests.shape[1], targets.shape[1], random)
    ends = np.cumsum([weights.size for weights in network.weights])
    mean, square, steps = np.zeros(ends[-1]), np.zeros(ends[-1]), 0
    for _ in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(tests)), max(len(tests) // BATCH, 1)):
            gradient = np.concatenate(network.gradients(tests[batch], targets[batch]), axis=None)
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            steps += 1
            move = RATE * (1 - 0.999**steps) ** 0.5 / (1 - 0.9**steps) * mean / (np.sqrt(square) + 1e-8)
            for weights, end in zip(network.weights, ends, strict=True):
                weights -= move[end - weights.size : end].reshape(weights.shape)
    return network
