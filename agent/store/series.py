"""Per-second and per-beat values.

`samples` is zlib over little-endian int32 milliseconds since the sample before, then as many float32 values.
"""

import sqlite3
import zlib
from itertools import pairwise

import numpy as np

from agent.clock import Boot
from agent.store import heart_days, people
from agent.store.database import Store
from agent.store.sources import Source, precedence, winners
from agent.times import HOUR
from drivers.readings import Floats, Series, SeriesKind
from drivers.zones import offset_at

GAP_S = 30


def save(store: Store, source: Source, kind: SeriesKind, series: Series, boot: Boot | None = None) -> None:
    """With `boot`, the times are by an unsynchronised clock, and stay out of sight until `correct_clock`."""
    if not len(series):
        return
    cuts = ((np.diff(series.time // HOUR) != 0) | (np.diff(series.utc_offset) != 0)).nonzero()[0] + 1
    unsure = (boot.id, boot.began) if boot else (None, None)
    rows = [series[first:end] for first, end in pairwise([0, *cuts.tolist(), len(series)])]
    with store.write():
        store.change_many(
            "INSERT INTO series VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [(source.person_id, source.id, kind, *_pack(row), *unsure) for row in rows],
        )
        if not boot and kind != "temperature":
            heart_days.mark(store, source.person_id, [(row.time.item(0), row.time.item(-1)) for row in rows])


def correct_clock(store: Store, boot: Boot) -> None:
    """The clock is now right: move what was recorded earlier in this boot by as much as it stepped."""
    with store.write():
        query = "SELECT rowid, start + ? - boot_began FROM series WHERE boot_id = ? AND +person_id = ?"
        for person in people.everyone(store):
            if moved := store.execute(query, boot.began, boot.id, person.id).fetchall():
                store.change_many(
                    """UPDATE series SET start = ?, utc_offset = ?, boot_id = NULL, boot_began = NULL
                    WHERE rowid = ?""",
                    [(start, offset_at(start, person.zone), row) for row, start in moved],
                )
                heart_days.mark(store, person.id, [(start, start + HOUR) for _, start in moved])
                people.touch(store, person.id)


def undated(store: Store) -> list[tuple[int, str, float]]:
    """Person, boot and first stamp of what was recorded under a clock that was never synchronised."""
    query = """SELECT person_id, boot_id, min(start) FROM series INDEXED BY series_by_boot
        WHERE boot_id IS NOT NULL GROUP BY boot_id, person_id"""
    return store.execute(query).fetchall()


def read(
    store: Store, person_id: int, kind: SeriesKind, start: float, end: float, *, with_minutes: bool = True
) -> Series:
    """The values from `start` until `end`, from the best source of each stretch."""
    margin = start - GAP_S, end + GAP_S
    parts = [np.empty((4, 0))]
    for source_id, first, utc_offset, samples in store.execute(
        """SELECT source_id, start, utc_offset, samples FROM series
        WHERE person_id = ? AND kind = ? AND start BETWEEN ? AND ? AND boot_id IS NULL""",
        *(person_id, kind, margin[0] - HOUR, margin[1]),
    ):
        parts.append(np.stack(np.broadcast_arrays(*_unpack(first, samples), utc_offset, source_id)))
    if kind == "heart_rate" and with_minutes:
        parts.append(
            store.columns(
                """SELECT time, heart_rate, utc_offset, source_id FROM minutes
                WHERE person_id = ? AND time BETWEEN ? AND ? AND heart_rate IS NOT NULL""",
                *(person_id, *margin),
            )
        )
    table = np.concatenate(parts, axis=1)
    if kind == "heart_rate":
        table[0] = np.floor(table[0])
    time, value, offset, source_ids = table[:, table[0].argsort(kind="stable")]
    keep = winners(time, precedence(store, source_ids), GAP_S) & (time >= start) & (time < end)
    series = Series(time, value, offset.astype(np.int64))[keep]
    return series[np.diff(series.time, append=np.inf) > 0] if kind == "heart_rate" else series


def span(store: Store, person_id: int, kind: SeriesKind) -> tuple[float, float] | None:
    """Times between which all values of this kind lie."""
    packed = "FROM series WHERE person_id = ?1 AND kind = ?2"
    by_minute = "FROM minutes WHERE person_id = ?1 AND ?2 = 'heart_rate'"
    query = f"""SELECT (SELECT min(start) {packed}), (SELECT max(start) {packed}),
        (SELECT min(time) {by_minute}), (SELECT max(time) {by_minute})"""
    ends = [end for end in store.execute(query, person_id, kind).fetchall()[0] if end is not None]
    return (min(ends) - 1, max(ends) + HOUR + 1) if ends else None


def last_beat(store: Store, person_id: int, source_key: str, since: float) -> float | None:
    """The time of this source's last beat, unless that was over an hour before `since`."""
    row = store.execute(
        """SELECT start, samples FROM series JOIN sources ON sources.id = source_id
        WHERE series.person_id = ? AND kind = 'rr' AND start > ? AND key = ? AND boot_id IS NULL
        ORDER BY start DESC LIMIT 1""",
        *(person_id, since - HOUR, source_key),
    ).fetchall()
    return _unpack(*row[0])[0].item(-1) if row else None


def _pack(series: Series) -> tuple[float, int, bytes]:
    milliseconds = np.rint(series.time * 1000)
    steps = np.diff(milliseconds, prepend=milliseconds[0])
    packed = steps.astype("<i4").tobytes() + series.value.astype("<f4").tobytes()
    return milliseconds[0].item() / 1000, series.utc_offset[0].item(), zlib.compress(packed, 1)


def _unpack(start: float, samples: bytes) -> tuple[Floats, Floats]:
    try:
        steps, values = np.frombuffer(zlib.decompress(samples), "<i4").reshape(2, -1)
    except zlib.error:  # SQLite's own checks do not look into a value
        raise sqlite3.DataError(f"the row of `series` that starts at {start} is damaged") from None
    return (round(start * 1000) + steps.cumsum(dtype=np.int64)) / 1000, values.view("<f4").astype(np.float64)
