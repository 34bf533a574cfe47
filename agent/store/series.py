"""Per-second and per-beat values.

`samples` is zlib over little-endian int32 milliseconds since the sample before, then as many float32 values.
"""

import zlib
from itertools import pairwise

import numpy as np

from agent.clock import Boot
from agent.store import people
from agent.store.database import Store
from agent.store.sources import Source, precedence, winners
from agent.times import HOUR
from drivers.readings import Floats, Series, SeriesKind

GAP_S = 30


def save(store: Store, source: Source, kind: SeriesKind, series: Series, boot: Boot | None = None) -> None:
    """With `boot`, the times are by an unsynchronised clock, and stay out of sight until `correct_clock`."""
    if not len(series):
        return
    cuts = ((np.diff(series.time // HOUR) != 0) | (np.diff(series.utc_offset) != 0)).nonzero()[0] + 1
    unsure = (boot.id, boot.began) if boot else (None, None)
    store.change_many(
        "INSERT INTO series VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (source.person_id, source.id, kind, *_pack(series[first:end]), *unsure)
            for first, end in pairwise([0, *cuts.tolist(), len(series)])
        ],
    )


def correct_clock(store: Store, boot: Boot) -> None:
    """The clock is now right: move what was recorded earlier in this boot by as much as it stepped."""
    with store.write():
        moved = store.execute(
            """UPDATE series SET start = start + ? - boot_began, boot_id = NULL, boot_began = NULL
            WHERE boot_id = ? RETURNING person_id""",
            boot.began,
            boot.id,
        )
        for (person_id,) in set(moved):
            people.touch(store, person_id)


def read(store: Store, person_id: int, kind: SeriesKind, start: float, end: float) -> Series:
    """The values from `start` until `end`, from the best source of each stretch."""
    margin = start - GAP_S, end + GAP_S
    parts = [np.empty((4, 0))]
    for source_id, first, utc_offset, samples in store.execute(
        """SELECT source_id, start, utc_offset, samples FROM series
        WHERE person_id = ? AND kind = ? AND start BETWEEN ? AND ? AND boot_id IS NULL""",
        *(person_id, kind, margin[0] - HOUR, margin[1]),
    ):
        parts.append(np.stack(np.broadcast_arrays(*_unpack(first, samples), utc_offset, source_id)))
    if kind == "heart_rate":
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


def _pack(series: Series) -> tuple[float, int, bytes]:
    milliseconds = np.rint(series.time * 1000)
    steps = np.diff(milliseconds, prepend=milliseconds[0])
    packed = steps.astype("<i4").tobytes() + series.value.astype("<f4").tobytes()
    return milliseconds[0].item() / 1000, series.utc_offset[0].item(), zlib.compress(packed, 1)


def _unpack(start: float, samples: bytes) -> tuple[Floats, Floats]:
    steps, values = np.frombuffer(zlib.decompress(samples), "<i4").reshape(2, -1)
    return (round(start * 1000) + steps.cumsum(dtype=np.int64)) / 1000, values.view("<f4").astype(np.float64)
