"""Sleep stages, and the nights that they add up to."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from math import inf

from agent.store.database import Store
from agent.store.sources import Source
from agent.times import DAY, HOUR, MINUTE, local_time
from drivers.readings import SleepStage

ASLEEP = ("light", "deep", "rem", "asleep")
LONGEST_WAKING_S = 2 * HOUR  # within one night
LONGEST_NAP_MINUTES = 180
NAP_HOURS = range(9, 20)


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
        FROM days JOIN sources ON sources.id = source_id WHERE days.person_id = ? AND asleep_minutes > 0""",
        person_id,
    )
    found = [(rank, Night(date.fromisoformat(day), *rest)) for rank, day, *rest in totals]
    stages = store.execute(
        """SELECT rank, source_id, start, end, utc_offset, stage
        FROM sleep JOIN sources ON sources.id = source_id
        WHERE sleep.person_id = ? AND start BETWEEN ? AND ? ORDER BY source_id, start, end""",
        *(person_id, start - DAY, end + DAY),
    )
    for (rank, _), rows in groupby(stages, key=lambda row: row[:2]):
        asleep = [SleepStage(*row[2:]) for row in rows if row[5] in ASLEEP]
        found += [(rank, night) for sleep in _sleeps(asleep) if (night := _night(sleep))]

    found.sort(key=lambda each: (each[1].date, -each[0], each[1].asleep_minutes, each[1].deep_minutes or 0))
    best = {night.date: night for _, night in found}
    return [night for night in best.values() if start <= (night.end or _noon(night.date)) < end]


def _noon(day: date) -> float:
    return ((day - date(1970, 1, 1)).days + 0.5) * DAY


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
    seconds: Counter[str] = Counter()
    start = end = stages[0].start
    for stage in stages:
        seconds[stage.stage] += round(max(0, stage.end - max(end, stage.start)))  # overlaps count once
        end = max(end, stage.end)
    asleep = seconds.total() / MINUTE
    if asleep < LONGEST_NAP_MINUTES and local_time(start, stages[0].utc_offset).hour in NAP_HOURS:
        return None
    staged = seconds["asleep"] < seconds.total()
    by_stage = (seconds[name] / MINUTE if staged else None for name in ("light", "deep", "rem"))
    return Night(local_time(end, stages[-1].utc_offset).date(), asleep, start, end, *by_stage)
