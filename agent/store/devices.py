"""Paired devices, and whose each of a cuff's user slots is."""

import time
from typing import Any, Literal

import msgspec

from agent.store.database import Store


class Device(msgspec.Struct, frozen=True):
    address: str
    kind: Literal["strap", "cuff"]
    name: str
    person_id: int | None
    shared: bool = False
    model: str | None = None
    set_clock: bool = False
    with_watch: bool = False
    paired_at: float | None = None
    transfers: int = 0
    settled_through: int = 0
    last_seen: float | None = None
    battery: int | None = None
    battery_low_since: float | None = None
    clock_skew_s: float | None = None
    skew_is_estimate: bool = False


def paired(store: Store) -> list[Device]:
    return store.rows(Device, "SELECT * FROM devices ORDER BY rowid")


def find(store: Store, address: str) -> Device | None:
    return next(iter(store.rows(Device, "SELECT * FROM devices WHERE address = ?", address)), None)


def save(store: Store, device: Device) -> None:
    """Pairing again for someone else, or as shared, forgets whose the slots were."""
    with store.write():
        before = find(store, device.address)
        if before and (before.person_id, before.shared) != (device.person_id, device.shared):
            store.change("DELETE FROM device_slots WHERE address = ?", device.address)
        kept = ("address", "kind", "name", "person_id", "shared", "model", "set_clock", "with_watch")
        row = {key: getattr(device, key) for key in kept}
        store.db.table("devices").upsert(row | {"paired_at": time.time()}, pk="address")


def update(store: Store, address: str, /, **facts: Any) -> None:
    """Store what a visit showed. What it did not show stays."""
    with store.write():
        if find(store, address):
            known = {name: value for name, value in facts.items() if value is not None}
            store.db.table("devices").update(address, known)


def set_battery_low(store: Store, address: str, since: float | None) -> None:
    store.change("UPDATE devices SET battery_low_since = ? WHERE address = ?", since, address)


def forget(store: Store, address: str) -> bool:
    return store.change("DELETE FROM devices WHERE address = ?", address) > 0


def slot_owners(store: Store, address: str) -> dict[int, int]:
    return dict(store.execute("SELECT slot, person_id FROM device_slots WHERE address = ?", address))


def give_slot(store: Store, address: str, slot: int, person_id: int) -> None:
    store.change("INSERT OR REPLACE INTO device_slots VALUES (?, ?, ?)", address, slot, person_id)
