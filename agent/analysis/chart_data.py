"""The numbers behind the charts that are too slow to work out while someone waits for the page."""

import msgspec
import numpy as np

from agent.analysis import advice, readiness, recoveries, recovery
from agent.analysis.exercise_test import latest_test
from agent.analysis.snapshot import Snapshot
from agent.store import results
from models.arrays import Floats
from models.cpet.breaths import WINDOW_S, smoothed

Values = list[float | None]
EVERY_S = 3
RESUMED_BPM = 10  # above the lowest rate of a rest, the effort has begun again


class Line(msgspec.Struct, frozen=True):
    x: Values
    y: Values

    @classmethod
    def of(cls, x: Floats, y: Floats) -> Line:
        return cls(x[::EVERY_S].round(2).tolist(), y[::EVERY_S].round(2).tolist())


class ChartData(msgspec.Struct, frozen=True):
    """`habits` holds the sittings behind each piece of advice, and `fitted` a mean, a low and a high line."""

    habits: dict[str, Line] = {}
    recoveries: list[Line] = []
    fitted: list[Line] = []
    days: list[readiness.Day] = []
    gases: dict[str, Line] = {}


def chart_data(snapshot: Snapshot) -> ChartData:
    """It goes with the stored advice, so that must be up to date."""
    stored = results.of(snapshot.store, snapshot.person).get("advice")
    given = msgspec.json.decode(stored.payload, type=advice.Advice).personal if stored else []
    curve = recovery.model_curve(snapshot)
    return ChartData(
        habits={each.factor: _habit(snapshot, each) for each in given},
        recoveries=[resting_part(each) for each in recoveries.recent_curves(snapshot)],
        fitted=[Line.of(curve.seconds, each) for each in (curve.bpm, curve.low, curve.high)] if curve else [],
        days=readiness.daily(snapshot),
        gases=gases(snapshot),
    )


def resting_part(curve: recoveries.Curve) -> Line:
    resting = np.where(curve.seconds >= 30, curve.bpm, np.nan)
    resumed = (resting - np.fmin.accumulate(resting) > RESUMED_BPM).nonzero()[0]
    end = np.nanargmin(resting[: resumed[0]]) + 1 if len(resumed) else None
    return Line.of(curve.seconds[:end], curve.bpm[:end])


def gases(snapshot: Snapshot) -> dict[str, Line]:
    """The latest exercise test's, in litres a minute against minutes."""
    if not (latest := latest_test(snapshot)):
        return {}
    means = smoothed(latest.test.breaths)
    minutes = (means["time_s"] - WINDOW_S / 2) / 60
    return {gas: Line.of(minutes, np.divide(means[f"{gas}_ml_min"], 1000)) for gas in ("vo2", "vco2")}


def _habit(snapshot: Snapshot, given: advice.Personal) -> Line:
    points = advice.points(snapshot, given.factor, given.window_hours)
    return Line([round(each.habit, 2) for each in points], [each.systolic for each in points])
