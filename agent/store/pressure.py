"""Blood pressure: each source's records, matched into readings."""

import hashlib
import time
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta, timezone, tzinfo
from itertools import combinations
from math import inf
from typing import Literal

import msgspec

from agent.errors import Failure
from agent.store import people
from agent.store.database import Store
from agent.store.sources import Source
from agent.times import local_time
from drivers.readings import Floats, Pressure
from drivers.zones import in_zone, offset_at, offset_of

SAME_READING_S = 60
FLAGS = {
    "irregular": "irregular pulse",
    "movement": "movement",
    "loose_cuff": "loose cuff",
    "bad_position": "bad position",
}
State = Literal["awaiting_owner", "kept", "announced"]


class Reading(msgspec.Struct, frozen=True):
    """As published and exported. `time` is null where it cannot be trusted."""

    id: str
    time: datetime | None
    received: datetime
    systolic: float
    diastolic: float
    pulse: float | None
    irregular: bool | None
    movement: bool | None
    loose_cuff: bool | None
    bad_position: bool | None

    @property
    def flags(self) -> str:
        """What the cuff flagged, in words."""
        return ", ".join(text for flag, text in FLAGS.items() if getattr(self, flag))


class Record(msgspec.Struct, frozen=True):
    number: int
    id: str
    reading: str
    source_id: int
    person_id: int | None
    raw_stamp: str
    slot: int
    time: float | None
    received_at: float
    systolic: float
    diastolic: float
    pulse: float | None
    state: State
    alerted: bool
    deleted: bool


def add(
    store: Store,
    source: Source,
    person_id: int | None,
    pressure: Pressure,
    zone: tzinfo,
    *,
    trusted: bool = True,
    state: State = "kept",
) -> str | None:
    """Keep a record and give its id, or None if this source has given it before. `match` must follow."""
    now = time.time()
    stamp = pressure.time.isoformat() if pressure.time else pressure.raw_stamp
    moment = in_zone(pressure.time, zone) if pressure.time and trusted else None
    values = float(pressure.systolic), float(pressure.diastolic), pressure.pulse and float(pressure.pulse)
    identity = msgspec.json.encode([source.key, source.person_id, stamp, pressure.slot, *values])
    record_id = hashlib.sha256(identity).hexdigest()[:16]
    if store.value("SELECT 1 FROM pressure_records WHERE id = ?", record_id):
        return None  # even a refused insert counts up the table's sequence, and so syncs the disk
    added = store.change(
        f"INSERT INTO pressure_records VALUES (NULL{', ?' * 19}, 0, 0) ON CONFLICT DO NOTHING",
        *(record_id, record_id, source.id, person_id, stamp, pressure.slot),
        *((moment.timestamp(), offset_of(moment)) if moment else (None, offset_at(now, zone))),
        *(now, *values, pressure.mean, pressure.irregular, pressure.movement, pressure.loose_cuff),
        *(pressure.bad_position, pressure.raw_status, state),
    )
    return record_id if added else None


def as_first_placed(store: Store, source: Source, pressure: Pressure, zone: tzinfo) -> Pressure:
    """A file's reading that was put in the person's zone, in the zone that they had when it first came."""
    moment = pressure.time
    if not moment or moment.tzinfo != zone or moment.fold:
        return pressure
    when, offset = moment.timestamp(), offset_of(moment)
    known = store.execute(
        f"""SELECT time = ?1, utc_offset FROM pressure_records
        WHERE person_id = ?4 AND systolic = ?5 AND diastolic = ?6 AND ifnull(pulse = ?7, 1)
            AND (time = ?1 AND source_id = ?3 OR abs(time + utc_offset - ?1 - ?2) < {SAME_READING_S})
        ORDER BY source_id != ?3, utc_offset != ?2 LIMIT 1""",
        *(when, offset, source.id, source.person_id, pressure.systolic, pressure.diastolic, pressure.pulse),
    ).fetchall()
    if not known:
        return pressure
    same_instant, first = known[0][0], timezone(timedelta(seconds=known[0][1]))
    return replace(pressure, time=moment.astimezone(first) if same_instant else moment.replace(tzinfo=first))


def match(store: Store, person_id: int, values: Iterable[tuple[float, float]]) -> None:
    """Join this person's records with these pressures across sources: one to one, nearest first."""
    with store.write():
        for systolic, diastolic in set(values):
            query = "person_id = ? AND systolic = ? AND diastolic = ?"
            for run in _close_in_time(records(store, query, person_id, systolic, diastolic)):
                for group in _same_measurements(run):
                    head = min(group, key=lambda record: (record.state != "announced", record.number))
                    deleted = any(record.deleted for record in group)
                    store.change_many(
                        "UPDATE pressure_records SET reading = ?, deleted = ? WHERE id = ?",
                        [
                            (head.id, deleted, record.id)
                            for record in group
                            if (record.reading, record.deleted) != (head.id, deleted)
                        ],
                    )


def records(store: Store, condition: str, *parameters: object) -> list[Record]:
    query = f"SELECT * FROM pressure_records WHERE {condition} ORDER BY number"
    return store.rows(Record, query, *parameters)


def record(store: Store, record_id: str) -> Record:
    return records(store, "id = ?", record_id)[0]


def record_unless_deleted(store: Store, record_id: str) -> Record | None:
    return next(iter(records(store, "id = ? AND NOT deleted", record_id)), None)


def announced(store: Store) -> set[str]:
    """The ids of the readings that have had a message."""
    return {each.reading for each in records(store, "state = 'announced'")}


def arrived_after(store: Store, source: Source, number: int) -> list[Record]:
    return records(store, "source_id = ? AND number > ?", source.id, number)


def measured_between(store: Store, person_id: int | None, start: float, end: float) -> list[Record]:
    return records(store, "person_id IS ? AND time BETWEEN ? AND ? AND NOT deleted", person_id, start, end)


def slots_shown(store: Store, source: Source) -> set[int]:
    rows = store.execute("SELECT DISTINCT slot FROM pressure_records WHERE source_id = ?", source.id)
    return {slot for (slot,) in rows}


def unassigned_in_slot(store: Store, source: Source, slot: int) -> list[Record]:
    return records(store, "source_id = ? AND slot = ? AND person_id IS NULL AND NOT deleted", source.id, slot)


def of_reading(store: Store, reading_id: str) -> list[Record]:
    if found := records(store, "reading = ? AND NOT deleted", reading_id):
        return found
    raise Failure(f"There is no reading {reading_id!r}. `cardiod bp list` shows the ids.")


def newest_time(store: Store, source: Source, through: int) -> float | None:
    query = "SELECT max(time) FROM pressure_records WHERE source_id = ? AND number <= ?"
    newest: float | None = store.value(query, source.id, through)
    return newest


def mark(store: Store, record_id: str, **changes: object) -> None:
    with store.write():
        store.db.table("pressure_records").update(record(store, record_id).number, changes)


def give(store: Store, given: list[Record], person: people.Person) -> None:
    """Make these records a person's. A cuff's wall-clock stamp is then read in that person's zone."""
    with store.write():
        for each in given:
            mark(store, each.id, person_id=person.id)
            if each.time is not None:
                moment = in_zone(datetime.fromisoformat(each.raw_stamp), person.zone)
                mark(store, each.id, time=moment.timestamp(), utc_offset=offset_of(moment))
        match(store, person.id, [(each.systolic, each.diastolic) for each in given])
        for person_id in {person.id, *(each.person_id for each in given)}:
            people.touch(store, person_id)


def delete(store: Store, reading_id: str) -> None:
    """Records are marked and stay, so that a cuff or a file cannot bring the reading back."""
    with store.write():
        people.touch(store, of_reading(store, reading_id)[0].person_id)
        store.change("UPDATE pressure_records SET deleted = 1 WHERE reading = ?", reading_id)


def readings(store: Store, person_id: int | None) -> list[Reading]:
    """Oldest first, and those without a trusted time before the rest."""
    return _readings(store, "person_id IS ?", person_id)


def timed_readings(store: Store, person_id: int, start: float = -inf, end: float = inf) -> list[Reading]:
    return _readings(store, "person_id = ? AND time >= ? AND time < ?", person_id, start, end)


def timed_columns(store: Store, person_id: int, end: float) -> Floats:
    """Time, systolic and diastolic of all readings before `end`, oldest first."""
    query = "SELECT time, systolic, diastolic FROM readings WHERE person_id = ? AND time < ? ORDER BY 1, 2, 3"
    return store.columns(query, person_id, end)


def untimed_readings(store: Store, person_id: int, start: float, end: float) -> list[Reading]:
    """Those without a trusted time that arrived in this span."""
    condition = "person_id = ? AND time IS NULL AND received_at >= ? AND received_at < ?"
    return _readings(store, condition, person_id, start, end)


def latest(store: Store, person_id: int, before: float) -> Reading | None:
    newest = store.value("SELECT max(time) FROM readings WHERE person_id = ? AND time < ?", person_id, before)
    return None if newest is None else timed_readings(store, person_id, newest, before)[-1]


def count(store: Store, person_id: int) -> tuple[int, int]:
    """All readings, and those of them whose time can be trusted."""
    query = "SELECT count(*), count(time) FROM readings WHERE person_id = ?"
    total, timed = store.execute(query, person_id).fetchall()[0]
    return total, timed


def reading_of(store: Store, record: Record) -> Reading | None:
    return next(iter(_readings(store, "person_id IS ? AND id = ?", record.person_id, record.reading)), None)


def whole(number: float) -> float:
    """120 rather than 120.0, in every payload and table."""
    return int(number) if number == int(number) else number


def _readings(store: Store, condition: str, *parameters: object) -> list[Reading]:
    rows = store.execute(
        f"""SELECT id, time, utc_offset, received_at, systolic, diastolic, pulse,
            irregular, movement, loose_cuff, bad_position
        FROM readings WHERE {condition} ORDER BY time, systolic, diastolic, pulse""",
        *parameters,
    )
    return [
        Reading(
            reading_id,
            None if when is None else local_time(when, offset),
            local_time(int(received), offset),
            whole(systolic),
            whole(diastolic),
            pulse and whole(pulse),
            *[flag if flag is None else bool(flag) for flag in flags],
        )
        for reading_id, when, offset, received, systolic, diastolic, pulse, *flags in rows
    ]


def _when(record: Record) -> float:
    return record.time or 0.0  # undated records can match only one another


def _close_in_time(found: list[Record]) -> list[list[Record]]:
    runs: list[list[Record]] = []
    for each in sorted(found, key=_when):
        if not runs or _when(each) - _when(runs[-1][-1]) >= SAME_READING_S:
            runs.append([])
        runs[-1].append(each)
    return runs


def _same_measurements(run: list[Record]) -> list[list[Record]]:
    def can_match(one: Record, other: Record) -> bool:
        return (
            one.source_id != other.source_id
            and abs(_when(one) - _when(other)) < SAME_READING_S
            and (one.pulse is None or other.pulse is None or one.pulse == other.pulse)
        )

    def nearness(pair: tuple[Record, Record]) -> tuple[float, bool, list[str]]:
        one, other = pair
        return abs(_when(one) - _when(other)), one.pulse != other.pulse, sorted([one.id, other.id])

    group_of = {each.id: [each] for each in run}
    for one, other in sorted((pair for pair in combinations(run, 2) if can_match(*pair)), key=nearness):
        ours, theirs = group_of[one.id], group_of[other.id]
        if ours is not theirs and all(can_match(a, b) for a in ours for b in theirs):
            ours += theirs
            group_of.update((each.id, ours) for each in theirs)
    return list({id(group): group for group in group_of.values()}.values())
