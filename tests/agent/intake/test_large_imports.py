"""Limits, short transactions, and imports that are stopped halfway."""

import gzip
import struct
from datetime import UTC, datetime

import pytest

from agent.cli import progress
from agent.intake import batches
from agent.intake.files import Importer
from agent.store import minutes, recordings, series
from drivers import archives
from drivers.exports import grid, sheets, table
from tests.support.files import MORNING, activity, bring, exported, zipped

ROWS = 9000


def long_table(header, value, step):
    times = (datetime.fromtimestamp(MORNING + step * row, UTC).isoformat() for row in range(ROWS))
    return "\n".join([header, *(f"{time},{value}" for time in times)])


@pytest.mark.parametrize("stop_at", [2, 7, 10])
def test_an_import_that_is_stopped_loses_and_doubles_nothing(store, person, tmp_path, monkeypatch, stop_at):
    paths = [tmp_path / "minutes.csv", tmp_path / "rr.csv"]
    paths[0].write_text(long_table("time,steps", 3, 60))
    paths[1].write_text(long_table("time,rr_ms", 1000, 1))
    monkeypatch.setattr(batches, "LONGEST_TURN_S", 0)
    monkeypatch.setattr(recordings, "SAMPLES", 2000)
    monkeypatch.setattr(table, "BLOCK_ROWS", 5000)
    save, saved = recordings.save, []

    def dying(*arguments):
        save(*arguments)
        saved.append(recordings.contents(arguments[2]).total())
        if len(saved) == stop_at:
            raise KeyboardInterrupt

    monkeypatch.setattr(recordings, "save", dying)
    with pytest.raises(KeyboardInterrupt):
        Importer(store, person).run(paths)
    beats = len(series.read(store, person.id, "rr", 0, 2**32))
    assert store.value("SELECT count(*) FROM minutes") + beats == sum(saved[:-1])
    Importer(store, person).run(paths)
    assert minutes.read(store, person.id, 0, 2**32)["steps"].sum() == 3 * ROWS
    assert len(series.read(store, person.id, "rr", 0, 2**32)) == ROWS
    assert max(saved) <= 2000


def test_progress_goes_to_standard_error_without_a_terminal(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "LOG_EVERY_S", 0)
    (tmp_path / "run.fit").write_bytes(activity([120]))
    result = cli("import", tmp_path / "run.fit")
    assert result.stderr.startswith("Importing: ")
    assert "Importing" not in result.stdout


def refusal(cli, tmp_path, data):
    (only,) = bring(cli, tmp_path / "in", {"file": data}, status=1)["refused"]
    return only["text"]


def claiming(size, data):
    """A zip whose one member is said to unpack to this size."""
    archive = bytearray(zipped({"member": data}))
    struct.pack_into("<I", archive, archive.rindex(b"PK\x01\x02") + 24, size)
    return bytes(archive)


def test_nesting(cli, tmp_path):
    data = activity([120])
    for _ in range(archives.DEEPEST_NESTING):
        data = zipped({"inner": data})
    assert "nested more than 4 deep" in refusal(cli, tmp_path, gzip.compress(data))
    bring(cli, tmp_path / "in", {"file": data})
    assert len(exported(cli, "heart-rate")) == 1


def test_expansion_is_refused_before_anything_is_unpacked(cli, tmp_path):
    assert "limit for an archive" in refusal(cli, tmp_path, claiming(3 << 30, b"x"))


def test_expansion_adds_up_over_nested_archives(cli, tmp_path):
    inner = {f"{n}.zip": claiming(100 << 20, b"") for n in range(9)}
    summary = bring(cli, tmp_path / "in", {"file": zipped(inner)}, status=1)
    assert "limit for an archive" in summary["refused"][-1]["text"]
    assert len(summary["refused"]) == 3


def test_expansion_of_gzip(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "LARGEST_IN_MEMORY", 1 << 20)
    assert "limit for an archive" in refusal(cli, tmp_path, gzip.compress(b"a,b" + b"\n" * (8 << 20)))


@pytest.mark.parametrize(
    ("start", "size", "limit"),
    [(activity([120]), 257 << 20, "256 MiB"), (b"<HealthData>\n", 17 << 30, "16,384 MiB")],
)
def test_size(cli, tmp_path, start, size, limit):
    with (tmp_path / "sparse").open("wb") as file:
        file.write(start)
        file.truncate(size)
    assert f"limit of {limit}" in cli("import", tmp_path / "sparse", status=1).stderr


def test_size_of_a_workbook(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "LARGEST_WORKBOOK", 1 << 20)
    assert "limit of 1 MiB" in refusal(cli, tmp_path, zipped({"xl/workbook.xml": " " * (2 << 20)}))


def test_number_of_readings(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_READINGS", 1000)
    assert "limit of 1,000" in refusal(cli, tmp_path, long_table("time,sys,dia", "120,80", 60))
