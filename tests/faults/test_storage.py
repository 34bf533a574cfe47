"""The disk fills up, the database is damaged or held, and the folder is read-only."""

import os
import resource
import sqlite3
import subprocess

import pytest

from agent import disk
from agent.intake import cuff, strap
from agent.store import notices, outbox, people, series, writer
from agent.store.database import Store
from agent.store.devices import Device
from simulators.cuffs import SendOnceCuff
from tests.support.faults import PAGE, assert_whole, queued
from tests.support.processes import CARDIOD, require, wait_until

pytestmark = pytest.mark.usefixtures("without_results")


def unsaved(folder):
    return [path for path in folder.glob("unsaved-*") if path.stat().st_size]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_full_disk_delays_readings_and_loses_none(cli, store, bluez, subscriber, daemon):
    device = bluez.add(SendOnceCuff())
    cli("pair", device.address)
    daemon.start()
    subscriber.wait("me/recovery")
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (2 * PAGE, unlimited))
    device.measure(121, 71)
    wait_until(lambda: "Cannot write" in daemon.log)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert_whole(store, 1, [(121, 71)], subscriber.wait("me/reading"))
    assert daemon.stop() == 0


def test_a_stop_on_a_failing_disk_keeps_the_reading_aside(here, send_once, store, monkeypatch):
    def fail(*_):
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorcode = sqlite3.SQLITE_IOERR_WRITE
        raise error

    with monkeypatch.context() as failing:
        failing.setattr(cuff, "receive", fail)
        failing.setattr("agent.intake.unsaved.PATIENCE_S", 600)
        here.start()
        send_once.measure(121, 71)
        wait_until(lambda: not send_once.memory)
        here.stop()
    assert len(unsaved(store.folder)) == 1
    here.start()
    wait_until(lambda: not unsaved(store.folder) and outbox.waiting(store))
    assert_whole(store, 1, [(121, 71)], queued(store, "reading"))


def test_while_the_lock_is_held_cuffs_keep_their_readings(
    here, send_once, store, subscriber, caplog, monkeypatch
):
    monkeypatch.setattr(writer, "STALLED_S", 600)
    here.start()
    subscriber.wait("status")
    with store.exclusive():  # as by a command that is suspended in mid-write
        send_once.measure(121, 71)
        wait_until(lambda: unsaved(store.folder) and not send_once.central)
        monkeypatch.setattr(writer, "STALLED_S", 0.1)
        wait_until(lambda: "is held up" in caplog.text)
        send_once.measure(122, 72)
        with pytest.raises(AssertionError):
            wait_until(lambda: not send_once.memory, seconds=0.5)
    assert_whole(store, 1, [(121, 71), (122, 72)], subscriber.wait("me/reading", 2))
    wait_until(lambda: not unsaved(store.folder))


def test_a_disk_that_fills_up_is_told_of_in_time(here, store, person, problem, monkeypatch):
    monkeypatch.setattr(disk, "LOW_BYTES", 2**60)
    here.start()
    problem("disk", "nearly full")
    assert [each.kind for each in wait_until(lambda: notices.given(store, 1, "notice"))] == ["low_disk"]


def test_a_cuff_is_left_alone_while_the_disk_is_full(cli, here, send_once, store, subscriber, monkeypatch):
    with monkeypatch.context() as full:
        for limit in ("LOW_BYTES", "FULL_BYTES"):
            full.setattr(disk, limit, 2**60)
        send_once.measure(121, 71)
        here.start()
        subscriber.wait("me/notice")
        assert "is full" in cli.json("status")["problems"]["disk"]
        with pytest.raises(AssertionError):
            wait_until(lambda: send_once.connections, seconds=0.5)
    assert_whole(store, 1, [(121, 71)], subscriber.wait("me/reading"))


@pytest.mark.parametrize("harm", ["overwritten", "deleted"])
def test_damage_while_it_runs_stops_the_daemon_and_costs_no_reading(tmp_path, cli, here, subscriber, harm):
    here.devices.append(device := SendOnceCuff())
    device.awake = False
    with Store(tmp_path / "data") as store:
        cuff.adopt(store, Device(device.address, "cuff", "Cuff", people.choose(store, None).id), {})
        page = store.value("SELECT rootpage FROM sqlite_schema WHERE name = 'pressure_by_values'")
    cli("backup", tmp_path / "backup.db")
    here.start()
    subscriber.wait("status")
    if harm == "deleted":
        wait_until(lambda: "mqtt" not in cli.json("status")["problems"])
        for path in store.folder.glob("cardiod.db*"):
            path.unlink()
    else:
        subprocess.run(  # by another process: closing the file here would drop SQLite's locks
            ["dd", f"of={store.path}", f"bs={PAGE}", f"seek={page - 1}", "conv=notrunc"],
            input=b"\x55" * PAGE,
            check=True,
            capture_output=True,
        )
    device.measure(121, 71)
    here.thread.join(60)
    assert "cardiod restore" in str(here.error)

    cli("restore", tmp_path / "backup.db", "--force")
    here.start()
    with Store(store.folder) as store:
        assert_whole(store, 1, [(121, 71)], subscriber.wait("me/reading"))


def test_a_damaged_row_of_heart_rate_is_named(cli, store, person):
    strap.commit(store, 1, "strap", {"heart_rate": [(1, 70)]}, due=False)
    store.change("UPDATE series SET samples = x'789c0102'")
    assert series.span(store, 1, "heart_rate")
    assert "is damaged" in cli("export", "heart-rate", status=1).stderr


@pytest.mark.parametrize("command", ["run", "status"])
def test_a_read_only_folder(tmp_path, cli, command):
    cli("bp", "add", 121, 71)
    folder = tmp_path / "data"
    before = contents(folder)
    for path in (*folder.iterdir(), folder):
        path.chmod(0o500)
    as_a_user = [require("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = subprocess.run([*as_a_user, CARDIOD, command], capture_output=True, text=True, timeout=120)
    folder.chmod(0o700)
    assert (done.returncode, "Traceback" in done.stderr, "make it writable" in done.stderr) == (
        1,
        False,
        True,
    )
    assert contents(folder) == before


@pytest.mark.parametrize("text", [b"[mqtt\nurl = 1", b"\xff\xfe\x00\x01", b"\0" * 99])
def test_damaged_settings_stop_the_daemon_and_stay(tmp_path, cli, text):
    (tmp_path / "cardiod.toml").write_bytes(text)
    assert "cardiod.toml" in cli("run", status=1).stderr
    assert (tmp_path / "cardiod.toml").read_bytes() == text
