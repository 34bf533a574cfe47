"""Which days have heart rate, and the digest of each, so that years of beats need not be read again."""

from collections.abc import Iterable
from typing import NamedTuple

from agent.store.database import Store
from agent.times import DAY, HOUR

MARGIN_S = 2 * HOUR  # data this near a day bears on its digest


class HeartDay(NamedTuple):
    day: int
    last: float
    changes: int
    digest: str | None


def mark(store: Store, person_id: int | None, spans: Iterable[tuple[float, float]]) -> None:
    """Note new data from the first to the last time of each span."""
    days: dict[int, tuple[float, float]] = {}
    for first, last in spans:
        for day in range(int((first - MARGIN_S) // DAY), int((last + MARGIN_S) // DAY) + 1):
            earliest, latest = days.get(day, (first, last))
            days[day] = min(first, earliest), max(last, latest)
    store.change_many(
        """INSERT INTO heart_days (person_id, day, first, last) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET
        first = min(first, excluded.first), last = max(last, excluded.last),
        changes = changes + 1, digest = NULL""",
        [(person_id, day, *span) for day, span in days.items()],
    )


def latest(store: Store, person_id: int, before: float, count: int, method: int) -> list[HeartDay]:
    """Oldest first. A digest that another method made counts as missing."""
    rows = store.execute(
        """SELECT day, last, changes, iif(method = ?, digest, NULL) FROM heart_days
        WHERE person_id = ? AND day <= ? AND first < ? ORDER BY day DESC LIMIT ?""",
        *(method, person_id, before // DAY, before, count),
    )
    return [HeartDay(*row) for row in rows][::-1]


def keep(store: Store, person_id: int, days: list[HeartDay], method: int) -> None:
    """Store the digests of those that have not changed in the meantime."""
    store.change_many(
        "UPDATE heart_days SET method = ?, digest = ? WHERE person_id = ? AND day = ? AND changes = ?",
        [(method, each.digest, person_id, each.day, each.changes) for each in days],
    )
