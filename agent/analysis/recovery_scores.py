"""How well each recovery curve predicts a person's own later pauses."""

from collections.abc import Iterable
from itertools import pairwise
from math import inf

import msgspec

from agent.analysis.recoveries import timer_pauses
from agent.analysis.results import Result
from agent.analysis.snapshot import Snapshot
from models.recovery import scoring


class Band(msgspec.Struct, frozen=True):
    above_s: float
    up_to_s: float | None
    pauses: int
    rmse: float
    coverage: float


class Score(msgspec.Struct, frozen=True):
    rmse: float
    coverage: float
    pauses: int
    by_rest: list[Band]


class RecoveryScores(Result, frozen=True, kw_only=True):
    models: dict[str, Score] = {}


def recovery_scores(snapshot: Snapshot, names: Iterable[str]) -> RecoveryScores:
    pauses = timer_pauses(snapshot)
    if (count := len(set(pauses.workout.tolist()))) < scoring.FEWEST_WORKOUTS:
        needs = (
            f"{scoring.FEWEST_WORKOUTS} workouts with heart rate at both ends of a pause; there are {count}."
        )
        return RecoveryScores(status="not_enough_data", needs=needs)
    return RecoveryScores(
        models={name: score(scoring.errors(name, pauses, scoring.forward(pauses))) for name in names}
    )


def score(errors: scoring.Errors) -> Score:
    bands = [
        Band(above, None if up_to == inf else up_to, len(band.bpm), *_figures(band))
        for above, up_to in pairwise(scoring.REST_BANDS_S)
        if len((band := errors.band(above, up_to)).bpm)
    ]
    return Score(*_figures(errors), len(errors.bpm), bands)


def _figures(errors: scoring.Errors) -> tuple[float, float]:
    return round(errors.rmse, 2), round(float(errors.covered.mean()), 3)
