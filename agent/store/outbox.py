"""Messages that must reach the broker at least once."""

import msgspec

from agent.store.database import Store
from agent.store.people import UNASSIGNED


class Message(msgspec.Struct, frozen=True):
    id: int
    topic: str  # below the node's own prefix
    payload: str


def put(store: Store, person_id: int | None, kind: str, payload: object) -> None:
    encoded = msgspec.json.encode(payload).decode()
    store.change("INSERT INTO outbox VALUES (NULL, ?, ?, ?)", person_id, kind, encoded)


def oldest(store: Store, per_topic: int) -> list[Message]:
    """The head of every topic's queue, so that a long or refused one holds up no other."""
    return store.rows(
        Message,
        f"""SELECT outbox.id, ifnull(slug, '{UNASSIGNED}') || '/' || queue.kind AS topic, payload
        FROM (SELECT DISTINCT person_id, kind FROM outbox) AS queue
        JOIN outbox ON outbox.id IN (
            SELECT id FROM outbox WHERE person_id IS queue.person_id AND kind = queue.kind ORDER BY id LIMIT ?
        )
        LEFT JOIN people ON people.id = queue.person_id ORDER BY outbox.id""",
        per_topic,
    )


def remove(store: Store, ids: list[int]) -> None:
    store.change_many("DELETE FROM outbox WHERE id = ?", [(each,) for each in ids])


def waiting(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM outbox"))


def retained_topics(store: Store) -> set[str]:
    return {topic for (topic,) in store.execute("SELECT topic FROM retained")}


def note_retained(store: Store, added: set[str], cleared: set[str]) -> None:
    with store.write():
        store.change_many("INSERT OR IGNORE INTO retained VALUES (?)", [(topic,) for topic in added])
        store.change_many("DELETE FROM retained WHERE topic = ?", [(topic,) for topic in cleared])
