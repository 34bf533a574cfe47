"""Readings that someone types in."""

from datetime import datetime

from agent.errors import Failure
from agent.intake import alerts
from agent.store import people, pressure, sources
from agent.store.database import Store
from agent.store.people import Person
from agent.store.pressure import Reading
from drivers.readings import Pressure, Rank
from drivers.zones import in_zone


def add(
    store: Store, person: Person, at: datetime | None, systolic: float, diastolic: float, pulse: float | None
) -> tuple[Reading, str | None]:
    """The stored reading, and what to do about it if it is extreme."""
    now = datetime.now(person.zone)
    moment = in_zone(at, person.zone) if at else now.replace(microsecond=0)
    typed = Pressure(time=moment, systolic=systolic, diastolic=diastolic, pulse=pulse)
    if not typed.plausible:
        raise Failure(f"{systolic}/{diastolic} is no plausible pressure in mmHg. The systolic comes first.")
    if moment > now:
        raise Failure(f"{moment.isoformat()} is in the future.")
    with store.write():
        source = sources.source(store, person.id, "typed", Rank.TABLE)
        record_id = pressure.add(store, source, person.id, typed, person.zone)
        pressure.match(store, person.id, [(systolic, diastolic)])
        if not (reading := record_id and pressure.reading_of(store, pressure.record(store, record_id))):
            raise Failure("That reading is already stored, or was deleted.")
        alerts.check_last_hour(store, person.id)
        people.touch(store, person.id)
    alert = alerts.alert_for(reading, person)
    return reading, alert.text if alert and (now - moment).total_seconds() < alerts.FRESH_S else None
