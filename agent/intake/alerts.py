"""Alerts for very high and low readings. They act on one measured reading, whatever any model says."""

import time

from agent.store import notices, people, pressure
from agent.store.database import Store
from agent.store.notices import Notice
from agent.store.people import Person
from agent.store.pressure import Reading, Record
from agent.times import CLOCK_AHEAD_S, HOUR

FRESH_S = HOUR

EMERGENCY = (
    "With chest pain, breathlessness, back pain, numbness, weakness, changed vision or trouble speaking, "
    "call emergency services now and do not wait for it to fall."
)
VERY_HIGH = (
    "is very high. Wait 1 to 2 minutes and repeat the measurement. "
    f"If it is still this high, contact a clinician as soon as possible. {EMERGENCY}"
)
HIGH_IN_PREGNANCY = (
    "is high in pregnancy. Wait 1 to 2 minutes and repeat the measurement. If it is still this high, "
    f"contact your midwife or clinician today; from 160/110, call emergency services. {EMERGENCY}"
)
LOW = "is low. That is often harmless; see a clinician if dizziness or fainting keeps coming."


def check_last_hour(store: Store, person_id: int | None) -> None:
    now = time.time()
    for record in pressure.measured_between(store, person_id, now - FRESH_S, now + CLOCK_AHEAD_S):
        if record.state != "awaiting_owner":
            check(store, record)


def is_from_last_hour(record: Record) -> bool:
    return record.time is not None and -CLOCK_AHEAD_S <= time.time() - record.time <= FRESH_S


def check(store: Store, record: Record) -> None:
    """Alert for this fresh record if it is extreme, once for all the sources that gave it."""
    with store.write():
        reading = pressure.reading_of(store, record)
        alert = reading and alert_for(reading, people.by_id(store, record.person_id))
        if alert and not any(each.alerted for each in pressure.of_reading(store, alert.id)):
            notices.give(store, record.person_id, alert, "alert")
            pressure.mark(store, record.id, alerted=True)


def alert_for(reading: Reading, person: Person | None) -> Notice | None:
    systolic, diastolic = reading.systolic, reading.diastolic
    if person and person.pregnant and (systolic >= 140 or diastolic >= 90):
        kind, advice = "very_high", HIGH_IN_PREGNANCY
    elif systolic >= 180 or diastolic >= 120:
        kind, advice = "very_high", VERY_HIGH
    elif systolic < 90 or diastolic < 60:
        kind, advice = "low", LOW
    else:
        return None
    return Notice(
        reading.id, reading.time or reading.received, kind, f"{systolic:.0f}/{diastolic:.0f} mmHg {advice}"
    )
