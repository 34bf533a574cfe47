"""How a person's heart rate recovers after effort, and how ready they are today."""

from dataclasses import dataclass

import numpy as np

from agent.analysis import recoveries
from agent.analysis.digests import Stop, digests
from agent.analysis.max_hr import max_hr
from agent.analysis.readiness import Readiness, readiness
from agent.analysis.recoveries import Recovered, Trend
from agent.analysis.results import Estimate, Result
from agent.analysis.snapshot import Snapshot
from drivers.readings import Floats
from models.arrays import Z_80, Z_95
from models.onnx_model import Model
from models.recovery import personal, temperature
from models.recovery.maximum import real_effort_bpm
from models.recovery.pauses import Pauses

PERSONAL_PAUSES = 1000  # fitness changes, so the personal curve forgets sooner than the article's
TELLING_FALL_BPM = 3


class Recovery(Result, frozen=True, kw_only=True):
    latest: Recovered | None
    trend: Trend | None
    half_life_s: Estimate | None
    temperature_model: dict[str, dict[str, float]] | None
    readiness: Readiness


@dataclass(frozen=True, slots=True)
class ModelCurve:
    """At the fixed conditions of `personal.USUAL`, with the interval that holds 95 in 100 rests."""

    seconds: Floats
    bpm: Floats
    low: Floats
    high: Floats


def recovery(snapshot: Snapshot) -> Recovery:
    days = digests(snapshot)
    maximum = max_hr(snapshot, days).max_hr.value
    stops, pauses = recoveries.after_real_effort(days, maximum), recoveries.timer_pauses(snapshot)
    model, ready = _personal_model(snapshot, pauses, stops, maximum), readiness(snapshot, days, maximum)
    enough = stops or model or ready.status == "ok"
    needs = f"a stop after real effort (from {real_effort_bpm(maximum):.0f} bpm), with heart rate after it."
    return Recovery(
        status="ok" if enough else "not_enough_data",
        needs=None if enough else needs,
        latest=Recovered.of(stops[-1]) if stops else None,
        trend=recoveries.trend(stops),
        half_life_s=_half_life(model) if model else None,
        temperature_model=_temperature_posterior(snapshot, pauses),
        readiness=ready,
    )


def model_curve(snapshot: Snapshot, longest_s: int = 180) -> ModelCurve | None:
    """For charts."""
    days = digests(snapshot)
    maximum = max_hr(snapshot, days).max_hr.value
    stops, pauses = recoveries.after_real_effort(days, maximum), recoveries.timer_pauses(snapshot)
    if not (model := _personal_model(snapshot, pauses, stops, maximum)):
        return None
    seconds = np.arange(longest_s + 1.0)
    found = personal.at_usual_conditions(model, seconds)
    return ModelCurve(
        seconds, found["hr"], found["hr"] - Z_95 * found["sd"], found["hr"] + Z_95 * found["sd"]
    )


def _personal_model(snapshot: Snapshot, pauses: Pauses, stops: list[Stop], maximum: float) -> Model | None:
    pauses = recoveries.with_recoveries(pauses, stops)[-PERSONAL_PAUSES:]
    fell = pauses.hr_stop - pauses.hr_restart >= TELLING_FALL_BPM
    if not (fell & (pauses.hr_stop >= real_effort_bpm(maximum))).any():
        return None
    return snapshot.model("recovery", (pauses.time[0], pauses.time[-1]), personal.fit, pauses)


def _half_life(model: Model) -> Estimate:
    half_life = personal.at_usual_conditions(model, np.zeros(1))["half_life_s"][0]
    factor = np.exp(Z_80 * model.details["log_rate_sd"])
    return Estimate.of(half_life, half_life / factor, half_life * factor)


def _temperature_posterior(snapshot: Snapshot, pauses: Pauses) -> dict[str, dict[str, float]] | None:
    if not (pauses.hr_stop != pauses.hr_restart).any():
        return None
    model = snapshot.model("temperature", (pauses.time[0], pauses.time[-1]), temperature.fit, pauses)
    return dict(model.details["posterior"])
