"""Activity by the minute."""

from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from agent.store.database import Store
from agent.store.sources import Source, precedence, winners
from agent.times import DAY, HOUR, MINUTE
from drivers.readings import Floats, Minutes

COLUMNS = ("steps", "heart_rate", "speed_mps", "floors")
GAP_S = 5 * MINUTE
COUNTER_GAP_S = 30 * MINUTE  # a watch that is worn writes its totals about every quarter of an hour
LONGEST_SPAN_S = 12 * HOUR
SCALE, ABOVE_ANY_COUNT = 10_000, 2.0**32
LARGEST_STEP_BACK = 100  # by which a counter may correct itself
FLOOR_M = 3.048  # Garmin's floor is ten feet
TIME, OFFSET, SOURCE, STEPS, HEART_RATE, SPEED, FLOORS = range(7)


def keep_greater(columns: tuple[str, ...] | list[str]) -> str:
    """SQL for a value that one source gives twice: the fuller count stays, whichever came first."""
    updates = (
        f"{name} = coalesce(max({name}, excluded.{name}), {name}, excluded.{name})" for name in columns
    )
    return f"ON CONFLICT DO UPDATE SET {', '.join(updates)}"


def save(store: Store, source: Source, minutes: Minutes) -> None:
    given = {
        name: values for name in (*COLUMNS, "duration_s") if (values := getattr(minutes, name)) is not None
    }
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
    stored = _spread(
        _columns(
            store,
            [*COLUMNS, "duration_s"],
            "minutes WHERE person_id = ? AND time >= ? AND time < ?",
            *(person_id, start - LONGEST_SPAN_S, end),
        ),
        start,
        end,
    )
    counted = _from_counters(store, person_id, start, end)
    # A watch that keeps counters writes none while its wearer sits still.
    resting = np.isin(stored[SOURCE], counted[SOURCE]) & np.isnan(stored[STEPS])
    stored[STEPS, resting] = stored[FLOORS, resting] = 0
    table = np.concatenate([stored, counted], axis=1)
    minute = table[TIME] // MINUTE * MINUTE
    by_time = minute.argsort(kind="stable")
    table, minute = table.take(by_time, axis=1), minute[by_time]

    order = precedence(store, table[SOURCE])
    outcounted = _within_better_totals(counted, minute, order, table[SOURCE])
    time, first, row = np.unique(minute, return_index=True, return_inverse=True)
    merged = {"time": time, "utc_offset": table[OFFSET, first], "rank": np.full(len(time), np.nan)}
    for name, values in zip(COLUMNS, table[STEPS:], strict=True):
        if name in ("steps", "floors"):
            values = np.where(outcounted & (values > 0), 0, values)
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


def _within_better_totals(
    counted: Floats, minute: Floats, order: Floats, sources: Floats
) -> NDArray[np.bool_]:
    """The rows between two running totals of a better source, which hold those steps already."""
    within = np.zeros(len(minute), bool)
    for source in np.unique(counted[SOURCE]).tolist():
        worse = (order > order[(sources == source).argmax()]).nonzero()[0]
        if len(worse):
            own = counted[:, counted[SOURCE] == source]
            totals, which = np.unique(own[TIME] // MINUTE * MINUTE, return_inverse=True)
            # A total that stands still may be that of a watch on a shelf.
            rose = (np.diff(totals, prepend=-np.inf) <= COUNTER_GAP_S) & (np.bincount(which, own[STEPS]) > 0)
            within[worse] |= np.append(rose, False)[totals.searchsorted(minute[worse])]
    return within


def _columns(store: Store, values: list[str], rows: str, *parameters: object) -> Floats:
    """Time to the second, offset, source, and these values, none negative, to four decimals.

    SQLite joins each column into one text, which takes under half the time of fetching rows.
    """
    scaled = [f"ifnull(CAST({value} * {SCALE} + 0.5 AS INTEGER), -1)" for value in values]
    joined = ", ".join(
        f"group_concat({each})" for each in ["CAST(time AS INTEGER)", "utc_offset", "source_id", *scaled]
    )
    texts = store.execute(f"SELECT {joined} FROM {rows}", *parameters).fetchall()[0]
    table = np.array([np.fromstring(text or "", np.int64, sep=",") for text in texts], np.float64)
    table[STEPS:] = np.where(table[STEPS:] < 0, np.nan, table[STEPS:] / SCALE)
    return table


def _spread(table: Floats, start: float, end: float) -> Floats:
    """Share out the counts of rows with a span of their own among its minutes."""
    table, duration = table[:-1], table[-1]
    if len(spans := (duration > 0).nonzero()[0]):
        first, length = table[TIME, spans], duration[spans]
        counts = (np.ceil((first + length) / MINUTE) - first // MINUTE).clip(1).astype(np.int64)
        step = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
        shares, first, length = table[:, spans.repeat(counts)], first.repeat(counts), length.repeat(counts)
        minute = (first // MINUTE + step) * MINUTE
        shares[TIME] = np.maximum(minute, first)
        shares[[STEPS, FLOORS]] *= (np.minimum(minute + MINUTE, first + length) - shares[TIME]) / length
        shares[HEART_RATE, step > 0] = np.nan
        table = np.concatenate([np.delete(table, spans, axis=1), shares], axis=1)
    return table.compress((table[TIME] >= start) & (table[TIME] < end), axis=1)


def _from_counters(store: Store, person_id: int, start: float, end: float) -> Floats:
    """Steps from running totals since local midnight. A row closes the time before it, also at midnight."""
    parts = []
    for kind in ("walking_total", "running_total", "ascent_m"):
        rows = "observations WHERE person_id = ? AND kind = ? AND time >= ? AND time < ?"
        found = _columns(store, ["value"], rows, person_id, kind, start - DAY - HOUR, end)
        found[TIME] -= 1
        day = (found[TIME] + found[OFFSET]) // DAY
        order = np.lexsort((found[TIME], day, found[SOURCE]))
        part = np.zeros((FLOORS + 1, len(day)))
        part[:STEPS], part[[HEART_RATE, SPEED]], value = found[:STEPS, order], np.nan, found[STEPS, order]
        if kind == "ascent_m":
            part[FLOORS] = value / FLOOR_M
        else:
            # Each new day or watch starts above all that came before, so one running maximum serves them all.
            begins = (np.diff(day[order], prepend=-1) != 0) | (np.diff(part[SOURCE], prepend=-1) != 0)
            begins |= _resets(value, begins)
            highest = np.maximum.accumulate(value + begins.cumsum() * ABOVE_ANY_COUNT)
            part[STEPS] = np.where(begins, value, np.diff(highest, prepend=0))
        parts.append(part.compress(part[TIME] >= start, axis=1))
    return np.concatenate(parts, axis=1)


def _resets(total: Floats, begins: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Where a counter started again: it fell far, and did not come straight back as after a glitch."""
    before = np.roll(total, 1)
    fell = (total < before / 2) & (before - total > LARGEST_STEP_BACK)
    return fell & ((np.roll(total, -1) < before) | np.roll(begins, -1))
