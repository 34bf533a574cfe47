"""Bayesian nonlinear regression without a sampler: the posterior's mode, and its curvature there."""

from collections.abc import Callable

import numpy as np

from models.arrays import Floats
from models.onnx_model import FitError

Residuals = Callable[[Floats], Floats]


def posterior(residuals: Residuals, prior: Floats, start: Floats | None = None) -> tuple[Floats, Floats]:
    """Mode and covariance. `residuals` are in standard deviations; `prior` has a row of mean and SD each."""
    mean, sd = prior.T
    position = np.zeros(len(mean)) if start is None else (start - mean) / sd
    identity = np.eye(len(mean))

    def misfit(at: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.append(residuals(mean + sd * at), at)

    errors = misfit(position)
    for _ in range(50):
        slopes = np.stack([misfit(position + 1e-6 * axis) - errors for axis in identity], axis=1) * 1e6
        curvature = slopes.T @ slopes
        if not np.isfinite(curvature).all():
            raise FitError("the recovery curve did not converge")
        move = -np.linalg.solve(curvature, slopes.T @ errors)
        for _ in range(20):
            tried = misfit(position + move)
            if (gain := errors @ errors - tried @ tried) >= 0:
                position, errors = position + move, tried
                break
            move /= 2
        if not gain > 1e-4:
            break
    return mean + sd * position, np.linalg.inv(curvature) * np.outer(sd, sd)
