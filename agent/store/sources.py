"""Where each row came from, and which source wins where several cover the same time."""

import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.store.database import Store
from drivers.readings import Floats, Rank


@dataclass(frozen=True, slots=True)
class Source:
    id: int
    person_id: int | None
    key: str


def source(store: Store, person_id: int | None, key: str, rank: Rank) -> Source:
    query = "SELECT id FROM sources WHERE key = ? AND rank = ? AND person_id IS ?"
    with store.write():
        found = store.value(query, key, rank, person_id) or store.value(
            "INSERT INTO sources (key, rank, person_id) VALUES (?, ?, ?) RETURNING id", key, rank, person_id
        )
    return Source(found, person_id, key)


def file_key(sha256: str) -> str:
    return f"file {sha256}"


def knows_file(store: Store, person_id: int, sha256: str) -> bool:
    return options_of_file(store, person_id, sha256) is not None


def options_of_file(store: Store, person_id: int, sha256: str) -> str | None:
    """How a file was read. None if it has not been imported."""
    query = "SELECT options FROM files WHERE person_id = ? AND sha256 = ?"
    options: str | None = store.value(query, person_id, sha256)
    return options


def note_file(store: Store, person_id: int, sha256: str, options: str = "") -> None:
    store.change("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", person_id, sha256, time.time(), options)


def forget_file(store: Store, person_id: int, sha256: str) -> None:
    """Take back what a table gave. Readings that were deleted stay, so that they stay deleted."""
    with store.write():
        own = "person_id = ?1 AND source_id IN (SELECT id FROM sources WHERE person_id = ?1 AND key = ?2)"
        store.change(f"DELETE FROM pressure_records WHERE {own} AND NOT deleted", person_id, file_key(sha256))
        for table in ("minutes", "series", "days", "sleep"):
            store.change(f"DELETE FROM {table} WHERE {own}", person_id, file_key(sha256))
        store.change("DELETE FROM files WHERE person_id = ? AND sha256 = ?", person_id, sha256)


def precedence(store: Store, source_ids: Floats) -> Floats:
    """For each id, a number that is lower for the better source: its rank, and a fraction to break ties.

    Ties go by key, so the order of import never matters.
    """
    ids, which = np.unique(source_ids, return_inverse=True)
    order = store.columns(
        """SELECT rank + (row_number() OVER (ORDER BY key) - 1.0) / count(*) OVER ()
        FROM sources WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id""",
        str(ids.astype(np.int64).tolist()),
    )
    return np.asarray(order[0][which])


def winners(times: Floats, order: Floats, gap: float) -> NDArray[np.bool_]:
    """Which samples, given in order of time, lie in no stretch that a better source covers.

    A stretch lasts while its source's samples are at most `gap` seconds apart.
    """
    if not len(order) or order.min() == order.max():
        return np.ones(len(order), dtype=bool)
    worst_first = (-order).argsort(kind="stable")
    time, own = times[worst_first], order[worst_first]
    breaks = ((np.diff(time) > gap) | (np.diff(own) != 0)).nonzero()[0]
    first, last = np.append(0, breaks + 1), np.append(breaks, len(time) - 1)
    low, high = times.searchsorted(time[first]), times.searchsorted(time[last], side="right")
    owner, shared = order.copy(), (high - low > last - first + 1).nonzero()[0]
    for stretches in filter(len, np.split(shared, np.diff(own[first[shared]]).nonzero()[0] + 1)):
        edges = np.column_stack([low[stretches], high[stretches]]).ravel()  # all of one source
        inside = (np.arange(len(edges) - 1) % 2 == 0).repeat(np.diff(edges))
        covered = owner[edges[0] : edges[-1]]
        np.minimum(covered, own[first[stretches[0]]], out=covered, where=inside)
    return np.asarray(owner == order)
