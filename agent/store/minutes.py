"""Activity by the minute."""

from itertools import repeat

import numpy as np

from agent.store.database import Store
from agent.store.sources import Source, precedence, winners
from agent.times import DAY, MINUTE
from drivers.readings import Floats, Minutes

COLUMNS = ("steps", "heart_rate", "speed_mps", "floors")
GAP_S = 5 * MINUTE
FLOOR_M = 3.048  # Garmin's floor is ten feet
TIME, OFFSET, SOURCE, STEPS, HEART_RATE, SPEED, FLOORS = range(7)


def keep_greater(columns: tuple[str, ...] | list[str]) -> str:
    """SQL for a value that one source gives twice: the fuller count stays, whichever came first."""
    updates = (
        f"{name} = coalesce(max({name}, excluded.{name}), {name}, excluded.{name})" for name in columns
    )
    return f"ON CONFLICT DO UPDATE SET {', '.join(updates)}"


def save(store: Store, source: Source, minutes: Minutes) -> None:
    given = {name: values for name in COLUMNS if (values := getattr(minutes, name)) is not None}
    store.change_many(
        f"""INSERT INTO minutes (person_id, source_id, time, utc_offset, {", ".join(given)})
        VALUES (?, ?, ?, ?{", ?" * len(given)}) {keep_greater(list(given))}""",
        zip(
            repeat(source.person_id),
            repeat(source.id),
            *(column.tolist() for column in (minutes.time, minutes.utc_offset, *given.values())),
        ),
    )


def read(store: Store, person_id: int, start: float, end: float) -> dict[str, Floats]:
    """`time`, `utc_offset` and each of `COLUMNS`, a row for each minute of which anything is known.

    `rank` is that of the source whose steps these are.
    """
    stored = store.columns(
        f"""SELECT time, utc_offset, source_id, {", ".join(COLUMNS)} FROM minutes
        WHERE person_id = ? AND time >= ? AND time < ?""",
        *(person_id, start, end),
    )
    counted = _from_counters(store, person_id, start, end)
    # A watch that keeps counters writes none while its wearer sits still.
    resting = np.isin(stored[SOURCE], counted[SOURCE]) & np.isnan(stored[STEPS])
    stored[STEPS, resting] = stored[FLOORS, resting] = 0
    table = np.concatenate([stored, counted], axis=1)
    minute = table[TIME] // MINUTE * MINUTE
    by_time = minute.argsort(kind="stable")
    table, minute = table[:, by_time], minute[by_time]

    order = precedence(store, table[SOURCE])
    time, first, row = np.unique(minute, return_index=True, return_inverse=True)
    merged = {"time": time, "utc_offset": table[OFFSET, first], "rank": np.full(len(time), np.nan)}
    for name, values in zip(COLUMNS, table[STEPS:], strict=True):
        known = np.isfinite(values).nonzero()[0]
        known = known[winners(minute[known], order[known], GAP_S)]
        count = np.bincount(row[known], minlength=len(time))
        total = np.bincount(row[known], values[known], minlength=len(time))
        merged[name] = np.where(
            count, total if name in ("steps", "floors") else total / count.clip(1), np.nan
        )
        if name == "steps":
            merged["rank"][row[known]] = np.floor(order[known])
    return merged


def _from_counters(store: Store, person_id: int, start: float, end: float) -> Floats:
    """Steps from running totals since local midnight. A row closes the time before it, also at midnight."""
    table = store.columns(
        f"""SELECT time - 1, utc_offset, source_id,
            iif(kind = 'ascent_m', 0, max(0, value - ifnull(max(value) OVER earlier, 0))), NULL, NULL,
            iif(kind = 'ascent_m', value / {FLOOR_M}, 0)
        FROM observations WHERE person_id = ? AND time >= ? AND time < ?
            AND kind IN ('walking_total', 'running_total', 'ascent_m')
        WINDOW earlier AS (
            PARTITION BY source_id, kind, CAST((time + utc_offset - 1) / {DAY} AS INTEGER)
            ORDER BY time ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        )""",
        *(person_id, start - DAY, end),
    )
    return table[:, table[TIME] >= start]
