"""Which personal advice was on show, and from when."""

from collections.abc import Collection

from agent.store.database import Store
from agent.store.people import Person


def standing(store: Store, person_id: int, at: float) -> dict[str, float]:
    """The factors being advised at this time, and when each first was."""
    query = """SELECT factor, given_at FROM advice_given
        WHERE person_id = ?1 AND given_at <= ?2 AND (withdrawn_at IS NULL OR withdrawn_at > ?2)"""
    return dict(store.execute(query, person_id, at))


def record(store: Store, person: Person, at: float, given: Collection[str], turned: Collection[str]) -> None:
    """Does nothing if the person's data has changed since the advice was computed."""
    with store.write():
        if store.value("SELECT due_revision FROM people WHERE id = ?", person.id) != person.due_revision:
            return
        store.change_many(
            "INSERT INTO advice_given VALUES (?, ?, ?, NULL) ON CONFLICT DO NOTHING",
            [(person.id, factor, at) for factor in given],
        )
        store.change_many(
            """UPDATE advice_given SET withdrawn_at = ?
            WHERE person_id = ? AND factor = ? AND withdrawn_at IS NULL""",
            [(at, person.id, factor) for factor in turned],
        )
