"""A cuff's readings: whose they are, whether their time can be trusted, and their messages."""

import time
from dataclasses import replace
from datetime import date, datetime, tzinfo
from zoneinfo import ZoneInfo

import msgspec

from agent import clock
from agent.intake import alerts
from agent.store import devices, outbox, people, pressure, sources
from agent.store.database import Store
from agent.store.devices import Device
from agent.store.people import Person
from agent.store.pressure import Record
from agent.store.sources import Source
from agent.times import DAY
from drivers.readings import Pressure, Rank
from drivers.zones import in_zone

FIRST_PLAUSIBLE_YEAR = 2010
CLOCK_RESET_S = 300 * DAY  # a cuff whose stamps go back this far has lost its time with its batteries


def source_of(store: Store, address: str) -> Source:
    return sources.source(store, None, f"cuff {address}", Rank.DEVICE)


def zone_of(store: Store, person_id: int | None) -> tzinfo:
    person = people.by_id(store, person_id)
    return person.zone if person else ZoneInfo(people.system_zone())


def wall_clock(zone: tzinfo) -> datetime | None:
    return datetime.now(zone).replace(tzinfo=None) if clock.synchronised() else None


def receive(store: Store, device: Device, reading: Pressure) -> bool:
    """Commit one reading, with its message if its owner is settled. True if it is new."""
    with store.write():
        device = devices.find(store, device.address) or msgspec.structs.replace(
            device, shared=True, person_id=None
        )
        source = source_of(store, device.address)
        owner = devices.slot_owners(store, device.address).get(reading.slot)
        undecided = owner is None and _only_slot(store, device, source, reading.slot)
        zone = zone_of(store, owner or device.person_id)
        if reading.time is None and not reading.raw_stamp:
            # Without any stamp, equal values on different days would pass for one reading sent twice.
            reading = replace(reading, raw_stamp=f"arrived {date.today()}")
        record_id = pressure.add(
            *(store, source, owner, reading, zone),
            trusted=_trusted(reading, zone, pressure.newest_time(store, source, device.settled_through)),
            state="awaiting_owner" if undecided else "kept",
        )
        if record_id and not undecided:
            if owner:
                pressure.match(store, owner, [(reading.systolic, reading.diastolic)])
            _announce(store, record_id)
        return record_id is not None


def end_transfer(store: Store, address: str, *, complete: bool) -> None:
    """Settle whose the new readings are. Also called at start, for a transfer that a crash cut short."""
    with store.write():
        if not (device := devices.find(store, address)):
            return
        source = source_of(store, address)
        arrived = pressure.arrived_after(store, source, device.settled_through)
        for record in arrived:
            if record.state == "awaiting_owner":
                _settle(store, device, source, record)
        if arrived and device.transfers:
            # Cuff clocks go wrong, so the newest reading counts as fresh whatever its stamp says.
            newest = max(
                arrived, key=lambda each: (each.time is None, each.time or 0, each.raw_stamp, each.number)
            )
            if time.time() - newest.received_at < alerts.FRESH_S:
                alerts.check(store, pressure.record(store, newest.id))
        if arrived or complete:
            last = arrived[-1].number if arrived else None
            devices.update(store, address, transfers=device.transfers + 1, settled_through=last)


def claim(store: Store, records: list[Record], person: Person) -> None:
    """Give readings to a person, whose subscribers then hear of those that came from a cuff."""
    with store.write():
        pressure.give(store, records, person)
        for record in sorted(records, key=lambda each: each.time or 0):
            if record.state != "kept" and record.person_id != person.id:
                _announce(store, record.id)


def claim_slot(store: Store, address: str, slot: int, person: Person) -> int:
    """From now on this slot is a person's, with the readings that have waited in it."""
    with store.write():
        devices.give_slot(store, address, slot, person.id)
        waiting = pressure.unassigned_in_slot(store, source_of(store, address), slot)
        claim(store, waiting, person)
    return len(waiting)


def _only_slot(store: Store, device: Device, source: Source, slot: int) -> bool:
    known = pressure.slots_shown(store, source) | set(devices.slot_owners(store, device.address))
    return not device.shared and device.person_id is not None and known <= {slot}


def _settle(store: Store, device: Device, source: Source, record: Record) -> None:
    owner = devices.slot_owners(store, device.address).get(record.slot)
    if owner is None and _only_slot(store, device, source, record.slot):
        owner = device.person_id
    if person := people.by_id(store, owner):
        devices.give_slot(store, device.address, record.slot, person.id)
        pressure.give(store, [record], person)
    _announce(store, record.id)


def _announce(store: Store, record_id: str) -> None:
    """Queue a reading's message, unless another source has already brought that reading."""
    record = pressure.record(store, record_id)
    reading = pressure.reading_of(store, record) if record.reading == record.id else None
    pressure.mark(store, record_id, state="announced" if reading else "kept")
    if reading:
        outbox.put(store, record.person_id, "reading", reading)
    alerts.check_last_hour(store, record.person_id)
    people.touch(store, record.person_id)


def _trusted(reading: Pressure, zone: tzinfo, newest_before: float | None) -> bool:
    stamp = reading.time
    if stamp is None or stamp.year < FIRST_PLAUSIBLE_YEAR or stamp.timetuple()[1:5] == (1, 1, 0, 0):
        return False
    when = in_zone(stamp, zone).timestamp()
    in_future = clock.synchronised() and when > time.time() + alerts.CLOCK_AHEAD_S
    return not in_future and when > (newest_before or 0) - CLOCK_RESET_S
