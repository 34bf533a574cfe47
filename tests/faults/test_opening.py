"""What stands in the database's place is not a sound database of ours."""

import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from agent.store import database
from agent.store.database import Store
from tests.support.faults import PAGE
from tests.support.processes import wait_until


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("cardiod.db*") if "shm" not in path.name}


@pytest.mark.parametrize("command", ["run", "status"])
@pytest.mark.parametrize("kept", [50, PAGE, 3 * PAGE])
def test_a_database_that_is_cut_short(tmp_path, cli, command, kept):
    cli("bp", "add", 121, 71)
    path = tmp_path / "data/cardiod.db"
    path.write_bytes(path.read_bytes()[:kept])
    before = contents(path.parent)
    assert "cardiod restore" in cli(command, status=1).stderr
    assert contents(path.parent) == before


def test_an_emptied_database_keeps_its_log_until_a_backup_is_restored(tmp_path, cli):
    cli("bp", "add", 121, 71)
    cli("backup", tmp_path / "backup.db")
    folder = tmp_path / "data"
    with Store(folder) as store:
        store.remember("a", "change")
        shutil.copy(folder / "cardiod.db-wal", tmp_path)
    shutil.copy(tmp_path / "cardiod.db-wal", folder)
    (folder / "cardiod.db").write_bytes(b"")
    before = contents(folder)
    assert "cardiod restore" in cli("status", status=1).stderr
    assert contents(folder) == before
    cli("restore", tmp_path / "backup.db", "--force")
    assert len(cli.export("blood-pressure")) == 1


def test_another_program_s_database(tmp_path, cli):
    (folder := tmp_path / "data").mkdir()
    with closing(sqlite3.connect(folder / "cardiod.db")) as other:
        other.execute("CREATE TABLE recipes (name)")
    before = contents(folder)
    assert "another program's" in cli("status", status=1).stderr
    assert contents(folder) == before


def test_a_command_that_waits_for_the_lock_says_so(store, monkeypatch, caplog):
    monkeypatch.setattr(database, "PATIENCE_S", 0)
    with store.exclusive():
        (command := threading.Thread(target=lambda: Store(store.folder).close())).start()
        wait_until(lambda: "Waiting for another cardiod" in caplog.text)
    command.join()
