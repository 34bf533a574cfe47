import shutil
import tempfile
from datetime import date
from types import SimpleNamespace

import pytest

from agent import backups, clock, doctor
from agent.cli.maintenance import CHECKS
from agent.settings import load_settings


@pytest.fixture(autouse=True)
def sound_host(monkeypatch, tmp_path):
    monkeypatch.setattr(clock, "TIMESYNC", tmp_path / "timesync")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=8 << 30))


def only(check):
    (finding,) = doctor.examine(load_settings(), [check])
    assert (finding.status == "ok") == (finding.remedy is None)
    return finding


def test_a_sound_installation_is_warned_only_of_its_backups_and_its_stopped_daemon(cli, bluez, broker):
    found = {each["check"]: each["status"] for each in cli.json("doctor")["checks"]}
    assert found == dict.fromkeys(CHECKS, "ok") | {"backups": "warning", "daemon": "warning"}
    assert tuple(doctor.CHECKS) == CHECKS


def test_without_bus_and_broker_it_fails_and_still_checks_the_rest(cli):
    lines = [line.split()[:2] for line in cli("doctor", status=1).stdout.splitlines()]
    assert all(each in lines for each in (["failed", "adapter"], ["failed", "broker"], ["ok", "database"]))


def test_a_refused_password(broker):
    broker.start("allow_anonymous false")
    assert "mqtt.password" in only("broker").text


def test_an_unsynchronised_clock(tmp_path):
    (tmp_path / "timesync").mkdir()
    assert "set-ntp" in only("clock").remedy


@pytest.mark.parametrize(("free", "status"), [(10 << 20, "failed"), (200 << 20, "warning")])
def test_a_full_disk(monkeypatch, free, status):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    assert only("disk").status == status


def test_an_open_data_folder(store):
    store.folder.chmod(0o755)
    assert "chmod o=" in only("permissions").remedy


def test_backups_are_well_once_they_go_to_another_medium_and_are_recent(store, tmp_path, monkeypatch):
    monkeypatch.setenv("CARDIOD_BACKUP_DIR", str(tmp_path / "beside"))
    assert "same medium" in only("backups").text
    monkeypatch.setenv("CARDIOD_BACKUP_DIR", str(tmp_path / "unmounted/cardiod"))
    assert only("backups").status == "failed"
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        monkeypatch.setenv("CARDIOD_BACKUP_DIR", elsewhere)
        assert only("backups").status == "ok"
        with monkeypatch.context() as long_ago:
            long_ago.setattr(backups, "last_night", lambda: date(2026, 3, 1))
            backups.make_nightly(store, load_settings())
        assert "The last backup is of 2026-03-01" in next(doctor.examine(load_settings(), ["backups"])).text
