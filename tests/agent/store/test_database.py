import copy
import sqlite3
import stat

import pytest

from agent.store import people, results, sources
from drivers.readings import Rank


def test_the_data_is_private_and_durable(store):
    assert stat.S_IMODE(store.folder.stat().st_mode) == 0o700
    assert stat.S_IMODE(store.path.stat().st_mode) == 0o600
    pragmas = [store.value(f"PRAGMA {name}") for name in ("journal_mode", "synchronous", "foreign_keys")]
    assert pragmas == ["wal", 2, 1]


def test_a_row_cannot_have_another_persons_source(store, person):
    source = sources.source(store, people.add(store, "other").id, "watch", Rank.WATCH)
    with pytest.raises(sqlite3.IntegrityError):
        store.change(
            "INSERT INTO days (person_id, date, source_id) VALUES (?, '2026-01-01', ?)", person.id, source.id
        )


def test_a_result_never_replaces_a_later_one_or_outlives_its_person(store, person):
    results.save(store, copy.replace(person, revision=5), "forecast", "later")
    results.save(store, person, "forecast", "earlier")
    assert results.of(store, person)["forecast"].payload == '"later"'
    people.remove(store, person)
    people.add(store, "newcomer")
    results.save(store, person, "forecast", "too late")
    assert store.value("SELECT count(*) FROM results") == 0


def test_a_database_from_a_newer_version_is_left_alone(store, cli):
    store.change("INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('cardiod', 'from_the_future')")
    assert "newer cardiod" in cli("status", status=1).stderr


def test_a_damaged_database_is_named_and_not_overwritten(tmp_path, cli):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/cardiod.db").write_bytes(b"not a database" * 100)
    assert "database" in cli("status", status=1).stderr
    assert (tmp_path / "data/cardiod.db").read_bytes() == b"not a database" * 100
