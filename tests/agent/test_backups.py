import asyncio
import sqlite3
import stat
from contextlib import closing
from datetime import date, timedelta

import pytest

from agent import backups, nightly
from agent.instance import sole_daemon
from agent.settings import load_settings
from agent.store import outbox
from agent.store.database import Store


def add(cli, systolic):
    cli("bp", "add", systolic, 80, "--at", f"2026-03-01T{systolic - 110:02}:00")


def systolics(cli):
    return [row["systolic"] for row in cli.export("blood-pressure")]


@pytest.fixture
def backup(cli, tmp_path):
    add(cli, 120)
    cli("backup", tmp_path / "it's 100%?.db")
    return tmp_path / "it's 100%?.db"


def test_a_backup_is_private_and_restores_on_a_new_machine(cli, backup, tmp_path, monkeypatch):
    before = cli.json("bp", "list")
    monkeypatch.setenv("CARDIOD_DATA_DIR", str(tmp_path / "new"))
    assert systolics(cli) == []
    cli("restore", backup)
    assert cli.json("bp", "list") == before
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert not list(tmp_path.rglob(".unfinished*"))


@pytest.mark.parametrize("change", ["reading", "deletion", "steps", "person"])
def test_newer_data_is_replaced_only_by_force_and_kept_aside(cli, backup, tmp_path, change):
    (tmp_path / "steps.csv").write_text("date,steps\n2026-03-01,5000\n")
    cli(
        *{
            "reading": ("bp", "add", 121, 80),
            "deletion": ("bp", "delete", cli.json("bp", "list")["readings"][0]["id"]),
            "steps": ("import", tmp_path / "steps.csv"),
            "person": ("person", "add", "Bo"),
        }[change]
    )

    def state():
        kinds = ("blood-pressure", "steps")
        return cli.json("person", "list"), [cli.export(kind, "--person", "me") for kind in kinds]

    newer = state()
    assert "newer data" in cli("restore", backup, status=1).stderr
    assert state() == newer
    cli("restore", backup, "--force")
    assert state() != newer
    assert systolics(cli) == [120]
    cli("restore", *(tmp_path / "data/backups").glob("before-restore-*.db"), "--force")
    assert state() == newer


def test_restoring_what_is_there_needs_no_force(cli, backup):
    assert not cli("restore", backup).stderr


def spoil_a_page(data):
    return data[:8192] + b"\xa5" * 4096 + data[12288:]


@pytest.mark.parametrize(
    "spoil", [lambda _: b"", lambda _: b"time\n", lambda data: data[:-4096], spoil_a_page]
)
def test_a_bad_backup_is_refused_even_by_force(cli, backup, spoil):
    backup.write_bytes(spoil(backup.read_bytes()))
    assert "not a cardiod backup" in cli("restore", backup, "--force", status=1).stderr
    assert systolics(cli) == [120]


def test_a_newer_versions_backup_is_refused(cli, backup):
    with closing(sqlite3.connect(backup)) as connection, connection:
        connection.execute("INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('cardiod', 'next')")
    assert f"{backup} was written by a newer" in cli("restore", backup, "--force", status=1).stderr


@pytest.mark.parametrize("spoil", [lambda _: b"x" * 5000, spoil_a_page])
def test_a_damaged_database_is_put_aside(cli, backup, tmp_path, spoil):
    database = tmp_path / "data/cardiod.db"
    database.write_bytes(damaged := spoil(database.read_bytes()))
    assert "cardiod restore --force" in cli("doctor", "database", status=1).stdout
    cli("backup", backup, "--force", status=1)
    cli("restore", backup, status=1)
    cli("restore", backup, "--force")
    assert systolics(cli) == [120]
    assert [path.read_bytes() for path in (tmp_path / "data/backups").glob("*.db")] == [damaged]


def test_restore_waits_for_the_daemon_to_be_stopped(cli, backup, tmp_path):
    with sole_daemon(tmp_path / "data"):
        assert "daemon is running" in cli("restore", backup, "--force", status=1).stderr


def test_topics_of_the_replaced_database_can_still_be_cleared(cli, backup, store):
    outbox.note_retained(store, {"cardiod/test/bo/forecast"}, set())
    cli("restore", backup)
    assert outbox.retained_topics(store) == {"cardiod/test/bo/forecast"}


def test_backup_replaces_only_its_own(cli, backup, tmp_path, monkeypatch):
    cli("backup", backup)
    cli("backup", tmp_path / "data/cardiod.db", "--force", status=1)
    assert "no folder" in cli("backup", tmp_path / "absent/copy.db", status=1).stderr
    monkeypatch.setenv("CARDIOD_DATA_DIR", str(tmp_path / "new"))
    assert "no backup of this database" in cli("backup", backup, status=1).stderr
    cli("backup", backup, "--force")


def test_rotation_keeps_the_newest_and_spares_another_databases(store, tmp_path, monkeypatch):
    monkeypatch.setenv("CARDIOD_BACKUP_DIR", str(tmp_path / "stick"))
    monkeypatch.setenv("CARDIOD_BACKUP_KEEP", "3")

    def nights(database):
        for day in range(5):
            monkeypatch.setattr(backups, "last_night", lambda day=day: date(2026, 3, 1) + timedelta(day))
            yield backups.make_nightly(database, load_settings())

    old = list(nights(store))
    with Store(tmp_path / "new") as reinstalled:
        new = list(nights(reinstalled))
    assert set((tmp_path / "stick").iterdir()) == {*old[2:], *new[2:]}


def test_the_nightly_backup_says_when_its_medium_is_away_and_catches_up(store, person, tmp_path, monkeypatch):
    monkeypatch.setenv("CARDIOD_BACKUP_DIR", str(tmp_path / "stick/cardiod"))
    monkeypatch.setattr(nightly, "LOOK_S", 0.01)
    monkeypatch.setattr(nightly.clock, "synchronised", lambda: True)

    async def night():
        reports = asyncio.Queue()
        part = nightly.NightlyBackup(load_settings(), store, lambda _, text: reports.put_nowait(text))
        async with asyncio.TaskGroup() as tasks:
            task = tasks.create_task(part.run())
            assert "cannot be written" in await reports.get()
            (tmp_path / "stick").mkdir()
            while await reports.get():
                pass
            task.cancel()

    asyncio.run(night())
    assert len(backups.nightly_in(store, tmp_path / "stick/cardiod")) == 1


def test_files_in_a_shared_folder_are_open_to_those_who_share_it(cli, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data").chmod(0o770)
    add(cli, 120)
    assert stat.S_IMODE((tmp_path / "data/cardiod.db").stat().st_mode) & 0o647 == 0o640
