import time
from datetime import datetime, timedelta

import numpy as np
import pytest

from agent.intake import cuff, upkeep
from agent.store import devices, minutes, notices, sources
from agent.store.devices import Device
from agent.times import DAY
from drivers.readings import Minutes, Pressure, Rank

ADDRESS = "C0:FF:EE:00:00:02"
HABITS = [(range(4, 12), 1), (range(2, 12), 0), ((4, 8, 12), 0), (range(60, 90), 0)]


def kinds(store, person):
    return [each.kind for each in notices.given(store, person.id, "notice")]


def used_cuff(store, person, days_ago):
    device = Device(ADDRESS, "cuff", "Cuff", person.id)
    cuff.adopt(store, device, {255: person})
    for days in days_ago:
        stamp = datetime.now() - timedelta(days=days)
        cuff.receive(store, device, Pressure(time=stamp, systolic=120, diastolic=80))


@pytest.mark.parametrize(("days_ago", "count"), HABITS)
def test_a_cuff_in_daily_use_falls_silent(store, person, days_ago, count):
    used_cuff(store, person, days_ago)
    upkeep.note_silences(store)
    upkeep.note_silences(store)
    assert kinds(store, person) == ["device_silent"] * count


def test_a_cuff_that_still_connects_is_not_silent(store, person):
    used_cuff(store, person, range(4, 12))
    devices.update(store, ADDRESS, last_seen=time.time() - DAY)
    upkeep.note_silences(store)
    assert kinds(store, person) == []


@pytest.mark.parametrize(("days_ago", "count"), HABITS)
def test_a_watch_in_daily_use_falls_silent_though_the_phone_goes_on(store, person, days_ago, count):
    for rank, days in ((Rank.WATCH, days_ago), (Rank.PHONE, range(12))):
        times = np.sort(time.time() // 60 * 60 - np.array(days) * DAY)
        worn = Minutes(times, np.zeros(len(times), np.int64), steps=np.ones(len(times)))
        minutes.save(store, sources.source(store, person.id, rank.name, rank), worn)
    upkeep.note_silences(store)
    assert kinds(store, person) == ["device_silent"] * count


@pytest.mark.parametrize(
    ("name", "levels", "count"),
    [("H10", (80, 20, 22, 19, 5), 1), ("H10", (15, 100, 15), 2), ("H10", (33,), 0), ("A&D_UA", (40, 33), 1)],
)
def test_one_notice_for_each_battery(store, person, name, levels, count):
    devices.save(store, Device(ADDRESS, "strap", name, person.id))
    for level in levels:
        devices.update(store, ADDRESS, battery=level)
        upkeep.note_battery(store, ADDRESS)
    assert kinds(store, person) == ["low_battery"] * count


def test_the_daemon_publishes_the_notice(store, person, subscriber, daemon):
    used_cuff(store, person, range(4, 12))
    daemon.start()
    (notice,) = subscriber.wait("me/notice", where=lambda payload: payload["kind"] == "device_silent")
    assert "cuff Cuff for" in notice["text"]
