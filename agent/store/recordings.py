"""Stores all that a file gave."""

from collections import Counter

from agent.store import days, minutes, observations, pressure, series, sleep, sources, workouts
from agent.store.database import Store
from agent.store.people import Person
from drivers.readings import Recording


def contents(recording: Recording) -> Counter[str]:
    """How much of each kind it holds, in words for the person who imports it."""
    counts = {
        "blood-pressure readings": len(recording.pressures),
        "heart rates": len(recording.series.get("heart_rate", ())),
        "RR intervals": len(recording.series.get("rr", ())),
        "minutes of activity": len(recording.minutes.time) if recording.minutes else 0,
        "daily totals": len(recording.days),
        "sleep stages": len(recording.sleep),
        "workouts": len(recording.workouts),
        "other values": sum(map(len, recording.observations.values())),
    }
    return +Counter(counts)


def save(store: Store, person: Person, recording: Recording, sha256: str) -> None:
    with store.write():
        source = sources.source(store, person.id, recording.origin or f"file {sha256}", recording.rank)
        for each in recording.pressures:
            pressure.add(store, source, person.id, each, person.zone)
        pressure.match(store, person.id, [(each.systolic, each.diastolic) for each in recording.pressures])
        for series_kind, values in recording.series.items():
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
