"""Whether a habit goes with lower pressure, by a rule that survives being looked at after every sitting.

The rule is a Bayes factor for "one habit, in its healthy direction" against "none". Pressure and habits are
first whitened by the process, so that a drift or a weekend which both share is not taken for a link.
"""

import math
from typing import Any

import numpy as np

from models.arrays import Floats
from models.onnx_model import Model, export
from models.pressure import process
from models.pressure.sittings import Sittings

# Factor: the direction that is healthy, and its prior weight.
FACTORS = {
    "steps": (1, 3),
    "sleep_duration": (1, 3),
    "bedtime": (-1, 3),
    "wake_time": (-1, 1),
    "speed": (1, 1),
    "floors": (1, 1),
    "very_active": (1, 1),
}
WINDOW_WEIGHTS = {24: 2, 48: 1, 72: 1}
EFFECT_SD, WEEKEND_SD = 0.5, 1.0  # in units of a reading's noise
GIVE_ABOVE, KEEP_ABOVE = 10.0, 1.0
FEWEST_SITTINGS = 20
Z_80 = 1.2816
SYSTOLIC, POOLED, FIRST_HABIT = 0, 1, 2


def usable(habits: dict[tuple[str, int], Floats]) -> dict[tuple[str, int], Floats]:
    return {
        key: values
        for key, values in habits.items()
        if key[0] in FACTORS and np.isfinite(values).sum() >= FEWEST_SITTINGS and np.nanstd(values) > 1e-6
    }


def fit(sittings: Sittings, habits: dict[tuple[str, int], Floats]) -> Model:
    """A graph from a change in each habit to the change of systolic pressure that goes with it."""
    keys, values = list(habits), np.stack(list(habits.values()), axis=1)
    scale = np.nanstd(values, axis=0) * [FACTORS[factor][0] for factor, _ in keys]
    healthier = np.nan_to_num((values - np.nanmean(values, axis=0)) / scale)
    pressures = sittings.pressures - sittings.pressures.mean(axis=0)
    pooled = pressures @ (1 / process.NOISE_MMHG) / math.sqrt(2 * 1.7)  # they correlate at 0.7
    filtered = process.run_filter(sittings, np.column_stack([pressures[:, 0], pooled, healthier]), WEEKEND_SD)

    kernel_weight, noise = filtered.belief(POOLED, 1.0)
    habit = filtered.surprise[..., FIRST_HABIT:]
    precision = (habit**2).cumsum(axis=0) + EFFECT_SD**-2
    z = -(habit * filtered.surprise[..., POOLED, None]).cumsum(axis=0) / np.sqrt(precision * noise[..., None])
    one_sided = np.vectorize(math.erfc)(-z / math.sqrt(2)) * np.exp(np.minimum(z**2 / 2, 200))
    prior = np.array([FACTORS[factor][1] * WINDOW_WEIGHTS[hours] for factor, hours in keys])
    shares = (
        np.einsum("tk,tkh->th", kernel_weight, one_sided / np.sqrt(precision) / EFFECT_SD)
        * prior
        / prior.sum()
    )

    bayes_factor = shares.sum(axis=1)
    last_doubt = np.append(0, (bayes_factor < KEEP_ABOVE).nonzero()[0])[-1]
    given = bayes_factor[max(last_doubt, FEWEST_SITTINGS - 1) :].max() > GIVE_ABOVE
    by_factor = {
        name: sum(share for key, share in zip(keys, shares[-1], strict=True) if key[0] == name)
        for name in FACTORS
    }
    best_factor = max(by_factor, key=by_factor.__getitem__)
    best = max((index for index, key in enumerate(keys) if key[0] == best_factor), key=shares[-1].__getitem__)

    weight, variance = (each[-1] for each in filtered.belief(SYSTOLIC, process.NOISE_MMHG[0]))
    slope = weight @ ((habit * filtered.surprise[..., SYSTOLIC, None]).sum(axis=0) / precision[-1]) / scale
    margin = Z_80 * np.sqrt(weight * variance @ (1 / precision[-1])) / np.abs(scale)

    def formula(change: Any) -> dict[str, Any]:
        value, spread = change @ slope, np.abs(change) @ margin
        return {"value": value, "low": value - spread, "high": value + spread}

    details = {"habits": keys, "bayes_factor": bayes_factor[-1].item(), "advised": [best] if given else []}
    return export(formula, {"change": np.diag(scale)}, details)
