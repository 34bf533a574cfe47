"""Totals of whole local days."""

from dataclasses import fields
from datetime import date
from typing import Literal

import numpy as np

from agent.store import minutes
from agent.store.database import Store
from agent.store.sources import Source
from agent.times import DAY, date_of
from drivers.readings import Day

COLUMNS = [field.name for field in fields(Day)][1:]
BLOCK_S = 90 * DAY


def save(store: Store, source: Source, days: list[Day]) -> None:
    store.change_many(
        f"""INSERT INTO days (person_id, source_id, date, {", ".join(COLUMNS)})
        VALUES (?, ?, ?{", ?" * len(COLUMNS)}) {minutes.keep_greater(COLUMNS)}""",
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
    """Each day's steps: the stated total or the sum of its minutes, whichever has the better source."""
    counted: dict[date, tuple[int, float]] = {}
    for (block,) in store.execute(
        f"""SELECT CAST(time / {BLOCK_S} AS INTEGER) FROM minutes WHERE person_id = ?1
        UNION SELECT CAST((time - 1) / {BLOCK_S} AS INTEGER) FROM observations WHERE person_id = ?1""",
        person_id,
    ).fetchall():
        # Every local day lies whole within two days of the block that it belongs to.
        table = minutes.read(store, person_id, block * BLOCK_S - 2 * DAY, (block + 1) * BLOCK_S + 2 * DAY)
        known = np.isfinite(table["steps"])
        day, rank, count = (
            (table["time"] + table["utc_offset"])[known] // DAY,
            table["rank"][known],
            table["steps"][known],
        )
        for number in np.unique(day[(day >= block * 90 - 1) & (day <= (block + 1) * 90)]):
            counted[date_of(number)] = int(rank[day == number].min()), count[day == number].sum().item()

    best = stated(store, person_id, "steps")
    for when, found in counted.items():
        best[when] = min(found, best.get(when, found), key=lambda total: (total[0], -total[1]))
    return {when: total for when, (_, total) in sorted(best.items())}
