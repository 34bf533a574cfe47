"""Sleep stages, and the nights that they add up to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from math import inf

from agent.store.database import Store
from agent.store.sources import Source
from agent.times import DAY, HOUR, MINUTE, day_number, local_time
from drivers.exports.nights import LONGEST_WAKING_S, is_nap
from drivers.readings import SleepStage

ASLEEP = ("light", "deep", "rem", "asleep")
LYING_AWAKE_S = 4 * HOUR


@dataclass(frozen=True, slots=True)
class Night:
    date: date  # of waking
    asleep_minutes: float
    start: float | None = None
    end: float | None = None
    light_minutes: float | None = None
    deep_minutes: float | None = None
    rem_minutes: float | None = None


def save(store: Store, source: Source, stages: list[SleepStage]) -> None:
    store.change_many(
        "INSERT INTO sleep VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [(source.person_id, each.start, each.end, source.id, each.stage, each.utc_offset) for each in stages],
    )


def nights(store: Store, person_id: int, start: float = -inf, end: float = inf) -> list[Night]:
    """The main sleep of each date that ended in this span, from its best source. Naps are left out.

    A night of which only the date is known counts as ended at noon UTC.
    """
    totals = store.execute(
        """SELECT rank, date, asleep_minutes, sleep_start, sleep_end
        FROM days JOIN sources ON sources.id = source_id WHERE days.person_id = ? AND asleep_minutes > 0
        AND date BETWEEN ifnull(date(?, 'unixepoch'), '0') AND ifnull(date(?, 'unixepoch'), '9')""",
        *(person_id, start - 2 * DAY, end + 2 * DAY),
    )
    found = [(rank, Night(date.fromisoformat(day), *rest)) for rank, day, *rest in totals]
    stages = store.execute(
        """SELECT rank, source_id, start, end, utc_offset, stage
        FROM sleep JOIN sources ON sources.id = source_id
        WHERE sleep.person_id = ?1 AND start BETWEEN ?2 AND ?3 AND end < ?3 ORDER BY source_id, start, end""",
        *(person_id, start - DAY, end),
    )
    for (rank, _), rows in groupby(stages, key=lambda row: row[:2]):
        in_bed = [each for each in (SleepStage(*row[2:]) for row in rows) if _is_in_bed(each)]
        sleeps = ([each for each in sleep if each.stage in ASLEEP] for sleep in _sleeps(in_bed))
        found += [(rank, night) for sleep in sleeps if sleep and (night := _night(sleep))]

    found.sort(key=lambda each: (each[1].date, -each[0], *_fullness(each[1])))
    best = {night.date: night for _, night in found}
    return [night for night in best.values() if start <= (night.end or _noon(night.date)) < end]


def _is_in_bed(stage: SleepStage) -> bool:
    """A source that records someone lying awake says that the night goes on."""
    return stage.stage in ASLEEP or (stage.stage == "awake" and stage.end - stage.start <= LYING_AWAKE_S)


def _fullness(night: Night) -> tuple[float, ...]:
    """A bare total, such as `export` writes, never replaces a night that has its times."""
    return bool(night.end), night.asleep_minutes, night.deep_minutes or 0, night.end or 0


def _noon(day: date) -> float:
    return (day_number(day) + 0.5) * DAY


def _sleeps(stages: list[SleepStage]) -> Iterator[list[SleepStage]]:
    sleep: list[SleepStage] = []
    woke = inf
    for stage in stages:
        if stage.start - woke > LONGEST_WAKING_S:
            yield sleep
            sleep = []
        woke = max(woke, stage.end) if sleep else stage.end
        sleep.append(stage)
    if sleep:
        yield sleep


def _night(stages: list[SleepStage]) -> Night | None:
    start, last = stages[0].start, max(stages, key=lambda stage: stage.end)
    asleep = _minutes(stages)
    if is_nap(local_time(start, stages[0].utc_offset), asleep):
        return None
    staged = any(each.stage != "asleep" for each in stages)
    by_stage = (
        _minutes(each for each in stages if each.stage == name) if staged else None for name in ASLEEP[:3]
    )
    return Night(local_time(last.end, last.utc_offset).date(), asleep, start, last.end, *by_stage)


def _minutes(stages: Iterable[SleepStage]) -> float:
    """Overlaps count once."""
    seconds, end = 0.0, -inf
    for stage in stages:
        seconds += max(0, stage.end - max(end, stage.start))
        end = max(end, stage.end)
    return round(seconds) / MINUTE
