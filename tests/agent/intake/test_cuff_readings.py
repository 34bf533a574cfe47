"""Whose a cuff's readings are, which of their times are trusted, and which of them alert."""

import json
from datetime import datetime, timedelta

import pytest

from agent.intake import cuff
from agent.store import devices, notices, outbox, people, pressure
from agent.store.devices import Device
from drivers.readings import NO_SLOT, Pressure

ADDRESS = "C0:FF:EE:00:00:02"


def ago(**span):
    return datetime.now().replace(microsecond=0) - timedelta(**span)


def reading(systolic=120, slot=NO_SLOT, time=..., diastolic=70, **span):
    time = ago(**span or {"days": 1}) if time is ... else time
    return Pressure(time=time, systolic=systolic, diastolic=diastolic, pulse=60, slot=slot)


class Home:
    def __init__(self, store, person):
        self.store, self.person = store, person
        self.pair()

    def pair(self, users=None, person=None, **options):
        self.device = Device(ADDRESS, "cuff", "Cuff", (person or self.person).id, **options)
        cuff.adopt(self.store, self.device, users or {})

    def receive(self, *readings):
        for each in readings:
            cuff.receive(self.store, self.device, each)

    def transfer(self, *readings, skew_s=None):
        self.receive(*readings)
        cuff.end_transfer(self.store, ADDRESS, complete=True, skew_s=skew_s)

    def of(self, person):
        return sorted(each.systolic for each in pressure.readings(self.store, person and person.id))

    def dated(self):
        return sorted(each.systolic for each in pressure.timed_readings(self.store, self.person.id))

    def sent(self, topic):
        return [json.loads(each.payload) for each in outbox.oldest(self.store, 999) if each.topic == topic]

    def alerts(self, person=...):
        person = self.person if person is ... else person
        return [each.text.split()[0] for each in notices.given(self.store, person and person.id, "alert")]


@pytest.fixture
def home(store, person):
    return Home(store, person)


@pytest.fixture
def other(store, person):
    return people.add(store, "Bo", timezone="Asia/Tokyo")


def test_the_only_slot_is_settled_when_the_transfer_ends(home, person):
    home.receive(reading(120, slot=0))
    assert (home.of(person), home.sent("me/reading"), home.sent("unassigned/reading")) == ([], [], [])
    cuff.end_transfer(home.store, ADDRESS, complete=False)  # as at the start after a crash
    home.receive(reading(121, slot=0))
    assert [each["systolic"] for each in home.sent("me/reading")] == home.of(person) == [120, 121]


def test_a_further_slot_waits_and_the_first_stays(home, person):
    home.transfer(reading(120, slot=1))
    home.transfer(reading(121, slot=2), reading(122, slot=1))
    assert (home.of(person), home.of(None)) == ([120, 122], [121])


def test_several_slots_at_once_all_wait(home, person):
    home.transfer(reading(120, slot=1), reading(121, slot=2))
    home.transfer(reading(122, slot=1))
    assert (home.of(person), len(home.sent("unassigned/reading"))) == ([], 3)


def test_a_slot_beside_a_named_one_is_nobody_s(home, person, other):
    home.pair({1: other})
    home.transfer(reading(120, slot=2))
    assert (home.of(person), home.of(other), home.of(None)) == ([], [], [120])


def test_a_shared_cuff_s_readings_are_claimed_one_by_one(cli, home, person):
    home.pair(shared=True)
    first, second = reading(120), reading(121)
    home.transfer(first)
    assert "bp assign" in cli.json("status")["problems"]["unassigned"]
    (waiting,) = home.sent("unassigned/reading")
    cli("bp", "assign", waiting["id"])
    home.transfer(first, second)
    assert (home.of(person), home.of(None)) == ([120], [121])
    assert [each["id"] for each in home.sent("me/reading")] == [waiting["id"]]


def test_a_claimed_slot_is_read_in_its_owner_s_zone(home, other):
    home.pair(shared=True)
    home.transfer(reading(120, slot=2, time=datetime(2026, 7, 1, 8)))
    assert cuff.claim_slot(home.store, ADDRESS, 2, other) == 1
    assert home.sent("bo/reading")[0]["time"] == "2026-07-01T08:00:00+09:00"


def test_a_removed_person_s_readings_go_to_nobody_else(home, person, other):
    home.pair({1: other})
    theirs = reading(120, slot=1)
    home.transfer(theirs)
    people.remove(home.store, other)
    home.transfer(theirs)
    assert home.of(person) == []


def test_a_cuff_that_is_handed_on_leaves_its_history_behind(home, person, other):
    old = reading(190, slot=1)
    home.transfer(old)
    devices.forget(home.store, ADDRESS)
    home.pair(person=other)
    home.transfer(old, reading(121, slot=1))
    assert (home.of(person), home.of(other), home.alerts(other)) == ([190], [121], [])


def test_a_deleted_reading_stays_deleted_when_resent(home, person):
    home.transfer(once := reading(120))
    pressure.delete(home.store, home.sent("me/reading")[0]["id"])
    home.transfer(once)
    assert (home.of(person), len(home.sent("me/reading"))) == ([], 1)


@pytest.mark.parametrize("time", [None, datetime(2000, 1, 3, 9), datetime(2021, 1, 1), ago(days=-2)])
def test_an_untrusted_time_is_kept_out(cli, home, person, time):
    home.transfer(reading(120, time=time))
    assert (home.of(person), home.dated(), home.sent("me/reading")[0]["time"]) == ([120], [], None)


def test_stamps_that_jump_back_a_year_come_from_a_reset_clock(home):
    home.transfer(reading(120, days=700), reading(121, days=1))
    home.transfer(reading(122, days=800), reading(123, days=5))
    assert home.dated() == [120, 121, 123]


@pytest.mark.parametrize(("behind_days", "dated"), [(40, [120, 122]), (2000, [122])])
def test_a_clock_that_is_days_off_dates_nothing(home, behind_days, dated):
    long_before, just_now = reading(120, days=behind_days + 30), reading(121, days=behind_days, minutes=1)
    home.transfer(long_before, just_now, reading(122, days=9), skew_s=-behind_days * 86400)
    assert home.dated() == dated
    assert home.of(home.person) == [120, 121, 122]


def test_history_raises_no_alert_but_the_last_hour_does(home):
    home.transfer(reading(190, days=3), reading(191, minutes=90))
    assert home.alerts() == []
    home.receive(reading(192, minutes=50), reading(120, minutes=1))
    assert home.alerts() == ["192/70"]  # at once, before the transfer has ended


def test_after_the_first_transfer_the_newest_alerts_whatever_the_clock_says(home):
    home.transfer(reading(120, days=9))
    burst = reading(190, days=3), reading(85, days=2), reading(192, days=4)
    home.transfer(*burst)
    home.transfer(*burst)
    assert home.alerts() == ["85/70"]


def test_an_old_undated_reading_does_not_hide_the_newest(home):
    home.transfer()
    home.transfer(reading(120, time=None), reading(190, hours=3))
    assert home.alerts() == ["190/70"]


def test_an_unassigned_reading_alerts_once(home, person):
    home.pair(shared=True)
    home.transfer(reading(150, slot=1, diastolic=120, minutes=1))
    cuff.claim_slot(home.store, ADDRESS, 1, person)
    assert (home.alerts(None), home.alerts()) == (["150/120"], [])
    assert "emergency" in home.sent("unassigned/alert")[0]["text"]


@pytest.mark.parametrize(("pregnant", "alerts"), [(False, []), (True, ["145/70"])])
def test_pregnancy_lowers_the_line(home, person, pregnant, alerts):
    people.update(home.store, person, pregnant=pregnant)
    home.transfer(reading(145, minutes=1))
    assert home.alerts() == alerts
