"""Where a person's pressure is heading."""

from datetime import datetime

import msgspec
import numpy as np

from agent.analysis import history
from agent.analysis.results import Estimate, Result
from agent.analysis.snapshot import Snapshot
from agent.times import DAY, HOUR
from drivers.zones import offsets_at
from models.pressure import forecaster

HORIZONS_H = (0, 12, 24, 48)
FEWEST_SITTINGS, STALE_DAYS = 7, 60
WINDOW_DAYS, WINDOW_SITTINGS = 730, 600


class Prediction(msgspec.Struct, frozen=True):
    horizon_hours: int
    time: datetime
    systolic: Estimate
    diastolic: Estimate


class Forecast(Result, frozen=True, kw_only=True):
    model: str = "default"
    forecasts: list[Prediction] = []


def forecast(snapshot: Snapshot) -> Forecast:
    sittings = history.sittings(snapshot, WINDOW_DAYS)[-WINDOW_SITTINGS:]
    if len(sittings) < FEWEST_SITTINGS:
        needs = f"{FEWEST_SITTINGS} sittings from the last two years; there are {len(sittings)}."
        return Forecast(status="not_enough_data", needs=needs)
    if snapshot.at - sittings.time[-1] > STALE_DAYS * DAY:
        needs = f"A new reading: the last one is more than {STALE_DAYS} days old."
        return Forecast(status="not_enough_data", needs=needs)

    model = snapshot.model("forecast", (sittings.time[0], sittings.time[-1]), forecaster.fit, sittings)
    times = snapshot.at + HOUR * np.array(HORIZONS_H)
    offsets = offsets_at(times, snapshot.person.zone).astype(np.float64)
    out = model.run(**forecaster.inputs(model.details["last_sitting"], times, offsets))

    def estimate(name: str, row: int) -> Estimate:
        return Estimate.of(out[name][row], out[f"{name}_low"][row], out[f"{name}_high"][row])

    return Forecast(
        forecasts=[
            Prediction(
                hours, snapshot.local(times[row]), estimate("systolic", row), estimate("diastolic", row)
            )
            for row, hours in enumerate(HORIZONS_H)
        ]
    )
