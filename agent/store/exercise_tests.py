"""Exercise tests from a laboratory. One without a date counts from when it was imported."""

import hashlib
import time
from dataclasses import astuple, dataclass
from math import inf

import msgspec
import numpy as np

from agent.store.database import Store
from agent.store.sources import Source
from agent.times import local_time
from drivers.cpet.exercise_test import ExerciseTest, Subject
from drivers.zones import offset_of

BEFORE = (
    "WHERE person_id = ? AND ifnull(time, imported_at) < ? ORDER BY ifnull(time, imported_at), fingerprint"
)


@dataclass(frozen=True)
class StoredTest:
    id: str
    time: float
    test: ExerciseTest


def save(store: Store, source: Source, test: ExerciseTest) -> None:
    """A second copy of a test only fills in what the first left unsaid."""
    from models.cpet.summary import summarise

    summary = summarise(test.breaths)
    rounded = np.rint(np.round([test.breaths["time_s"], test.breaths["vo2_ml_min"]], 3)).astype("<i8")
    when = (test.start.timestamp(), offset_of(test.start)) if test.start else (None, None)
    optional = ("time", "utc_offset", "sex", "age", "height_cm", "weight_kg", "peak_hr")
    store.change(
        f"""INSERT INTO exercise_tests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
        SET {", ".join(f"{name} = ifnull({name}, excluded.{name})" for name in optional)},
            maximal = max(maximal, excluded.maximal), breaths = json_patch(excluded.breaths, breaths)""",
        *(
            source.person_id,
            source.id,
            hashlib.sha256(rounded.tobytes()).hexdigest()[:16],
            *when,
            time.time(),
        ),
        *(*astuple(test.subject), summary.steady_peak_hr, summary.maximal),
        msgspec.json.encode({name: values.tolist() for name, values in test.breaths.items()}).decode(),
    )


def read(store: Store, person_id: int, before: float = inf) -> list[StoredTest]:
    """Oldest first."""
    found = []
    for fingerprint, began, utc_offset, imported_at, breaths, *subject in store.execute(
        f"""SELECT fingerprint, time, utc_offset, imported_at, breaths, sex, age, height_cm, weight_kg
        FROM exercise_tests {BEFORE}""",
        *(person_id, before),
    ):
        channels = {
            name: np.array(values, np.float64) for name, values in msgspec.json.decode(breaths).items()
        }
        start = None if began is None else local_time(began, utc_offset)
        found.append(
            StoredTest(fingerprint, began or imported_at, ExerciseTest(channels, Subject(*subject), start))
        )
    return found


def peak_heart_rates(store: Store, person_id: int, before: float) -> list[tuple[float, float, bool]]:
    """The time, the peak and whether the effort was maximal, for each test with heart rate, oldest first."""
    query = f"SELECT ifnull(time, imported_at), peak_hr, maximal FROM exercise_tests {BEFORE}"
    return [
        (when, bpm, bool(maximal)) for when, bpm, maximal in store.execute(query, person_id, before) if bpm
    ]
