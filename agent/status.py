"""What `cardiod status` says: the daemon, the people, the devices, and what needs attention."""

import time
from datetime import datetime

import msgspec

from agent import disk
from agent.instance import daemon_is_running
from agent.settings import Settings
from agent.store import device_use, devices, outbox, page, people, pressure, problems
from agent.store.database import Store
from agent.store.devices import Device
from agent.store.people import Person
from agent.store.pressure import Reading
from agent.times import DAY, MINUTE

NOTABLE_SKEW_S = 120


class PersonStatus(msgspec.Struct, frozen=True):
    name: str
    slug: str
    readings: int
    untrusted_times: int
    latest: Reading | None


class DeviceStatus(msgspec.Struct, frozen=True):
    address: str
    kind: str
    name: str
    person: str | None
    shared: bool
    model: str | None
    with_watch: bool
    users: dict[int, str]
    last_seen: datetime | None
    battery: int | None
    clock_skew_s: float | None
    skew_is_estimate: bool
    unassigned_by_slot: dict[int, int]

    @property
    def clock_remark(self) -> str | None:
        if not (skew := self.clock_skew_s) or abs(skew) < NOTABLE_SKEW_S:
            return None
        amount = f"{abs(skew) / MINUTE:.0f} min" if abs(skew) < 2 * DAY else f"{abs(skew) / DAY:.0f} days"
        basis = ", if its last reading came at once" if self.skew_is_estimate else ""
        return f"its clock was {amount} {'fast' if skew > 0 else 'slow'}{basis}"


class Status(msgspec.Struct, frozen=True):
    running: bool
    data_dir: str
    node: str | None
    page: str | None
    people: list[PersonStatus]
    devices: list[DeviceStatus]
    outbox: int
    unassigned: int
    problems: dict[str, str]


def status(store: Store, settings: Settings) -> Status:
    running, everyone = daemon_is_running(store.folder), people.everyone(store)
    found = problems.current(store) if running else {}
    if short := disk.shortage(store.folder):  # on a full disk the daemon cannot store that it is
        found["disk"] = short
    if unassigned := len(pressure.readings(store, None)):
        found["unassigned"] = (
            f"{unassigned} reading(s) have no owner. See them with `cardiod bp list --unassigned`; "
            "claim them with `cardiod bp assign ID… --person NAME`, "
            "or a whole user slot with `--device ADDRESS --slot N`."
        )
    return Status(
        running=running,
        data_dir=str(store.folder),
        node=settings.mqtt.node or store.recall("node"),
        page=page.address(store) if running else None,
        people=[_person(store, person) for person in everyone],
        devices=device_states(store),
        outbox=outbox.waiting(store),
        unassigned=unassigned,
        problems=found,
    )


def device_states(store: Store) -> list[DeviceStatus]:
    names: dict[int | None, str] = {person.id: person.name for person in people.everyone(store)}
    return [_device(store, device, names) for device in devices.paired(store)]


def _person(store: Store, person: Person) -> PersonStatus:
    total, timed = pressure.count(store, person.id)
    return PersonStatus(
        person.name, person.slug, total, total - timed, pressure.latest(store, person.id, time.time())
    )


def _device(store: Store, device: Device, names: dict[int | None, str]) -> DeviceStatus:
    seen = device.last_seen and datetime.fromtimestamp(int(device.last_seen)).astimezone()
    return DeviceStatus(
        address=device.address,
        kind=device.kind,
        name=device.name,
        person=names.get(device.person_id),
        shared=device.shared,
        model=device.model,
        with_watch=device.with_watch,
        users={slot: names[owner] for slot, owner in devices.slot_owners(store, device.address).items()},
        last_seen=seen or None,
        battery=device.battery,
        clock_skew_s=device.clock_skew_s,
        skew_is_estimate=device.skew_is_estimate,
        unassigned_by_slot=device_use.unassigned_by_slot(store, device.address),
    )
