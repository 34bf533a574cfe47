"""Removes every trace of a person from one database."""

import json

from agent.store import people
from agent.store.database import Store
from agent.store.people import Person


def record_ids(store: Store, person: Person) -> list[str]:
    query = "SELECT id FROM pressure_records WHERE person_id = ?"
    return [record_id for (record_id,) in store.execute(query, person.id)]


def remove(store: Store, slug: str, claimed: list[str]) -> None:
    """`claimed` are the ids of their pressure records, which a backup or a message may show as unassigned."""
    among, ids = "IN (SELECT value FROM json_each(?))", json.dumps(claimed)
    with store.write():
        for person in people.everyone(store):
            if person.slug == slug:
                people.remove(store, person)
        store.change(f"DELETE FROM pressure_records WHERE id {among}", ids)
        store.change(f"DELETE FROM notices WHERE id {among}", ids)
        store.change(f"DELETE FROM outbox WHERE json_extract(payload, '$.id') {among}", ids)
        store.change(
            "DELETE FROM problems WHERE part = 'results ' || ?1 OR instr(text, 'inbox/' || ?1 || '/')", slug
        )


def forget_topics(store: Store, slug: str) -> None:
    store.change("DELETE FROM retained WHERE instr(topic, ?)", slug)


def compact(store: Store) -> bool:
    """Deleted rows linger in the gaps of pages and in the WAL. False if a reader holds on to the old ones."""
    with store.exclusive():
        store.execute("VACUUM")
        return not store.value("PRAGMA wal_checkpoint(TRUNCATE)")
