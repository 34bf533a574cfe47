"""What RFSV's forest leans on: the paper's own way to advice, which also finds factors in pure noise."""

from typing import Literal

import msgspec
import numpy as np

from agent.analysis import forecast, history, safety
from agent.analysis.results import Result
from agent.analysis.snapshot import Snapshot
from models.arrays import Floats
from models.pressure import features, habits, rfsv
from models.pressure.sittings import PRESSURES

CAUTION = (
    "Exploratory: this method ranks factors for everyone, also where there is only noise. "
    "`cardiod advice` names a habit only when the evidence holds."
)
ACTIONABLE = {*habits.FACTORS, "sedentary", "lightly_active"}


class Ranked(msgspec.Struct, frozen=True):
    """`direction` is where pressure goes when the feature is greater."""

    feature: str
    factor: str
    mean_shapley_mmhg: float
    direction: Literal["higher", "lower"] | None


class Explanation(Result, frozen=True, kw_only=True):
    exploratory: bool = True
    caution: str = CAUTION
    withheld: str | None = None
    systolic: list[Ranked] = []
    diastolic: list[Ranked] = []
    top_factors: list[Ranked] = []


def explain(snapshot: Snapshot) -> Explanation:
    sittings = history.sittings(snapshot)
    if needs := forecast.missing(sittings, snapshot.at, "rfsv"):
        return Explanation(status="not_enough_data", needs=needs)
    window = sittings[rfsv.window_start(sittings) :]
    known = history.features(snapshot, window.time, features.ALL)
    table = rfsv.table(window, rfsv.fit_arima(window), window.time, window.utc_offset, 0, known)
    systolic, diastolic = (_ranking(table, window.pressures[:, column]) for column in range(len(PRESSURES)))

    outside, held_back = safety.outside_guidelines(snapshot), safety.exercise_held_back(snapshot)
    allowed = set() if outside else ACTIONABLE - (safety.EXERCISE_FACTORS if held_back else set())
    best: dict[str, Ranked] = {}
    for each in systolic:
        if each.factor in allowed and each.direction:
            best.setdefault(each.factor, each)
    return Explanation(
        withheld=outside or held_back,
        systolic=systolic,
        diastolic=diastolic,
        top_factors=list(best.values())[:3],
    )


def _ranking(table: rfsv.Table, pressure: Floats) -> list[Ranked]:
    forest = rfsv.forest(table, pressure)
    values, shapley = rfsv.matrix(table, forest.medians), forest.shapley_values(table)
    trends, sizes = ((values - values.mean(axis=0)) * shapley).mean(axis=0), np.abs(shapley).mean(axis=0)
    ranking = [
        Ranked(
            name,
            name.rstrip("_0123456789"),
            round(size, 3),
            None if abs(trend) < 1e-9 else "higher" if trend > 0 else "lower",
        )
        for name, size, trend in zip(forest.medians, sizes.tolist(), trends.tolist(), strict=True)
    ]
    return sorted(ranking, key=lambda each: -each.mean_shapley_mmhg)
