"""Walk-forward scores of the forecasters on a person's own sittings."""

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import combinations

import msgspec
import numpy as np

from agent.analysis import forecast, history
from agent.analysis.results import Estimate, Result
from agent.analysis.snapshot import Snapshot
from agent.times import HOUR
from models.arrays import Floats
from models.pressure import features, scores
from models.pressure.sittings import PRESSURES, Sittings

FIRST_SCORED = 30
Progress = Callable[[int, int], None]  # the fit that the slow models have reached, and the most there may be


class Pressures(msgspec.Struct, frozen=True):
    systolic: Estimate
    diastolic: Estimate


class Sitting(msgspec.Struct, frozen=True):
    time: datetime
    systolic: float
    diastolic: float
    forecasts: dict[str, Pressures | None]


class Comparison(msgspec.Struct, frozen=True):
    """`mae_difference` is the first model's less the second's; `p` is of a paired t-test."""

    models: tuple[str, str]
    pressure: str
    mae_difference: float
    p: float | None


class Evaluation(Result, frozen=True, kw_only=True):
    horizon_hours: int
    scored: int = 0
    models: dict[str, dict[str, dict[str, float | None]]] = {}
    comparisons: list[Comparison] = []
    sittings: list[Sitting] = []


def evaluate(
    snapshot: Snapshot, names: Sequence[str], hours_ahead: int = 0, progress: Progress = lambda *_: None
) -> Evaluation:
    """All models are scored on the same sittings: those for which each of them had a forecast.

    A model that never had enough data is left out of the scores.
    """
    sittings = history.sittings(snapshot)
    if len(sittings) <= FIRST_SCORED:
        needs = f"{FIRST_SCORED + 1} sittings; there are {len(sittings)}."
        return Evaluation(status="not_enough_data", needs=needs, horizon_hours=hours_ahead)

    found = _forecasts(snapshot, sittings, names, hours_ahead, progress)
    known = {name: np.isfinite(each.sum(axis=(1, 2))) for name, each in found.items()}
    listed = [
        Sitting(
            snapshot.local(sittings.time[row]),
            sittings.pressures[row, 0].round(2).item(),
            sittings.pressures[row, 1].round(2).item(),
            {
                name: Pressures(*(Estimate.of(*each) for each in found[name][row]))
                if known[name][row]
                else None
                for name in found
            },
        )
        for row in range(FIRST_SCORED, len(sittings))
    ]
    found = {name: each for name, each in found.items() if known[name][FIRST_SCORED:].any()}
    rows = FIRST_SCORED + np.flatnonzero(np.all([known[name][FIRST_SCORED:] for name in found], axis=0))
    if not (found and len(rows)):
        needs = "sittings closer together: none of these could be forecast."
        return Evaluation(status="not_enough_data", needs=needs, horizon_hours=hours_ahead, sittings=listed)

    measured, columns = sittings.pressures[rows].T, list(enumerate(PRESSURES))
    return Evaluation(
        horizon_hours=hours_ahead,
        scored=len(rows),
        models={
            name: {
                pressure: scores.scores(each[rows, column], measured[column]) for column, pressure in columns
            }
            for name, each in found.items()
        },
        comparisons=[
            Comparison(
                (one, other),
                pressure,
                *scores.paired_test(
                    found[one][rows, column, 0], found[other][rows, column, 0], measured[column]
                ),
            )
            for one, other in combinations(found, 2)
            for column, pressure in columns
        ],
        sittings=listed,
    )


def _forecasts(
    snapshot: Snapshot, sittings: Sittings, names: Sequence[str], hours_ahead: int, progress: Progress
) -> dict[str, Floats]:
    origins = sittings.time - hours_ahead * HOUR
    seen = sittings.end.searchsorted(origins)
    found = {"running_mean": scores.running_mean(sittings.pressures, seen)}
    if "default" in names:
        found["default"] = forecast.default_walk(snapshot, sittings, hours_ahead, FIRST_SCORED)
    if slow := set(names) - set(found):
        from models.pressure import rivals  # SciPy and scikit-learn are slow to import

        then = history.features(snapshot, origins, features.ALL)
        found |= rivals.walk(slow, sittings, then, hours_ahead, FIRST_SCORED, progress)
    for name in found.keys() - {"running_mean"}:
        needs = (forecast.missing(sittings[:n], at, name) for n, at in zip(seen, origins, strict=True))
        found[name][list(map(bool, needs))] = np.nan
    return {name: scores.with_intervals(found[name], sittings.pressures, seen) for name in names}
