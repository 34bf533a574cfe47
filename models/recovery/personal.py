"""The default recovery curve. It knows how warmed up a person is, and how their workout has gone so far.

    restart = stop + (A + shift - stop) * g,    g = 1 - exp(-k * rest)
    A = a + aT * (T - 15) + aR * ln((60 + active) / 1260) + aH * (stop - 160)
    k = exp(c + cW * cold + cT * (T - 15)),    cold = exp(-active / 300)
    sd = exp(s + sW * cold * exp(-rest / 120)) * sqrt((rest + 0.5) / (rest + exp(sR)))

`shift` is what the earlier pauses of the same workout say about that day's A.
"""

from functools import partial
from typing import Any

import numpy as np

from models.arrays import Floats
from models.onnx_model import Model, export
from models.recovery import laplace
from models.recovery.pauses import USUAL_TEMPERATURE_C, Pauses

# Mean and SD of a, aT, aR, aH, c, cW, cT; then of s, sW, sR.
CURVE_PRIOR = np.array([(95, 20), (0.5, 0.5), (5, 8), (0.3, 0.3), (-4.1, 0.6), (0.5, 0.7), (0, 0.01)])
SPREAD_PRIOR = np.array([(2.4, 0.5), (0.5, 0.7), (3.5, 0.8)])
FADE, SHRINK = 0.5, 1.0  # of the earlier pauses: the weight left after each, and the prior's weight
SAME_DAY_INFLATION = 1.5  # the pauses of one workout err together, so they say less than their number
USUAL = {"hr_stop": 160.0, "active_s": 1200.0, "temperature_c": USUAL_TEMPERATURE_C, "shift_bpm": 0.0}


def curve(
    theta: Floats, hr_stop: Any, rest_s: Any, active_s: Any, temperature_c: Any, shift_bpm: Any
) -> dict[str, Any]:
    warmth = temperature_c - USUAL_TEMPERATURE_C
    asymptote = theta[0] + theta[1] * warmth + theta[2] * np.log((60 + active_s) / 1260)
    asymptote = asymptote + theta[3] * (hr_stop - 160) + shift_bpm
    rate = np.exp(theta[4] + theta[5] * _cold(active_s) + theta[6] * warmth)
    done = 1 - np.exp(-rate * rest_s)
    return {"hr": hr_stop + (asymptote - hr_stop) * done, "done": done, "half_life_s": np.log(2) / rate}


def spread(phi: Floats, rest_s: Any, active_s: Any) -> Any:
    level = np.exp(phi[0] + phi[1] * _cold(active_s) * np.exp(-rest_s / 120))
    return level * np.sqrt((rest_s + 0.5) / (rest_s + np.exp(phi[2])))


def fit(pauses: Pauses) -> Model:
    inputs = _inputs(pauses, pauses.typical_temperature_c)

    def residuals(sd: Floats, theta: Floats) -> Floats:
        return np.asarray((pauses.hr_restart - curve(theta, **inputs)["hr"]) / sd / SAME_DAY_INFLATION)

    theta, phi = CURVE_PRIOR[:, 0], SPREAD_PRIOR[:, 0]
    for _ in range(2):
        sd = spread(phi, pauses.rest_s, pauses.active_s)
        theta, covariance = laplace.posterior(partial(residuals, sd), CURVE_PRIOR, theta)
        plain = curve(theta, **inputs)
        errors = pauses.hr_restart - plain["hr"] - plain["done"] * _shifts(pauses, plain)
        phi = _fit_spread(pauses, errors, phi)
    unsure = np.sqrt(1 + len(theta) / len(pauses))  # of the curve itself
    rate_sd = float(np.sqrt(covariance[4, 4]))

    def formula(
        hr_stop: Any, rest_s: Any, active_s: Any, temperature_c: Any, shift_bpm: Any
    ) -> dict[str, Any]:
        found = curve(theta, hr_stop, rest_s, active_s, temperature_c, shift_bpm)
        return found | {"sd": unsure * spread(phi, rest_s, active_s)}

    return export(formula, inputs, {"log_rate_sd": rate_sd, "temperature_c": pauses.typical_temperature_c})


def predict(model: Model, pauses: Pauses) -> dict[str, Floats]:
    """Each restart from what was known at its stop."""
    inputs = _inputs(pauses, model.details["temperature_c"])
    return model.run(**inputs | {"shift_bpm": _shifts(pauses, model.run(**inputs))})


def at_usual_conditions(model: Model, rest_s: Floats) -> dict[str, Floats]:
    return model.run(rest_s=rest_s, **{name: np.full(len(rest_s), value) for name, value in USUAL.items()})


def _cold(active_s: Any) -> Any:
    return np.exp(-active_s / 300)


def _inputs(pauses: Pauses, typical_c: float) -> dict[str, Floats]:
    return {
        "hr_stop": pauses.hr_stop,
        "rest_s": pauses.rest_s,
        "active_s": pauses.active_s.clip(0),
        "temperature_c": np.nan_to_num(pauses.temperature_c, nan=typical_c),
        "shift_bpm": np.zeros(len(pauses)),
    }


def _shifts(pauses: Pauses, plain: dict[str, Floats]) -> Floats:
    errors = pauses.hr_restart - plain["hr"]
    shifts, current, total, weight = [], None, 0.0, 0.0
    for workout, error, done in zip(
        pauses.workout.tolist(), errors.tolist(), plain["done"].tolist(), strict=True
    ):
        if workout != current:
            current, total, weight = workout, 0.0, 0.0
        shifts.append(total / (weight + SHRINK))
        total, weight = FADE * total + done * error, FADE * weight + done**2
    return np.array(shifts)


def _fit_spread(pauses: Pauses, errors: Floats, phi: Floats) -> Floats:
    """Normal errors' log variance is a gamma regression, here by its deviance residuals."""
    squares = errors**2 + 1 / 6  # both ends are rounded to whole beats

    def residuals(phi: Floats) -> Floats:
        ratio = squares / spread(phi, pauses.rest_s, pauses.active_s.clip(0)) ** 2
        return np.asarray(np.sign(ratio - 1) * np.sqrt((ratio - 1 - np.log(ratio)).clip(0)))

    return laplace.posterior(residuals, SPREAD_PRIOR, phi)[0]
