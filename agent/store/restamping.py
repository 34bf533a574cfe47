"""Puts right what the host's clock stamped while it was wrong."""

from agent.clock import Boot
from agent.store import pressure
from agent.store.database import Store
from agent.store.pressure import Record

OWN_STAMPS = {
    "advice_given": ("given_at", "withdrawn_at"),
    "devices": ("last_seen",),
    "notices": ("given_at",),
}


def note_early(store: Store, record_id: str, boot: Boot) -> None:
    query = "INSERT INTO early_arrivals SELECT number, ?, ? FROM pressure_records WHERE id = ?"
    store.change(query, boot.id, boot.began, record_id)


def take_early(store: Store, boot: Boot) -> list[tuple[Record, float]]:
    """Each record that came early, with the latest time at which it can have come."""
    with store.write():
        exact = dict(
            store.execute(
                """UPDATE pressure_records SET received_at = received_at + ? - boot_began FROM early_arrivals
                WHERE early_arrivals.number = pressure_records.number AND boot_id = ?
                RETURNING id, received_at""",
                *(boot.began, boot.id),
            )
        )
        early = pressure.records(store, "number IN (SELECT number FROM early_arrivals)")
        store.change("DELETE FROM early_arrivals")
    return [(record, exact.get(record.id, boot.began)) for record in early]


def pull_back(store: Store, now: float) -> None:
    """What a clock that ran ahead has stamped would otherwise hold back advice and notices until then."""
    with store.write():
        for table, columns in OWN_STAMPS.items():
            for column in columns:
                store.change(f"UPDATE {table} SET {column} = ?1 WHERE {column} > ?1", now)


def is_due(store: Store, boot: Boot) -> bool:
    query = "SELECT 1 FROM early_arrivals UNION ALL SELECT 1 FROM series WHERE boot_id = ? LIMIT 1"
    return bool(store.value(query, boot.id))
