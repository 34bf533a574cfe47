"""Totals of whole local days."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import date
from typing import Literal

import numpy as np

from agent.store import minutes
from agent.store.database import Store
from agent.store.sources import Source
from agent.times import DAY, HOUR, date_of
from drivers.readings import Day, Rank

COLUMNS = [field.name for field in fields(Day)][1:]
BLOCK_S = 90 * DAY
WORN_ALL_DAY_S = 10 * HOUR
LONGER = """(ifnull(excluded.asleep_minutes, 0), ifnull(excluded.sleep_end, 0))
    > (ifnull(asleep_minutes, 0), ifnull(sleep_end, 0))"""
KEEP_LONGER_NIGHT = ", ".join(f"{name} = iif({LONGER}, excluded.{name}, {name})" for name in COLUMNS[3:])


def save(store: Store, source: Source, days: list[Day]) -> None:
    store.change_many(
        f"""INSERT INTO days (person_id, source_id, date, {", ".join(COLUMNS)})
        VALUES (?, ?, ?{", ?" * len(COLUMNS)}) {minutes.keep_greater(COLUMNS[:3])}, {KEEP_LONGER_NIGHT}""",
        [
            (source.person_id, source.id, day.date.isoformat(), *(getattr(day, name) for name in COLUMNS))
            for day in days
        ],
    )


def stated(
    store: Store, person_id: int, column: Literal["steps", "floors", "resting_hr"]
) -> dict[date, tuple[int, float]]:
    """The rank and value that the best source states for each day. Of equals, the fuller count wins."""
    rows = store.execute(
        f"""SELECT date, rank, {column} FROM days JOIN sources ON sources.id = source_id
        WHERE days.person_id = ? AND {column} IS NOT NULL ORDER BY date, rank DESC, {column}""",
        person_id,
    )
    return {date.fromisoformat(day): (rank, value) for day, rank, value in rows}


def steps(store: Store, person_id: int) -> dict[date, float]:
    """Each day's steps: the stated total or the sum of its minutes, whichever has the better source.

    Minutes that span only part of the day give way to a larger total for all of it.
    """
    totals = stated(store, person_id, "steps")
    best = {day: total for day, (_, total) in totals.items()}
    for day, rank, count, span in _counted(store, person_id):
        stated_rank, total = totals.get(day, (rank, count))
        partly_worn = span < WORN_ALL_DAY_S and stated_rank < Rank.FALLBACK
        if stated_rank == rank or (stated_rank > rank and partly_worn):
            best[day] = max(count, total)
        elif stated_rank > rank:
            best[day] = count
    return dict(sorted(best.items()))


def _counted(store: Store, person_id: int) -> Iterator[tuple[date, int, float, float]]:
    """For each day with minutes: their best rank, their steps, and the time from the first to the last."""
    for (block,) in store.execute(
        f"""SELECT CAST(time / {BLOCK_S} AS INTEGER) FROM minutes WHERE person_id = ?1 AND steps IS NOT NULL
        UNION SELECT CAST((time - 1) / {BLOCK_S} AS INTEGER) FROM observations WHERE person_id = ?1""",
        person_id,
    ).fetchall():
        # Every local day lies whole within two days of the block that it belongs to.
        table = minutes.read(store, person_id, block * BLOCK_S - 2 * DAY, (block + 1) * BLOCK_S + 2 * DAY)
        known = np.isfinite(table["steps"])
        time, offset, rank, count = (table[name][known] for name in ("time", "utc_offset", "rank", "steps"))
        day = (time + offset) // DAY
        for number in np.unique(day[(day >= block * 90 - 1) & (day <= (block + 1) * 90)]):
            rows = (day == number).nonzero()[0]
            yield date_of(number), int(rank[rows].min()), count[rows].sum().item(), np.ptp(time[rows]).item()
