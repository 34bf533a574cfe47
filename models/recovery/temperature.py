"""Candocia's (2019) model: heart rate decays to an asymptote, and both depend on the temperature.

restart = A + (stop - A) * exp(-k * rest),    A = a0 + aT * T,    k = c0 + cT * T
"""

from functools import partial
from typing import Any

import numpy as np

from models.arrays import Floats
from models.onnx_model import FitError, Model, export

PARAMETERS = ("asymptote_bpm", "asymptote_per_degree", "rate_per_s", "rate_per_degree")
# Wide enough to leave a few hundred pauses' answer alone, and to keep a few pauses' answer physical.
PRIOR_MEAN = np.array([85, 0.5, 0.018, 0])
PRIOR_SD = np.array([30, 1.5, 0.015, 0.001])
PRIOR_SIGMA, PRIOR_SIGMA_WEIGHT = 14.0, 2
USUAL_TEMPERATURE_C = 15.0
SLOWEST_RATE = 1e-3


def predict(theta: Floats, hr_stop: Any, rest_s: Any, temperature_c: Any) -> dict[str, Any]:
    asymptote = theta[0] + theta[1] * temperature_c
    rate = np.maximum(theta[2] + theta[3] * temperature_c, SLOWEST_RATE)
    return {"hr": asymptote + (hr_stop - asymptote) * np.exp(-rate * rest_s), "half_life_s": np.log(2) / rate}


def fit(hr_stop: Floats, rest_s: Floats, temperature_c: Floats, hr_restart: Floats) -> Model:
    """The posterior by Laplace's approximation, around a mode found by Gauss-Newton steps."""
    inputs = {"hr_stop": hr_stop, "rest_s": rest_s, "temperature_c": temperature_c}
    theta, steps = PRIOR_MEAN, np.diag(PRIOR_SD * 1e-6)
    for _ in range(100):
        fitted = predict(theta, **inputs)["hr"]
        slopes = np.stack([predict(theta + step, **inputs)["hr"] - fitted for step in steps], axis=1) * 1e6
        errors = hr_restart - fitted
        freedom = max(len(errors) - len(theta), 1) + PRIOR_SIGMA_WEIGHT
        variance = (errors @ errors + PRIOR_SIGMA_WEIGHT * PRIOR_SIGMA**2) / freedom
        covariance = np.linalg.inv(slopes.T @ slopes / variance + np.eye(len(theta)))
        move = covariance @ (slopes.T @ errors / variance - (theta - PRIOR_MEAN) / PRIOR_SD)
        theta = theta + 0.5 * move * PRIOR_SD
        if np.abs(move).max() < 1e-5:
            break
    if not np.isfinite(theta).all():
        raise FitError("the recovery curve did not converge")

    covariance *= np.outer(PRIOR_SD, PRIOR_SD)
    summary = zip(PARAMETERS, theta.tolist(), np.sqrt(covariance.diagonal()).tolist(), strict=True)
    posterior = {name: {"mean": mean, "sd": sd} for name, mean, sd in summary}
    posterior["sigma_bpm"] = {"mean": float(variance**0.5), "sd": float((variance / 2 / freedom) ** 0.5)}
    usual = np.array([0, 0, 1, USUAL_TEMPERATURE_C])
    rate_spread = float(np.sqrt(usual @ covariance @ usual) / max(usual @ theta, SLOWEST_RATE))
    return export(partial(predict, theta), inputs, {"posterior": posterior, "rate_spread": rate_spread})
