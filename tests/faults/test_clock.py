"""A Pi that boots with yesterday's clock, and clocks that jump. Only this process's clock is changed."""

import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from agent import clock, timekeeper, worker
from agent.intake import cuff, strap
from agent.store import advice, devices, notices, people, pressure, series
from agent.store.devices import Device
from agent.times import DAY, HOUR, MINUTE
from drivers.readings import Pressure
from simulators.strap import Strap, packet
from tests.support.faults import assert_whole
from tests.support.processes import wait_until

CUFF = Device("C0:FF:EE:00:00:02", "cuff", "Cuff", 1)
real_time = time.time


class Host:
    """The clock as systemd-timesyncd keeps it."""

    def __init__(self, folder):
        self.folder, self.error = folder, 0

    def boot(self, error, boot_id="first"):
        (self.folder / "synchronized").unlink(missing_ok=True)
        (self.folder / "boot_id").write_text(boot_id)
        self.error = error

    def synchronise(self):
        self.error = 0
        (self.folder / "synchronized").touch()


@pytest.fixture
def host(tmp_path, monkeypatch):
    made = Host(tmp_path)
    monkeypatch.setattr(clock, "TIMESYNC", tmp_path)
    monkeypatch.setattr(clock, "BOOT_ID", tmp_path / "boot_id")
    monkeypatch.setattr(time, "time", lambda: real_time() + made.error)
    made.boot(0)
    return made


def beat(store, bpm=70):
    strap.commit(store, 1, "strap", {"heart_rate": [(time.monotonic(), bpm)]}, due=False)


def heart_rates(store):
    return series.read(store, 1, "heart_rate", 0, 2**33)


def measure(store, systolic, **ago):
    stamp = datetime.now().replace(microsecond=0) - timedelta(**ago)
    cuff.receive(store, CUFF, Pressure(time=stamp, systolic=systolic, diastolic=80))


@pytest.mark.parametrize(
    ("state", "error_us", "expected"),
    [(5, 16_000_000, False), (5, 16, False), (0, 16, True), (0, 800, True), (5, 800, True), (-1, 0, True)],
)
def test_chrony_and_ntpd_are_asked_through_the_kernel(tmp_path, monkeypatch, state, error_us, expected):
    monkeypatch.setattr(clock, "TIMESYNC", tmp_path / "absent")
    monkeypatch.setattr(clock, "OTHER_SERVICES", [tmp_path / "chrony"])
    monkeypatch.setattr(clock, "_ask_kernel", lambda: (state, error_us))
    assert clock.synchronised()
    (tmp_path / "chrony").mkdir()
    assert clock.synchronised() is expected


@pytest.mark.parametrize("error", [-DAY, DAY])
def test_a_wrong_clock_at_boot(host, here, send_once, store, subscriber, problem, without_results, error):
    devices.save(store, Device(Strap().address, "strap", "Strap", 1))
    here.devices.append(Strap(source=[packet(71, [1000])] * 3, interval_s=0.01))
    host.boot(error)
    began = real_time()
    here.start()
    problem("clock", "not synchronised")
    send_once.measure(190, 101)
    subscriber.wait("me/reading")
    wait_until(lambda: series.undated(store))
    assert (len(heart_rates(store)), send_once.writes) == (0, [])

    host.synchronise()
    assert "190/101" in subscriber.wait("me/alert")[0]["text"]
    wait_until(lambda: not series.undated(store))
    (reading,) = pressure.readings(store, 1)
    for moment in (reading.time.timestamp(), reading.received.timestamp(), heart_rates(store).time[0]):
        assert began - 2 < moment <= real_time()
    problem("clock", None)
    assert_whole(store, 1, [(190, 101)], subscriber.on("me/reading"))


def test_a_restarted_time_service_hides_nothing_for_good(host, here, store, person, problem, without_results):
    here.start()
    for count in (1, 2):
        host.boot(0)
        problem("clock", "not synchronised")
        beat(store)
        host.synchronise()
        wait_until(lambda: not series.undated(store))
        assert store.value("SELECT count(*) FROM series") == count


def test_heart_rate_gets_the_offset_of_its_true_time(host, store, person):
    host.boot(-182 * DAY)
    beat(store)
    host.synchronise()
    timekeeper.settle(store, clock.this_boot())
    assert heart_rates(store).utc_offset.tolist() == [datetime.now(person.zone).utcoffset().total_seconds()]


def test_a_clock_that_never_synchronised_is_told_of_once(host, store, person):
    host.boot(-DAY)
    beat(store, 71)
    host.boot(-2 * DAY, "second")
    beat(store, 72)
    host.synchronise()
    for _ in range(2):
        timekeeper.settle(store, clock.this_boot())
    assert heart_rates(store).value.tolist() == [72]
    assert store.value("SELECT count(*) FROM series") == 2
    assert [each.kind for each in notices.given(store, 1, "notice")] == ["undated"]


@pytest.mark.parametrize("boot_id", ["first", "second"])
def test_a_cuff_s_stamp_from_the_future_is_judged_later(host, store, person, boot_id):
    cuff.adopt(store, CUFF, {})
    host.boot(-DAY)
    for systolic, days in ((121, -900), (122, 3)):
        measure(store, systolic, days=days)
        cuff.end_transfer(store, CUFF.address, complete=True)
    host.boot(0, boot_id)
    host.synchronise()
    timekeeper.settle(store, clock.this_boot())
    dated = {each.systolic: each.time is not None for each in pressure.readings(store, 1)}
    assert dated == {121: False, 122: True}


def test_a_jump_in_mid_transfer_costs_no_alert(host, store, person):
    cuff.adopt(store, CUFF, {})
    cuff.end_transfer(store, CUFF.address, complete=True)
    host.boot(-DAY)
    measure(store, 190, days=400)  # the cuff's own clock is of no help either
    host.synchronise()
    cuff.end_transfer(store, CUFF.address, complete=True, just_now=True)
    assert len(notices.given(store, 1, "alert")) == 1


def test_advice_given_by_a_clock_that_ran_ahead_still_stands(host, store, person):
    host.boot(400 * DAY)
    advice.record(store, person, time.time(), ["steps"], [])
    host.synchronise()
    timekeeper.settle(store, clock.this_boot())
    assert list(advice.standing(store, person.id, time.time())) == ["steps"]


def test_results_are_computed_again_after_each_jump(host, here, person, monkeypatch):
    errors = []

    async def note(_settings, _job):
        errors.append(host.error)
        return b"[]"

    monkeypatch.setattr(worker, "run", note)
    monkeypatch.setattr("agent.refresher.RETRY_S", HOUR)
    host.synchronise()
    here.start()
    for error in (0, DAY, -DAY, -DAY - 5 * MINUTE):
        host.error = error
        wait_until(lambda error=error: error in errors)


def test_a_cuff_s_stamps_across_both_changes_of_the_clock_and_a_move(store, person):
    cuff.adopt(store, CUFF, {})
    stamps = [
        "2025-03-30T01:59",
        "2025-03-30T03:01",
        "2025-10-26T02:30",
        "2025-10-26T03:30",
        "2025-11-01T08:00",
    ]
    for systolic, stamp in enumerate([*stamps, *stamps], 120):
        if stamp == stamps[-1]:
            people.update(store, person, timezone="America/New_York")
        reading = Pressure(time=datetime.fromisoformat(stamp), systolic=120 + systolic % 5, diastolic=80)
        cuff.receive(store, CUFF, reading)  # the second time round, they are resent in the new zone
        cuff.end_transfer(store, CUFF.address, complete=True)
    assert [each.time.isoformat("T", "minutes") for each in pressure.readings(store, 1)] == [
        stamp + offset
        for stamp, offset in zip(stamps, ["+01:00", "+02:00", "+02:00", "+01:00", "-04:00"], strict=True)
    ]


def test_live_heart_rate_through_the_repeated_hour(host, store, person):
    host.synchronise()
    host.error = datetime(2025, 10, 26, 2, 30, tzinfo=ZoneInfo("Europe/Berlin")).timestamp() - real_time()
    now = time.monotonic()
    strap.commit(store, 1, "strap", {"heart_rate": [(now, 70), (now + HOUR, 71)]}, due=False)
    found = heart_rates(store)
    assert (found.value.tolist(), found.utc_offset.tolist()) == ([70, 71], [2 * HOUR, HOUR])
