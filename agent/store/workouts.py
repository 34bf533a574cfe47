"""Workouts and their pauses."""

from bisect import bisect_left
from collections import defaultdict
from math import inf

from agent.store.database import Store
from agent.store.sources import Source
from drivers.readings import Pause, Workout


def save(store: Store, source: Source, workout: Workout) -> None:
    with store.write():
        workout_id = store.value(
            "INSERT INTO workouts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
            *(source.person_id, source.id, workout.start, workout.end, workout.utc_offset),
            *(workout.sport, workout.temperature_c),
        )
        if workout_id:
            store.change_many(
                "INSERT INTO pauses VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                [
                    (workout_id, pause.time, pause.rest_s, pause.hr_stop, pause.hr_restart, pause.active_s)
                    for pause in workout.pauses
                ],
            )


def read(store: Store, person_id: int, start: float = -inf, end: float = inf) -> list[Workout]:
    """The workouts begun in this span, oldest first. Of two recordings of one, the fuller is kept."""
    where = "workouts.person_id = ? AND start >= ? AND start < ?"
    pauses = defaultdict(list)
    for workout_id, *pause in store.execute(
        f"SELECT pauses.* FROM pauses JOIN workouts ON id = workout_id WHERE {where} ORDER BY time",
        *(person_id, start, end),
    ):
        pauses[workout_id].append(Pause(*pause))

    kept: list[Workout] = []
    for workout_id, first, last, utc_offset, sport, temperature in store.execute(
        f"""SELECT workouts.id, start, end, utc_offset, sport, temperature_c
        FROM workouts JOIN sources ON sources.id = source_id WHERE {where}
        ORDER BY rank, (SELECT count(hr_stop) = 0 FROM pauses WHERE workout_id = workouts.id),
            start - end, key""",
        *(person_id, start, end),
    ):
        place = bisect_left(kept, first, key=lambda workout: workout.start)
        neighbours = kept[max(place - 1, 0) : place + 1]
        shared = max((min(last, other.end) - max(first, other.start) for other in neighbours), default=-inf)
        if shared < (last - first) / 2:
            kept.insert(place, Workout(first, last, utc_offset, sport, temperature, pauses[workout_id]))
    return kept


def latest(store: Store, person_id: int, end: float, pauses: int) -> list[Workout]:
    """The workouts before `end`, from as far back as it takes to hold about this many pauses."""
    start = store.value(
        """SELECT start FROM workouts JOIN pauses ON workout_id = id WHERE person_id = ? AND start < ?
        ORDER BY start DESC LIMIT 1 OFFSET ?""",
        *(person_id, end, pauses),
    )
    return read(store, person_id, -inf if start is None else start, end)
