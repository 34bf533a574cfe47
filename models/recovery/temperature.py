"""Candocia's (2019) model: heart rate decays to an asymptote, and both depend on the temperature.

restart = A + (stop - A) * exp(-k * rest),    A = a0 + aT * T,    k = c0 + cT * T
"""

from functools import partial
from typing import Any

import numpy as np

from models.arrays import Floats
from models.onnx_model import Model, export
from models.recovery import laplace
from models.recovery.pauses import Pauses

PARAMETERS = ("asymptote_bpm", "asymptote_per_degree", "rate_per_s", "rate_per_degree")
# Wide enough to leave a few hundred pauses' answer alone, and to keep a few pauses' answer physical.
PRIOR = np.array([(85, 30), (0.5, 1.5), (0.018, 0.015), (0, 0.001)])
PRIOR_SIGMA, PRIOR_SIGMA_WEIGHT = 14.0, 2
SLOWEST_RATE = 1e-3
ENOUGH_MEASURED = 100


def curve(theta: Floats, hr_stop: Any, rest_s: Any, temperature_c: Any) -> Any:
    asymptote = theta[0] + theta[1] * temperature_c
    rate = np.maximum(theta[2] + theta[3] * temperature_c, SLOWEST_RATE)
    return asymptote + (hr_stop - asymptote) * np.exp(-rate * rest_s)


def fit(pauses: Pauses) -> Model:
    """Pauses without a temperature are left out, as in the article, once there are enough with one."""
    measured = np.isfinite(pauses.temperature_c)
    if measured.sum() >= min(ENOUGH_MEASURED, len(pauses) / 2):
        pauses = pauses[measured]
    inputs = _inputs(pauses, pauses.typical_temperature_c)

    def residuals(sigma: float, theta: Floats) -> Floats:
        return np.asarray((pauses.hr_restart - curve(theta, **inputs)) / sigma)

    theta, sigma = PRIOR[:, 0], PRIOR_SIGMA
    freedom = max(len(pauses) - len(theta), 1) + PRIOR_SIGMA_WEIGHT
    for _ in range(3):
        theta, covariance = laplace.posterior(partial(residuals, sigma), PRIOR, theta)
        errors = residuals(1, theta)
        sigma = float(np.sqrt((errors @ errors + PRIOR_SIGMA_WEIGHT * PRIOR_SIGMA**2) / freedom))

    summary = zip(PARAMETERS, theta.tolist(), np.sqrt(covariance.diagonal()).tolist(), strict=True)
    posterior = {name: {"mean": mean, "sd": sd} for name, mean, sd in summary}
    posterior["sigma_bpm"] = {"mean": sigma, "sd": sigma / (2 * freedom) ** 0.5}

    def formula(hr_stop: Any, rest_s: Any, temperature_c: Any) -> dict[str, Any]:
        return {"hr": curve(theta, hr_stop, rest_s, temperature_c), "sd": 0 * rest_s + sigma}

    return export(formula, inputs, {"posterior": posterior, "temperature_c": pauses.typical_temperature_c})


def predict(model: Model, pauses: Pauses) -> dict[str, Floats]:
    return model.run(**_inputs(pauses, model.details["temperature_c"]))


def _inputs(pauses: Pauses, typical_c: float) -> dict[str, Floats]:
    celsius = np.nan_to_num(pauses.temperature_c, nan=typical_c)
    return {"hr_stop": pauses.hr_stop, "rest_s": pauses.rest_s, "temperature_c": celsius}
