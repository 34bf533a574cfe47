"""The default forecaster: the process's belief after the last sitting, carried forward to any time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from models.arrays import Floats
from models.onnx_model import Model, export
from models.pressure import process
from models.pressure.sittings import DAY, Sittings, calendar

PRESSURES = ("systolic", "diastolic")
WEEKEND_SD = 0.2
Z_80 = 1.2816


@dataclass(frozen=True, slots=True)
class Belief:
    """One pressure's state in mmHg, averaged over the kernels."""

    centre: float
    mean: Floats
    covariance: Floats
    prior_variance: Floats
    noise: float

    def forecast(self, days_since: Any, hour: Any, weekend: Any) -> tuple[Any, Any]:
        fade = np.exp(days_since[..., None] * -process.FADING_PER_DAY)
        shown = process.loadings(hour, weekend) * fade
        variance = ((shown @ self.covariance) * shown).sum(axis=-1) + (1 - fade * fade) @ self.prior_variance
        return self.centre + shown @ self.mean, Z_80 * np.sqrt(variance + self.noise)


def inputs(last_sitting: float, time: Floats, utc_offset: Floats) -> dict[str, Floats]:
    return {"days_since": (time - last_sitting) / DAY, **calendar(time, utc_offset)}


def fit(sittings: Sittings) -> Model:
    centre = sittings.pressures[:5].mean(axis=0)
    filtered = process.run_filter(sittings, sittings.pressures - centre, WEEKEND_SD)
    usual_noise = process.sitting_noise(sittings.readings[-30:]).mean()
    beliefs = {}
    for column, name in enumerate(PRESSURES):
        weight, scale = (each[-1] for each in filtered.belief(column, process.NOISE_MMHG[column]))
        means = filtered.mean[..., column]
        apart = means - weight @ means
        covariance = np.tensordot(weight * scale, filtered.covariance, 1) + apart.T * weight @ apart
        prior_variance = (weight * scale) @ filtered.prior_variance
        beliefs[name] = Belief(
            centre[column], weight @ means, covariance, prior_variance, weight @ scale * usual_noise
        )

    def formula(**when: Any) -> dict[str, Any]:
        outputs: dict[str, Any] = {}
        for name, belief in beliefs.items():
            value, margin = belief.forecast(**when)
            outputs |= {name: value, f"{name}_low": value - margin, f"{name}_high": value + margin}
        return outputs

    last = sittings.time[-1].item()
    ahead = last + np.linspace(0, 7 * DAY, 30)
    return export(formula, inputs(last, ahead, np.zeros(len(ahead))), {"last_sitting": last})
