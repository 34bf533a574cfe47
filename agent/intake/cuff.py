"""A cuff's readings: whose they are, whether their time can be trusted, and their messages."""

import copy
import time
from datetime import date, datetime, tzinfo
from zoneinfo import ZoneInfo

from agent import clock
from agent.intake import alerts
from agent.store import device_use, devices, outbox, people, pressure, restamping, sources
from agent.store.database import Store
from agent.store.devices import Device
from agent.store.people import Person
from agent.store.pressure import Record
from agent.store.sources import Source
from agent.times import CLOCK_AHEAD_S, DAY
from drivers.readings import NO_SLOT, Pressure, Rank
from drivers.zones import in_zone

FIRST_PLAUSIBLE_YEAR = 2010
CLOCK_RESET_S = 300 * DAY  # a cuff whose stamps go back this far has lost its time with its batteries
USELESS_SKEW_S, FACTORY_DATE_S = DAY, 3 * 365 * DAY


def source_of(store: Store, address: str) -> Source:
    return sources.source(store, None, device_use.cuff_key(address), Rank.DEVICE)


def zone_of(store: Store, person_id: int | None) -> tzinfo:
    person = people.by_id(store, person_id)
    return person.zone if person else ZoneInfo(people.system_zone())


def wall_clock(zone: tzinfo) -> datetime | None:
    return datetime.now(zone).replace(tzinfo=None) if clock.synchronised() else None


def adopt(store: Store, device: Device, users: dict[int, Person]) -> None:
    """Remember a cuff that was just paired. What it gave under an earlier pairing is not new."""
    with store.write():
        end_transfer(store, device.address, complete=False)
        devices.save(store, device)
        if earlier := pressure.arrived_after(store, source_of(store, device.address), 0):
            devices.update(store, device.address, settled_through=earlier[-1].number)
        for slot, owner in users.items():
            claim_slot(store, device.address, slot, owner)


def receive_memory(store: Store, device: Device, readings: list[Pressure]) -> bool:
    """Commit a cuff's whole memory at once. True if any of it is new."""
    with store.write():
        # Those that came through the standard service, before its model was known, had no user.
        earlier = device_use.stamped_without_slot(store, source_of(store, device.address))
        fresh = [each for each in readings if _minute_and_values(each) not in earlier]
        return sum(receive(store, device, each) for each in fresh) > 0


def receive(store: Store, device: Device, reading: Pressure) -> bool:
    """Commit one reading, with its message if its owner is settled. True if it is new."""
    with store.write():
        device = devices.find(store, device.address) or copy.replace(device, shared=True, person_id=None)
        source = source_of(store, device.address)
        owner = devices.slot_owners(store, device.address).get(reading.slot)
        undecided = owner is None and _only_slot(store, device, source, reading.slot)
        zone = zone_of(store, owner or device.person_id)
        if reading.time is None and not reading.raw_stamp:
            # Without any stamp, equal values on different days would pass for one reading sent twice.
            reading = copy.replace(reading, raw_stamp=f"arrived {date.today()}")
        # A memory marks the records of an unset clock itself, and may go back years.
        newest = None if device.model else pressure.newest_time(store, source, device.settled_through)
        record_id = pressure.add(
            *(store, source, owner, reading, zone),
            trusted=_trusted(reading, zone, newest),
            state="awaiting_owner" if undecided else "kept",
        )
        if record_id and not clock.synchronised():
            restamping.note_early(store, record_id, clock.this_boot())
        if record_id and not undecided:
            if owner:
                pressure.match(store, owner, [(reading.systolic, reading.diastolic)])
            _announce(store, record_id)
        return record_id is not None


def end_transfer(
    store: Store, address: str, *, complete: bool, skew_s: float | None = None, just_now: bool = False
) -> None:
    """Settle whose the new readings are. Also called at start, for a transfer that a crash cut short."""
    with store.write():
        if not (device := devices.find(store, address)):
            return
        source = source_of(store, address)
        arrived = pressure.arrived_after(store, source, device.settled_through)
        newest = _newest(arrived) if arrived and device.transfers else None
        _note_skew(store, device, skew_s, newest)
        if skew_s is not None and abs(skew_s) > USELESS_SKEW_S:
            _distrust(store, device, arrived, skew_s)
        for record in arrived:
            if record.state == "awaiting_owner":
                _settle(store, device, source, pressure.record(store, record.id))
        # Cuff clocks go wrong, so the newest reading counts as fresh whatever its stamp says.
        if newest and (just_now or time.time() - newest.received_at < alerts.FRESH_S):
            alerts.check(store, pressure.record(store, newest.id))
        if arrived or complete:
            last = arrived[-1].number if arrived else None
            devices.update(store, address, transfers=device.transfers + 1, settled_through=last)


def review_early(store: Store, boot: clock.Boot) -> None:
    """The host's clock is now right, and can judge the stamps of what came before it was."""
    with store.write():
        for record, arrived_by in restamping.take_early(store, boot):
            if record.time and record.time > arrived_by + CLOCK_AHEAD_S:
                _take_time_from(store, record)
            elif record.state != "awaiting_owner" and alerts.is_from_last_hour(record):
                alerts.check(store, record)
            people.touch(store, record.person_id)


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
    if device.model:
        known.discard(NO_SLOT)  # from before its memory was read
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
    if alerts.is_from_last_hour(record):
        alerts.check(store, record)
    people.touch(store, record.person_id)


def _minute_and_values(reading: Pressure) -> tuple[str, float, float]:
    return (
        (reading.time.isoformat("T", "minutes") if reading.time else ""),
        reading.systolic,
        reading.diastolic,
    )


def _stamp(record: Record) -> datetime | None:
    """What the cuff's clock showed, trusted or not."""
    return datetime.fromisoformat(record.raw_stamp) if "T" in record.raw_stamp else None


def _newest(arrived: list[Record]) -> Record:
    """Bursts come in any order. Only between a wrong clock and a right one does the order of arrival tell."""
    alike = [each for each in arrived if (each.time is None) == (arrived[-1].time is None)]
    return max(alike, key=lambda each: (_stamp(each) or datetime.max, each.number))


def _note_skew(store: Store, device: Device, skew_s: float | None, newest: Record | None) -> None:
    """A clock that cannot be read shows in the stamp of a reading that was just taken."""
    if skew_s is not None:
        devices.update(store, device.address, clock_skew_s=skew_s, skew_is_estimate=False)
    elif newest and (stamp := _stamp(newest)) and clock.synchronised():
        stamped = in_zone(stamp, zone_of(store, newest.person_id or device.person_id)).timestamp()
        devices.update(
            store, device.address, clock_skew_s=stamped - newest.received_at, skew_is_estimate=True
        )


def _distrust(store: Store, device: Device, arrived: list[Record], skew_s: float) -> None:
    """Take the time from the records that a useless clock has stamped.

    Older ones may be right: a clock that stood still without batteries goes on from where it was.
    """
    now = time.time()
    wrong_for = CLOCK_RESET_S if skew_s < -FACTORY_DATE_S else DAY + now - (device.last_seen or now)
    for record in arrived:
        if record.time and -wrong_for < record.time - (now + skew_s) < CLOCK_AHEAD_S:
            _take_time_from(store, record)


def _take_time_from(store: Store, record: Record) -> None:
    pressure.mark(store, record.id, time=None)
    if record.person_id:
        pressure.match(store, record.person_id, [(record.systolic, record.diastolic)])
        people.touch(store, record.person_id)


def _trusted(reading: Pressure, zone: tzinfo, newest_before: float | None) -> bool:
    stamp = reading.time
    if stamp is None or stamp.year < FIRST_PLAUSIBLE_YEAR or stamp.timetuple()[1:5] == (1, 1, 0, 0):
        return False
    when = in_zone(stamp, zone).timestamp()
    in_future = clock.synchronised() and when > time.time() + CLOCK_AHEAD_S
    return not in_future and when > min(newest_before or 0, time.time()) - CLOCK_RESET_S
