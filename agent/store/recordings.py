"""Stores all that a file gave. Storing any of it twice changes nothing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from agent.store import days, minutes, observations, pressure, series, sleep, sources, workouts
from agent.store.database import Store
from agent.store.people import Person
from agent.store.sources import Source
from drivers.readings import Recording, Series, SeriesKind

# How many of each can be stored in about 10 ms on a desktop.
ROWS, SAMPLES, PRESSURES = 2000, 20_000, 100
SAMPLED_HOURS = 100


def contents(recording: Recording) -> Counter[str]:
    """How much of each kind it holds, in words for the person who imports it."""
    counts = {
        "blood-pressure readings": len(recording.pressures),
        "heart rates": len(recording.series.get("heart_rate", ())),
        "RR intervals": len(recording.series.get("rr", ())),
        "minutes of activity": len(recording.minutes or ()),
        "daily totals": len(recording.days),
        "sleep stages": len(recording.sleep),
        "workouts": len(recording.workouts),
        "exercise tests": len(recording.exercise_tests),
        "other values": sum(map(len, recording.observations.values())),
    }
    return Counter({kind: count for kind, count in counts.items() if count})


def pieces(recording: Recording) -> Iterator[Recording]:
    """The recording in parts that are each quick to store. A file always gives the same parts."""
    bare = Recording(rank=recording.rank, origin=recording.origin)
    if not recording.pressures and not recording.series and contents(recording).total() <= ROWS:
        yield recording
        return
    by_value = sorted(recording.pressures, key=lambda each: (each.systolic, each.diastolic))  # as matched
    yield from (replace(bare, pressures=by_value[part]) for part in _parts(len(by_value), PRESSURES))
    for series_kind, samples in recording.series.items():
        hours = (samples.time[-1] - samples.time[0]) / 3600 if len(samples) else 0
        size = min(SAMPLES, max(int(len(samples) * SAMPLED_HOURS / (hours + 1)), SAMPLED_HOURS))
        yield from (replace(bare, series={series_kind: samples[part]}) for part in _parts(len(samples), size))
    for kind, values in recording.observations.items():
        yield from (replace(bare, observations={kind: values[part]}) for part in _parts(len(values)))
    if rows := recording.minutes:
        yield from (replace(bare, minutes=rows[part]) for part in _parts(len(rows)))
    yield from (replace(bare, days=recording.days[part]) for part in _parts(len(recording.days)))
    yield from (replace(bare, sleep=recording.sleep[part]) for part in _parts(len(recording.sleep)))
    if recording.workouts or recording.exercise_tests:
        yield replace(bare, workouts=recording.workouts, exercise_tests=recording.exercise_tests)


def save(store: Store, person: Person, recording: Recording, sha256: str) -> None:
    with store.write():
        source = sources.source(
            store, person.id, recording.origin or sources.file_key(sha256), recording.rank
        )
        if recording.pressures:
            for each in recording.pressures:
                placed = pressure.as_first_placed(store, source, each, person.zone)
                pressure.add(store, source, person.id, placed, person.zone)
            pressure.match(
                store, person.id, [(each.systolic, each.diastolic) for each in recording.pressures]
            )
        for series_kind, values in recording.series.items():
            if len(values) and not _has_series(store, source, series_kind, values):
                series.save(store, source, series_kind, values)
        for kind, values in recording.observations.items():
            observations.save(store, source, kind, values)
        for workout in recording.workouts:
            workouts.save(store, source, workout)
        if recording.minutes:
            minutes.save(store, source, recording.minutes)
        if recording.days:
            days.save(store, source, recording.days)
        if recording.sleep:
            sleep.save(store, source, recording.sleep)
        for test in recording.exercise_tests:
            from agent.store import exercise_tests

            exercise_tests.save(store, source, test)


def _parts(count: int, size: int = ROWS) -> Iterator[slice]:
    return (slice(first, first + size) for first in range(0, count, size))


def _has_series(store: Store, source: Source, kind: SeriesKind, values: Series) -> bool:
    """An import that was stopped has left some parts. A packed row has no key that would tell."""
    query = "SELECT 1 FROM series WHERE person_id = ? AND kind = ? AND start = ? AND source_id = ?"
    return bool(store.value(query, source.person_id, kind, round(values.time[0] * 1000) / 1000, source.id))
