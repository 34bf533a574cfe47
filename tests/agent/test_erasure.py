import struct
import subprocess
from datetime import datetime, timedelta

import pytest

from agent import backups
from agent.erasure import erase
from agent.intake import cuff
from agent.settings import load_settings
from agent.store import devices, outbox, people, pressure
from drivers.readings import Pressure
from tests.support.processes import require

SYSTOLIC = 187.123456789  # its eight bytes occur nowhere by chance


def traces(*folders):
    signs = (b"Quirinia", b"quirinia", struct.pack(">d", SYSTOLIC), b"187.123", b"187/97")
    files = [path for folder in folders for path in folder.rglob("*")]
    # Another process's view: opening a database here would drop this process's locks on it.
    return [path for path in files if any(sign in bytes(path) + contents(path) for sign in signs)]


def contents(path):
    return subprocess.run([require("cat"), path], capture_output=True).stdout


@pytest.fixture
def leaver(store):
    people.add(store, "Bo")
    return people.add(store, "Quirinia")


def test_nothing_is_left_in_the_database_the_inbox_or_the_backups(cli, store, leaver, tmp_path, monkeypatch):
    shared = devices.Device("A4:C1:38:00:11:22", "cuff", "cuff", None, shared=True)
    devices.save(store, shared)
    cuff.receive(
        store, shared, Pressure(time=datetime.now() - timedelta(minutes=5), systolic=SYSTOLIC, diastolic=97)
    )
    local = backups.make_nightly(store, load_settings())  # here the reading has no owner yet
    cuff.claim(store, pressure.records(store, "1"), leaver)
    for name, systolic in (("quirinia", SYSTOLIC), ("bo", 120)):
        log = tmp_path / f"data/inbox/{name}/log.csv"
        log.parent.mkdir(parents=True)
        rows = (f"{datetime(2025, 1, 1, 8) + timedelta(day)},{systolic},80,60\n" for day in range(200))
        log.write_text("time,systolic,diastolic,pulse\n" + "".join(rows))
        cli("import", log, "--person", name)
    (tmp_path / "data/inbox/loose.csv").write_text((tmp_path / "data/inbox/quirinia/log.csv").read_text())
    monkeypatch.setenv("CARDIOD_BACKUP_DIR", str(tmp_path / "stick"))
    on_stick = backups.make_nightly(store, load_settings())
    monkeypatch.delenv("CARDIOD_BACKUP_DIR")
    assert {local, on_stick} < set(traces(tmp_path))

    assert erase(store, load_settings(), leaver) == []

    assert traces(tmp_path) == []
    assert outbox.waiting(store) == 0
    assert (tmp_path / "data/inbox/bo/log.csv").exists()
    monkeypatch.setenv("CARDIOD_DATA_DIR", str(tmp_path / "new"))
    cli("restore", on_stick)
    assert len(cli.export("blood-pressure")) == 200


def test_copies_that_cannot_be_reached_or_read_are_named(store, leaver, tmp_path, monkeypatch):
    damaged = backups.make_nightly(store, load_settings())
    damaged.write_bytes(damaged.read_bytes()[:-4096])
    monkeypatch.setenv("CARDIOD_BACKUP_DIR", str(tmp_path / "stick"))
    backups.make_nightly(store, load_settings())
    (tmp_path / "stick").rename(tmp_path / "drawer")

    away, unreadable = erase(store, load_settings(), leaver)
    assert str(tmp_path / "stick") in away
    assert str(damaged) in unreadable
    assert [person.name for person in people.everyone(store)] == ["Bo"]


def test_the_only_persons_loose_files_do_not_pass_to_the_next(store, person, tmp_path):
    (tmp_path / "data/inbox").mkdir()
    (tmp_path / "data/inbox/export.zip").write_bytes(b"not yet imported")
    erase(store, load_settings(), person)
    assert list((tmp_path / "data/inbox").iterdir()) == []


def test_beside_the_daemon_the_broker_and_the_files_forget_them(cli, store, leaver, subscriber, daemon):
    cli("bp", "add", 187, 97, "--person", "quirinia")
    daemon.start()
    subscriber.wait("quirinia/forecast")
    assert erase(store, load_settings(), leaver) == []
    subscriber.wait("quirinia/forecast", where=lambda payload: payload == "")
    assert not [path for path in store.folder.glob("cardiod.db*") if b"Quirinia" in contents(path)]


def test_a_folder_without_an_owner_loses_only_their_files(cli, store, leaver, tmp_path):
    (folder := tmp_path / "data/inbox/family").mkdir(parents=True)
    for name, systolic in (("hers.csv", 130), ("his.csv", 120)):
        (folder / name).write_text(f"time,systolic,diastolic\n2025-01-01T08:00,{systolic},80\n")
    cli("import", folder / "hers.csv", "--person", "quirinia")
    erase(store, load_settings(), leaver)
    assert [path.name for path in folder.iterdir()] == ["his.csv"]


def test_a_link_in_the_inbox_goes_and_what_it_leads_to_stays(cli, store, leaver, tmp_path):
    (original := tmp_path / "documents/log.csv").parent.mkdir()
    original.write_text("time,systolic,diastolic\n2025-01-01T08:00,130,80\n")
    (link := tmp_path / "data/inbox/documents").parent.mkdir()
    link.symlink_to(original.parent)
    cli("import", original, "--person", "quirinia")
    erase(store, load_settings(), leaver)
    assert (original.exists(), link.is_symlink()) == (True, False)
