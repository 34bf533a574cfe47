"""The habits of cuffs with the standard service, through bleak and the simulated BlueZ."""

from datetime import datetime, timedelta

import pytest

from agent import clock
from agent.store import notices, pressure
from drivers.ble import cuff as driver
from simulators import cuffs
from simulators.cuff_habits import RECORD_ACCESS, AandD, Beurer, Boso, GreetingOmron, RecordAccessCuff
from simulators.cuffs import DATE_TIME, ResendingCuff, SendOnceCuff, record
from tests.support.processes import wait_until

SLOW = timedelta(minutes=-16)
SETTLE_S = driver.SETTLE_S


@pytest.fixture
def paired(cli, bluez, radio):
    def pair(cuff, *options):
        cli("pair", bluez.add(cuff).address, *options)
        radio.start()
        return cuff

    return pair


def test_an_a_and_d_gets_the_time_on_every_visit_and_nothing_else(paired, stored, visited):
    cuff = AandD()
    cuff.measure(118, 76)
    paired(cuff)
    cuff.measure(128, 82)
    assert [(each.systolic, each.time is None) for each in stored(2)] == [(118, True), (128, False)]
    assert [uuid for uuid, _ in cuff.writes] == [DATE_TIME, DATE_TIME]


def test_a_beurer_s_swapped_and_repeated_records(cli, paired, stored, visited, monkeypatch):
    monkeypatch.setattr(driver, "SETTLE_S", SETTLE_S)
    cuff = paired(Beurer(passkey=7), "--passkey", "000007", "--user", "1=me")
    cuff.measure(118, 80, 63, user=1, status=4)
    cuff.measure(141, 90, 72, user=0)
    stored(1, None)
    visited(cuff)
    assert [(each.pulse, each.irregular, each.movement) for each in stored(1)] == [(63, True, False)]
    assert [each.systolic for each in stored(1, None)] == [141]


@pytest.mark.parametrize(("name", "delay_s"), [("BLESmart_00000480C0FFEE000006", 0.05), ("X4 Smart", 0.3)])
def test_an_omron_takes_the_time_in_answer_to_its_own(cli, paired, monkeypatch, name, delay_s):
    monkeypatch.setattr(cuffs, "LINGER_S", 60)
    monkeypatch.setattr(driver, "QUIET_S", 1)
    cuff = GreetingOmron()
    cuff.name, cuff.greeting_delay_s, cuff.clock_error = name, delay_s, SLOW
    paired(cuff)
    assert abs(cuff.clock_error.total_seconds()) < 20
    assert "its clock was 16 min slow" in cli("status").stdout


def test_a_failed_measurement_is_no_reading(paired, stored):
    cuff = paired(Boso())
    cuff.fail()
    cuff.measure(124, 86)
    assert [each.systolic for each in stored(1)] == [124]


def test_a_burst_out_of_order_that_is_sent_once(store, person, paired, stored):
    cuff = paired(SendOnceCuff())
    cuff.store(*(record(100 + n, 70, 60, cuff.clock - timedelta(hours=n)) for n in (7, 2, 40, 3, 19)))
    assert [each.systolic for each in stored(5)] == [140, 119, 107, 103, 102]
    assert pressure.latest(store, person.id, datetime.now().timestamp()).systolic == 102


def test_a_slow_clock_that_cannot_be_read_keeps_its_stamps_and_is_shown(cli, paired, stored, visited):
    cuff = paired(Boso())
    visited(cuff)
    cuff.clock_error = SLOW
    cuff.measure(124, 86)
    (reading,) = stored(1)
    assert (reading.time - reading.received).total_seconds() == pytest.approx(-960, abs=25)
    wait_until(lambda: "16 min slow, if its last reading came at once" in cli("status").stdout)


def test_readings_that_share_the_stamp_of_an_unset_clock_are_all_kept(cli, paired, stored):
    cuff = paired(Boso())
    cuff.store(*(record(120 + n, 80, 60, datetime(2019, 1, 1)) for n in range(3)))
    assert [(each.systolic, each.time) for each in stored(3)] == [(120, None), (121, None), (122, None)]
    assert "3 without a trusted time" in cli("status").stdout


def test_a_cuff_that_must_be_asked_is_neither_inflated_nor_erased(paired, stored):
    cuff = paired(RecordAccessCuff())
    cuff.measure(120, 80)
    assert [each.systolic for each in stored(1)] == [120]
    assert set(cuff.writes) == {(RECORD_ACCESS, b"\x01\x01")}


def test_no_clock_is_set_from_an_unsynchronised_host(paired, stored, monkeypatch):
    monkeypatch.setattr(clock, "synchronised", lambda: False)
    cuff = paired(ResendingCuff())
    cuff.clock_error = timedelta(days=1)  # as it seems to a host that booted with yesterday's time
    cuff.measure(120, 80)
    assert stored(1)[0].time > datetime.now().astimezone()
    assert cuff.writes == []


def test_a_low_battery_gives_a_notice(store, person, paired, monkeypatch):
    monkeypatch.setattr(cuffs, "LINGER_S", 60)
    monkeypatch.setattr(driver, "QUIET_S", 0.1)
    cuff = ResendingCuff()
    cuff.battery = 12
    paired(cuff)
    (notice,) = wait_until(lambda: notices.given(store, person.id, "notice"))
    assert (notice.kind, "12%" in notice.text) == ("low_battery", True)
