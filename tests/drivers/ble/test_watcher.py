"""bleak's and BlueZ's traps, and the faults of a radio that runs for years."""

import os
import time
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from agent import daemon as daemon_module
from agent.intake.pairing_lock import reserved
from drivers.ble import cuff as cuff_driver
from drivers.ble import hearing, watcher
from drivers.ble import radio as radio_driver
from simulators import bluez as simulated
from simulators import cuffs
from simulators.cuffs import CURRENT_TIME, MEASUREMENT, ResendingCuff, SendOnceCuff, record
from simulators.peripheral import Peripheral, uuid16
from simulators.strap import Strap, packet
from tests.support.processes import wait_until


class Neighbour(Peripheral):
    services = {uuid16(0xFEED): {}}

    def __init__(self):
        super().__init__("C0:FF:EE:00:00:99", "Somebody's television")


class HastyCuff(SendOnceCuff):
    """It sends before the subscription is confirmed, and hangs up at once."""

    def subscribed(self, uuid):
        self.awake = False
        while self.memory:
            self.notify(MEASUREMENT, self.memory.pop(0))
        self.hang_up()


@pytest.fixture
def pair(cli, bluez):
    def paired(device, *options):
        cli("pair", bluez.add(device).address, *options)
        return device

    return paired


@pytest.fixture
def short_silences(monkeypatch):
    for name, seconds in {"RENEW_S": 0.1, "DEAF_S": 0.3, "POWER_CYCLE_S": 0.8}.items():
        monkeypatch.setattr(hearing, name, seconds)


def streams(strap):
    sent = strap.sent
    return wait_until(lambda: strap.sent > sent + 2)


def test_300_hang_ups_leak_nothing_and_each_record_arrives_once(bluez, radio, pair, stored, monkeypatch):
    """The bus, like the system's, refuses a user's 257th connection."""
    monkeypatch.setattr(cuffs, "LINGER_S", 0)
    monkeypatch.setattr(simulated, "ADVERTISING_S", 0.002)
    monkeypatch.setattr(watcher, "SHORTEST_REST_S", 0)
    cuff, descriptors = pair(SendOnceCuff()), []
    radio.start()
    for visit in range(300):
        bluez.do(cuff.store, record(100 + visit % 60, 70, 60, cuff.clock - timedelta(hours=301 - visit)))
        wait_until(lambda: not cuff.memory)
        descriptors.append(len(list(Path(f"/proc/{os.getpid()}/fd").iterdir())))
    assert sorted(each.systolic for each in stored(300)) == sorted(100 + n % 60 for n in range(300))
    assert min(descriptors[-20:]) <= max(descriptors[:20])


def test_records_that_come_before_the_subscription_is_confirmed(bluez, radio, pair, stored):
    cuff = pair(HastyCuff())
    radio.start()
    bluez.do(cuff.store, *(record(120 + n, 80, 60, cuff.clock) for n in range(5)))
    assert len(stored(5)) == 5


def test_the_measurement_is_subscribed_to_before_anything_is_read(radio, pair, monkeypatch):
    cuff, steps = ResendingCuff(), []
    monkeypatch.setattr(cuff_driver, "QUIET_S", 0.1)
    cuff.subscribed = steps.append
    cuff.read = lambda uuid: steps.append(uuid) or b""
    pair(cuff)
    assert steps == [MEASUREMENT, CURRENT_TIME, uuid16(0x2A19)]


def test_only_a_beurer_is_kept_waiting_for_the_subscription(radio, pair, stored, monkeypatch):
    cuff = pair(SendOnceCuff())
    monkeypatch.setattr(cuff_driver, "SETTLE_S", 3600)
    cuff.measure(120, 80)
    radio.start()
    assert stored(1)
    assert all(map(cuff_driver.BEURER.search, ["Beurer BM85", "BM85", "BM 48", "ELITE900"]))


def test_aborted_connections_are_no_hang_up_and_nothing_scans_meanwhile(bluez, radio, pair):
    strap = pair(Strap(interval_s=0.02))
    bluez.aborted_connections = 3
    radio.start()
    wait_until(lambda: strap.sent > 10)
    assert (strap.connections, bluez.connections_while_scanning) == (2, 0)


def test_a_strap_that_bluez_has_forgotten_is_found_again(bluez, radio, pair):
    strap = pair(Strap(interval_s=0.02))
    radio.start()
    streams(strap)
    strap.awake = False
    bluez.do(strap.hang_up)
    bluez.do(bluez.forget_strangers)
    strap.awake = True
    streams(strap)


def test_a_strap_that_keeps_dropping_gives_each_beat_once_and_gaps(cli, bluez, radio, pair, monkeypatch):
    class Dropping(Strap):
        def notify(self, uuid, data):
            super().notify(uuid, data)
            if self.sent % 3 == 2:
                self.hang_up()

    monkeypatch.setattr(watcher, "SHORTEST_REST_S", 1.5)
    beats = [[250, 250], [], [375]] * 2
    bluez.steady_signal = True
    strap = pair(Dropping(source=[packet(200, each) for each in beats], interval_s=0.05))
    radio.start()
    wait_until(lambda: not strap.awake)
    radio.stop()
    rows = cli.export("rr")
    assert [row["rr_ms"] for row in rows] == [250, 250, 375] * 2
    before, after = (datetime.fromisoformat(row["time"]) for row in rows[2:4])
    assert (after - before).total_seconds() > 0.3  # more than the beat between them


def test_a_change_of_a_sleeping_cuff_s_properties_is_no_advertisement(bluez, radio, pair, stored):
    sleeper, other = pair(ResendingCuff()), pair(SendOnceCuff())
    bluez.unreachable.add(sleeper.address)
    radio.start()
    wait_until(lambda: bluez.scanners)
    bluez.do(bluez.tree.change, simulated.path_of(sleeper), Trusted=True)
    other.measure(120, 80)
    stored(1)
    assert sleeper.address not in radio.daemon.watcher._visits


@pytest.mark.parametrize("crash", [False, True])
def test_bluetoothd_s_end_is_told_and_its_return_is_the_cure(bluez, radio, pair, stored, crash):
    strap, cuff = pair(Strap(interval_s=0.02)), pair(ResendingCuff())
    radio.start()
    streams(strap)
    bluez.do(bluez.stop, crash=crash)
    wait_until(lambda: "bluetoothd is not running" in radio.problem("bluetooth"))
    bluez.do(bluez.start)
    cuff.measure(120, 80)
    assert stored(1)
    assert streams(strap)
    assert not radio.problem("bluetooth")


def test_a_power_cycle_kills_the_scanner_without_a_word(bluez, radio, pair, stored, monkeypatch):
    monkeypatch.setattr(hearing, "RENEW_S", 0.2)
    cuff = pair(ResendingCuff())
    radio.start()
    wait_until(lambda: bluez.scanners)
    bluez.do(bluez.set_power, False)
    wait_until(lambda: "the adapter is off" in radio.problem("bluetooth"))
    bluez.do(bluez.set_power, True)
    cuff.measure(120, 80)
    assert stored(1)


def test_a_scanner_that_could_not_be_stopped_does_not_block_the_next(bluez, radio, pair, stored, monkeypatch):
    cuff, answer = pair(SendOnceCuff()), bluez._on_adapter

    def refuse_to_stop(message, path):
        if message.member == "StopDiscovery":
            raise simulated.error("Failed", "Operation failed")
        return answer(message, path)

    monkeypatch.setattr(bluez, "_on_adapter", refuse_to_stop)
    scanners = bluez.discoveries
    radio.start()
    cuff.measure(120, 80)
    stored(1)
    assert wait_until(lambda: bluez.discoveries >= scanners + 2)


def test_a_deaf_adapter_is_told_of_and_switched_off_and_on(
    bluez, radio, pair, stored, short_silences, caplog
):
    cuff = pair(ResendingCuff())
    bluez.deaf = True
    cuff.measure(120, 80)
    radio.start()
    assert stored(1)
    assert "hears no device at all" in caplog.text
    assert bluez.power_cycles


def test_a_quiet_house_gets_one_power_cycle_not_one_a_minute(bluez, radio, pair, short_silences):
    pair(ResendingCuff())
    radio.start()
    wait_until(lambda: bluez.power_cycles)
    scanners = bluez.discoveries
    wait_until(lambda: bluez.discoveries > scanners + 12)
    assert bluez.power_cycles == 1


def test_a_sleeping_cuff_among_other_devices_is_healthy(bluez, radio, pair, monkeypatch):
    for name in ("RENEW_S", "DEAF_S", "POWER_CYCLE_S"):
        monkeypatch.setattr(hearing, name, 1.5)
    pair(ResendingCuff())
    bluez.add(Neighbour())
    radio.start()
    wait_until(lambda: bluez.scanners)
    scanners = bluez.discoveries
    time.sleep(3.2)
    assert (bluez.discoveries, bluez.power_cycles, radio.daemon.problems) == (scanners, 0, {})


def test_a_stale_bond_is_named_and_kept_until_a_person_acts(cli, bluez, radio, pair, stored):
    cuff = pair(ResendingCuff())
    cuff.bonded = False
    cuff.measure(120, 80)
    radio.start()
    assert "cardiod unpair" in wait_until(lambda: radio.problem(cuff.address))
    assert "cardiod unpair" in cli("pair", cuff.address, status=1).stderr
    assert cuff.address in bluez.bonds
    cli("unpair", cuff.address)
    cli("pair", cuff.address)
    assert stored(1)
    wait_until(lambda: not radio.problem(cuff.address))


def test_a_stale_bond_that_shows_only_once_connected(bluez, radio, pair, stored, monkeypatch, caplog):
    async def subscribe_too_late(link, *arguments):
        bluez.do(cuff.hang_up)
        await link.gone.wait()
        cuff.awake = True
        await subscribe(link, *arguments)

    cuff, subscribe = pair(ResendingCuff()), radio_driver.Link.subscribe
    monkeypatch.setattr(radio_driver.Link, "subscribe", subscribe_too_late)
    monkeypatch.setattr(watcher, "LINK_HOLDS_S", 60)
    caplog.set_level("INFO")
    cuff.measure(120, 80)
    radio.start()
    wait_until(lambda: cuff.connections > 4)
    assert "cardiod unpair" in radio.problem(cuff.address)
    assert f"{cuff.address} works again" not in caplog.text
    monkeypatch.setattr(radio_driver.Link, "subscribe", subscribe)
    assert stored(1)
    wait_until(lambda: not radio.problem(cuff.address))


@pytest.mark.parametrize("fault", ["unresponsive", "unreachable"])
def test_a_device_that_stops_answering_holds_up_no_other(bluez, radio, pair, stored, monkeypatch, fault):
    dead, other = pair(ResendingCuff()), pair(ResendingCuff("C0:FF:EE:00:00:03"))
    monkeypatch.setattr(ResendingCuff, "advertising", property(lambda cuff: cuff.central is None))
    monkeypatch.setattr(watcher, "QUIET_FOR_CONNECTING_S", 0.1)
    monkeypatch.setattr(radio_driver, "STEP_S", 0.7)
    monkeypatch.setattr(radio_driver, "CONNECT_S", 0.7)
    getattr(bluez, fault).add(dead.address)
    dead.measure(130, 85)
    radio.start()
    other.measure(120, 80)
    assert [each.systolic for each in stored(1)] == [120]
    wait_until(lambda: "no answer in time" in radio.problem(dead.address))
    getattr(bluez, fault).clear()
    assert stored(2)


def test_the_link_that_a_killed_daemon_left_is_taken_over(bluez, pair, subscriber, daemon):
    strap = pair(Strap(interval_s=0.1))
    daemon.start()
    subscriber.wait("me/heart_rate")
    daemon.kill()
    subscriber.wait("status", where=lambda payload: payload == "offline")
    assert not strap.advertising
    heard = len(subscriber.on("me/heart_rate"))
    daemon.start()
    assert subscriber.wait("me/heart_rate", heard + 3)


def test_a_cuff_that_is_being_paired_is_left_alone(store, bluez, radio, pair, stored):
    cuff = pair(ResendingCuff())
    bluez.steady_signal = True
    cuff.measure(120, 80)
    with reserved(store.folder, cuff.address):
        scanners = bluez.discoveries
        radio.start()
        wait_until(lambda: bluez.discoveries > scanners + 3)
        assert cuff.connections == 1
    assert stored(1)


def test_a_strap_that_a_watch_uses_is_taken_only_when_left_unclaimed(bluez, radio, pair, monkeypatch):
    monkeypatch.setattr(daemon_module, "WATCH_FIRST_S", 1)
    bluez.steady_signal = True
    strap = pair(Strap(interval_s=0.02), "--with-watch")
    put_on = time.monotonic()
    radio.start()
    wait_until(lambda: strap.sent)
    assert time.monotonic() - put_on >= 1


def test_the_wait_for_a_strap_starts_again_after_a_watch_has_had_it(monkeypatch):
    track = watcher.Track(patience_s=60)

    def heard_at(*seconds):
        for second in seconds:
            monkeypatch.setattr(watcher, "time", SimpleNamespace(monotonic=lambda second=second: second))
            yield track.heard()

    assert not any(heard_at(*range(0, 40, 3), *range(3600, 3660, 3)))
    assert all(heard_at(3660, 3665))
