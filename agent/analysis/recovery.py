"""How a person's heart rate recovers after effort."""

from datetime import datetime

import msgspec
import numpy as np

from agent.analysis.results import Estimate, Result
from agent.analysis.snapshot import Snapshot
from agent.store import workouts
from models.recovery import temperature

FEWEST_PAUSES, WINDOW_PAUSES = 5, 2000
Z_80 = 1.2816


class Latest(msgspec.Struct, frozen=True):
    time: datetime
    hr_stop: float
    hrr_60: float | None
    hrr_120: float | None


class Recovery(Result, frozen=True, kw_only=True):
    latest: Latest | None = None
    half_life_s: Estimate | None = None
    temperature_model: dict[str, dict[str, float]] | None = None
    readiness: None = None


def recovery(snapshot: Snapshot) -> Recovery:
    rows = [
        (pause.time, pause.hr_stop, pause.rest_s, workout.temperature_c, pause.hr_restart)
        for workout in workouts.read(snapshot.store, snapshot.person.id, end=snapshot.at)
        for pause in workout.pauses
        if pause.hr_stop and pause.hr_restart and pause.time + pause.rest_s < snapshot.at
    ][-WINDOW_PAUSES:]
    if len(rows) < FEWEST_PAUSES:
        needs = f"{FEWEST_PAUSES} timer pauses with heart rate at both ends; there are {len(rows)}."
        return Recovery(status="not_enough_data", needs=needs)

    table = np.array(rows, dtype=np.float64)
    measured = np.isfinite(table[:, 3])
    time, hr_stop, rest_s, celsius, hr_restart = (
        table[measured] if measured.sum() >= FEWEST_PAUSES else table
    ).T
    celsius = np.nan_to_num(celsius, nan=temperature.USUAL_TEMPERATURE_C)
    model = snapshot.model(
        "temperature", (time[0], time[-1]), temperature.fit, hr_stop, rest_s, celsius, hr_restart
    )
    usual = model.run(hr_stop=[160], rest_s=[60], temperature_c=[temperature.USUAL_TEMPERATURE_C])
    half_life, factor = usual["half_life_s"][0], np.exp(Z_80 * model.details["rate_spread"])
    return Recovery(
        half_life_s=Estimate.of(half_life, half_life / factor, half_life * factor),
        temperature_model=model.details["posterior"],
    )
