"""Features of a series from many small dilated kernels: MiniRocket (Dempster 2021) and Hydra (Dempster 2023).

Both count comparisons, which one rounding error would flip. So series and kernels are whole numbers,
small enough that float32 adds them exactly, and ONNX Runtime counts just what numpy counts.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from models.arrays import Floats
from models.cpet.steps import Chain, Encoding, Scaling

Singles = NDArray[np.float32]

TAPS = 9
KERNELS = np.array(
    [[2 if tap in high else -1 for tap in range(TAPS)] for high in combinations(range(TAPS), 3)], np.float32
)
BIASES_PER_KERNEL, MOST_DILATIONS = 119, 32
GOLDEN_RATIO = (1 + 5**0.5) / 2
GROUPS, RIVALS, WEIGHT_SUM = 16, 8, 56  # rounded weights then sum to at most 64 in size
TRAINING_RANGE, LIMIT = 2**15, 2**17
CACHED_SAMPLES = 8192


def windows(signal: Singles, dilation: int) -> Singles:
    """From (time, series) to (tap, time, series), with zeros beyond the ends."""
    padded = np.zeros((len(signal) + (TAPS - 1) * dilation, signal.shape[1]), np.float32)
    padded[TAPS // 2 * dilation :][: len(signal)] = signal
    return np.stack([padded[tap * dilation :][: len(signal)] for tap in range(TAPS)])


@dataclass(frozen=True)
class Shares:
    """MiniRocket: how much of each kernel's output, but for `margin` at each end, is above each bias."""

    signal: int
    dilation: int
    margin: int
    kernels: Singles
    biases: Singles  # (bias, kernel)

    def __call__(self, signal: Singles) -> Floats:
        taps = windows(signal, self.dilation)[:, self.margin : len(signal) - self.margin]
        outputs = taps.transpose(1, 2, 0).reshape(-1, TAPS) @ self.kernels.T
        outputs = outputs.reshape(taps.shape[1], -1)
        biases = np.tile(self.biases, signal.shape[1])[:, None]
        counts = np.zeros((len(biases), outputs.shape[1]), np.uint16)
        for first in range(0, len(outputs), 255):  # sums that stay within a byte are the fastest
            counts += (outputs[first : first + 255] > biases).view(np.uint8).sum(1, np.uint8)
        by_series = counts.reshape(len(biases), signal.shape[1], -1).transpose(1, 0, 2)
        return by_series.reshape(signal.shape[1], -1) / len(outputs)


@dataclass(frozen=True)
class Contests:
    """Hydra: what each kernel gave where it was its group's highest, and how often it was the lowest."""

    signal: int
    dilation: int
    kernels: Singles  # (rival and group, tap)
    unit: float

    def __call__(self, signal: Singles) -> Floats:
        taps = windows(signal, self.dilation).transpose(0, 2, 1).reshape(TAPS, -1)
        outputs = (self.kernels @ taps).reshape(RIVALS, GROUPS, signal.shape[1], -1)
        highest = outputs.max(0)
        # Only this sum can pass what float32 holds exactly, and no comparison depends on it.
        won = np.einsum("rgnt,gnt->rgn", outputs == highest, np.maximum(highest, 0)) / self.unit
        lost = (outputs == outputs.min(0)).view(np.uint8).sum(-1, np.uint16)
        return np.asarray(
            np.sqrt(np.concatenate([won, lost]).reshape(-1, signal.shape[1]).T, dtype=np.float64)
        )


@dataclass(frozen=True)
class Rocket:
    """From (series, channel, time) to (series, feature)."""

    centre: Floats
    scale: Floats
    parts: list[Shares | Contests]

    def signals(self, series: Floats) -> list[Singles]:
        """Each channel in whole numbers as (time, series), then the steps of each."""
        whole = np.clip(np.rint((series - self.centre) * self.scale), -LIMIT, LIMIT)
        channels = whole.astype(np.float32).transpose(1, 2, 0)
        return [*channels, *np.diff(channels, axis=1)]

    def __call__(self, series: Floats) -> Floats:
        at_once = max(CACHED_SAMPLES // series.shape[2], 1)
        blocks = (self.signals(series[first : first + at_once]) for first in range(0, len(series), at_once))
        return np.vstack([np.hstack([part(block[part.signal]) for part in self.parts]) for block in blocks])


def fit_rocket(series: Floats, random: Generator, *, hydra: bool = True) -> Encoding:
    """Features in standard units, scaled so that MiniRocket's and Hydra's weigh the same."""
    _, channels, length = series.shape
    centre = series.mean((0, 2))[:, None]
    reach = np.abs(series - centre).max((0, 2))[:, None]
    rocket = Rocket(centre, TRAINING_RANGE / np.where(reach > 0, reach, 1), [])
    signals = rocket.signals(series)
    for index, signal in enumerate(signals[:channels]):
        rocket.parts.extend(_draw_shares(index, signal, max(BIASES_PER_KERNEL // channels, 8), random))
    shares = sum(part.biases.size for part in rocket.parts if isinstance(part, Shares))
    for index in range(2 * channels if hydra else 0):
        unit = WEIGHT_SUM * max(float(signals[index % channels].std()), 1)
        rocket.parts.extend(_draw_contests(index, length - index // channels, unit, random))

    features = rocket(series)
    spread = features.std(0)
    spread[shares:] += (features[:, shares:] == 0).mean(0) ** 4  # or kernels that rarely win would shout
    factor = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-9)
    variance = features.var(0) * factor**2
    for block in (slice(shares), slice(shares, None)):
        factor[block] *= np.sqrt(shares / max(variance[block].sum(), 1))
    scaling = Scaling(features.mean(0), factor)
    return Chain([rocket, scaling]), scaling(features)


def _draw_shares(index: int, signal: Singles, budget: int, random: Generator) -> list[Shares]:
    length, examples = signal.shape
    widest = max((length - 1) / (TAPS - 1), 1)
    spaced = np.geomspace(1, widest, min(budget, MOST_DILATIONS)).astype(int)
    dilations, counts = np.unique(spaced[np.arange(budget) % len(spaced)], return_counts=True)
    drawn, used = [], 0
    for order, (dilation, count) in enumerate(zip(dilations.tolist(), counts.tolist(), strict=True)):
        taps = windows(signal[:, random.integers(examples, size=len(KERNELS))], dilation)
        outputs = np.sort(np.einsum("kj,jtk->tk", KERNELS, taps), axis=0)
        quantiles = (used + 1 + np.arange(len(KERNELS) * count)).reshape(-1, count).T * GOLDEN_RATIO % 1
        used += quantiles.size
        below = (quantiles * (length - 1)).astype(int)
        biases = (np.take_along_axis(outputs, below, 0) + np.take_along_axis(outputs, below + 1, 0)) / 2
        for half, margin in ((order % 2, 0), (1 - order % 2, TAPS // 2 * dilation)):
            drawn.append(Shares(index, dilation, margin, KERNELS[half::2], biases[:, half::2]))
    return drawn


def _draw_contests(index: int, length: int, unit: float, random: Generator) -> list[Contests]:
    drawn = []
    for power in range(int(np.log2(max((length - 1) / (TAPS - 1), 1))) + 1):
        weights = random.normal(size=(RIVALS * GROUPS, TAPS))
        weights -= weights.mean(1, keepdims=True)
        weights = np.rint(weights * WEIGHT_SUM / np.abs(weights).sum(1, keepdims=True))
        weights[:, TAPS // 2] -= weights.sum(1)
        drawn.append(Contests(index, 2**power, weights.astype(np.float32), unit))
    return drawn
