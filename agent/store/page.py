"""What the page keeps and reads: the data behind its charts, and its address."""

import msgspec
import numpy as np

from agent.store.database import Store
from agent.store.people import Person
from drivers.readings import Floats


def save_chart_data(store: Store, person: Person, data: object) -> None:
    store.change(
        """INSERT INTO chart_data SELECT id, ?2, ?3 FROM people WHERE id = ?1 ON CONFLICT DO UPDATE
        SET revision = excluded.revision, payload = excluded.payload WHERE revision <= excluded.revision""",
        *(person.id, person.revision, msgspec.json.encode(data).decode()),
    )


def chart_data(store: Store, person: Person) -> str | None:
    payload: str | None = store.value("SELECT payload FROM chart_data WHERE person_id = ?", person.id)
    return payload


def pressures(store: Store, person: Person, end: float) -> Floats:
    """Time, local time, systolic and diastolic of all readings before `end`, oldest first."""
    query = (
        "SELECT time, time + utc_offset, systolic, diastolic FROM readings WHERE person_id = ? AND time < ?"
    )
    table = np.fromiter(store.execute(query, person.id, end), (np.float64, 4))  # a row at a time, for memory
    return table[table[:, 0].argsort()].T


def note_address(store: Store, url: str) -> None:
    """Empty while the page is not being served."""
    store.change("INSERT OR REPLACE INTO meta VALUES ('page', ?)", url)


def address(store: Store) -> str | None:
    return store.recall("page") or None
