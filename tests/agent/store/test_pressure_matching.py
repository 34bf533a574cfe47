"""Taking the same reading twice changes nothing, by any route and in any order."""

from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest

from agent.store import people, pressure, sources
from drivers.readings import Pressure, Rank

MORNING = datetime(2026, 5, 4, 7, 0, tzinfo=UTC)


def add(store, person, source, second, pulse=60):
    reading = Pressure(time=MORNING + timedelta(seconds=second), systolic=130, diastolic=85, pulse=pulse)
    pressure.add(store, sources.source(store, person.id, source, Rank.PHONE), person.id, reading, UTC)
    pressure.match(store, person.id, [(130, 85)])


def kept(store, person):
    return [((each.time - MORNING).seconds, each.pulse) for each in pressure.readings(store, person.id)]


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([("app", 0), ("app", 0)], [(0, 60)]),
        ([("app", 0), ("cuff", 59)], [(59, 60)]),
        ([("app", 0), ("cuff", 60)], [(0, 60), (60, 60)]),
        ([("cuff", 0), ("cuff", 30)], [(0, 60), (30, 60)]),
        ([("app", 0), ("cuff", 10), ("cuff", 50)], [(10, 60), (50, 60)]),
        ([("app", 0), ("app", 60), ("cuff", 20), ("cuff", 75)], [(20, 60), (75, 60)]),
        ([("app", 0, None), ("cuff", 5, 61)], [(5, 61)]),
        ([("app", 0, 60), ("cuff", 5, 61), ("diary", 1, None)], [(1, 60), (5, 61)]),
        ([("app", 0), ("cuff", 20), ("diary", 0, None)], [(20, 60)]),
    ],
)
def test_records_match_across_sources_one_to_one(store, records, expected):
    for number, order in enumerate(permutations(records)):
        person = people.add(store, f"order {number}")
        for record in order + order:
            add(store, person, *record)
        assert kept(store, person) == expected


def test_an_id_stays_when_another_source_joins(store, person):
    add(store, person, "app", 0)
    before = pressure.readings(store, person.id)[0].id
    add(store, person, "cuff", 20)
    assert [each.id for each in pressure.readings(store, person.id)] == [before]


def test_a_deleted_reading_stays_deleted_by_every_route(store, person):
    add(store, person, "cuff", 20)
    pressure.delete(store, pressure.readings(store, person.id)[0].id)
    add(store, person, "cuff", 20)
    add(store, person, "app", 0)
    assert kept(store, person) == []


def test_two_people_never_share_a_reading(store, person):
    other = people.add(store, "other")
    add(store, person, "app", 0)
    add(store, other, "app", 0)
    pressure.delete(store, pressure.readings(store, person.id)[0].id)
    assert (kept(store, person), kept(store, other)) == ([], [(0, 60)])


def test_a_reading_that_is_sent_again_writes_nothing(store, person):
    log = store.path.with_name("cardiod.db-wal")
    add(store, person, "cuff", 0)
    before = log.read_bytes()
    add(store, person, "cuff", 0)
    assert log.read_bytes() == before
