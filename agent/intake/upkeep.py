"""Notices about the devices themselves: a low battery, and silence from one that is in daily use."""

import time
from datetime import datetime

from agent.intake.cuff import zone_of
from agent.store import device_use, devices, notices, people
from agent.store.database import Store
from agent.store.devices import Device
from agent.store.notices import Notice
from agent.times import DAY, WEEK

LOW_PERCENT, LOWEST_A_AND_D_STEP, RECOVERY_PERCENT = 20, 33, 15
SILENCE_S, OLD_NEWS_S = 3 * DAY, 14 * DAY
DAILY_USE_DAYS = 5


def battery_has_turned(device: Device) -> bool:
    """It has just run low, or was changed. A level that wavers around the line does neither."""
    low = LOWEST_A_AND_D_STEP if device.name.startswith("A&D") else LOW_PERCENT
    if device.battery is None:
        return False
    return device.battery > low + RECOVERY_PERCENT if device.battery_low_since else device.battery <= low


def note_battery(store: Store, address: str) -> None:
    with store.write():
        if (device := devices.find(store, address)) and battery_has_turned(device):
            since = None if device.battery_low_since else time.time()
            devices.set_battery_low(store, address, since)
            if since:
                text = f"The battery of the {_called(device)} is low ({device.battery}%)."
                _tell(store, _users(store, device), "low_battery", f"{address}-{since}", text)


def note_silences(store: Store) -> None:
    now = time.time()
    span = now - OLD_NEWS_S - WEEK, now + DAY
    for device in devices.paired(store):
        last = _end_of_daily_use(device_use.cuff_days(store, device.address, *span), now)
        if last and now - (device.last_seen or 0) >= SILENCE_S:
            text = (
                f"Nothing has come from the {_called(device)} for {(now - last) // DAY:.0f} days. "
                "If you have measured since, check its batteries and `cardiod status`."
            )
            _tell(store, _users(store, device), "device_silent", f"{device.address}-{last:.0f}", text)
    for person in people.everyone(store):
        if last := _end_of_daily_use(device_use.watch_days(store, person.id, *span), now):
            text = (
                f"Nothing has come from your watch for {(now - last) // DAY:.0f} days. "
                "If you have worn it since, plug it in or import its files."
            )
            _tell(store, {person.id}, "device_silent", f"watch-{last:.0f}", text)


def _end_of_daily_use(days: list[float], now: float) -> float | None:
    if not days or not SILENCE_S <= now - days[-1] <= OLD_NEWS_S:
        return None
    return days[-1] if sum(days[-1] - day < WEEK for day in days) >= DAILY_USE_DAYS else None


def _called(device: Device) -> str:
    return f"{device.kind} {device.model or device.name}"


def _users(store: Store, device: Device) -> set[int | None]:
    return {device.person_id, *devices.slot_owners(store, device.address).values()} - {None} or {None}


def _tell(store: Store, users: set[int | None], kind: str, occasion: str, text: str) -> None:
    for person_id in users:
        now = datetime.now(zone_of(store, person_id)).replace(microsecond=0)
        notices.give(store, person_id, Notice(f"{kind}-{occasion}-{person_id or 0}", now, kind, text))
