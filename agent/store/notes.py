"""What a person wrote down about a time, such as a change of treatment."""

from datetime import datetime
from math import inf

import msgspec

from agent.errors import Failure
from agent.store import people
from agent.store.database import Store
from agent.times import local_time
from drivers.zones import offset_of

LONGEST = 2000


class Note(msgspec.Struct, frozen=True):
    id: int
    time: datetime
    text: str
    treatment: bool


def add(store: Store, person_id: int, time: datetime, text: str, treatment: bool = False) -> Note:
    """The same text at the same time is one note, and stays a change of treatment once it is one."""
    text = text.strip().encode(errors="replace").decode()
    if not 0 < len(text) <= LONGEST:
        raise Failure(f"A note needs 1 to {LONGEST} characters.")
    with store.write():
        note_id, treatment = store.execute(
            """INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET treatment = max(treatment, excluded.treatment)
            RETURNING id, treatment""",
            *(person_id, time.timestamp(), offset_of(time), text, treatment),
        ).fetchall()[0]
        people.touch(store, person_id)
    return Note(note_id, time, text, bool(treatment))


def between(store: Store, person_id: int, start: float = -inf, end: float = inf) -> list[Note]:
    rows = store.execute(
        """SELECT id, time, utc_offset, text, treatment FROM notes
        WHERE person_id = ? AND time >= ? AND time < ? ORDER BY time, id""",
        *(person_id, start, end),
    )
    return [
        Note(number, local_time(time, offset), text, bool(flag)) for number, time, offset, text, flag in rows
    ]


def treatment_changes(store: Store, person_id: int, end: float) -> list[float]:
    """Their times, oldest first."""
    return [note.time.timestamp() for note in between(store, person_id, end=end) if note.treatment]


def delete(store: Store, person_id: int, note_id: int) -> None:
    with store.write():
        if not store.change("DELETE FROM notes WHERE person_id = ? AND id = ?", person_id, note_id):
            raise Failure(f"There is no note {note_id}. `cardiod note list` shows the ids.")
        people.touch(store, person_id)
