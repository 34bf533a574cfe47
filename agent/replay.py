"""Sends cuff readings again, for a subscriber that has missed some."""

from datetime import datetime

from agent.intake.cuff import zone_of
from agent.store import outbox, pressure
from agent.store.database import Store
from drivers.zones import in_zone


def replay(store: Store, person_id: int | None, since: datetime) -> int:
    """Queue those that were taken, or arrived, at or after this time, oldest first."""
    start = in_zone(since, zone_of(store, person_id))
    with store.write():
        announced = pressure.announced(store)
        due = [
            each
            for each in pressure.readings(store, person_id)
            if each.id in announced and max(each.received, each.time or each.received) >= start
        ]
        for reading in due:
            outbox.put(store, person_id, "reading", reading)
    return len(due)
