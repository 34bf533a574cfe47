"""The sample of each app, through `import`, against its expected values."""

import json
import os
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from agent.store import people, sleep

EXPECTED = Path(os.environ.get("CARDIOD_REFERENCE_DATA", "/nonexistent"), "exports/expected.json")
CASES = json.loads(EXPECTED.read_text()) if EXPECTED.exists() else {"no reference data": None}
KINDS = ("blood-pressure", "heart-rate", "steps", "sleep")


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_sample_gives_its_expected_values(reference, cli, store, tmp_path, name, zipped):
    case, path = CASES[name], reference / "exports" / name
    users = sorted({reading.get("user", 1) for reading in case["blood_pressure"]} | {1})
    for user in users:
        cli("person", "add", f"u{user}", "--timezone", case["home_zone"])
    if zipped:
        path = shutil.make_archive(tmp_path / "download", "zip", path.parent, name)
    owners = [f"--user={user}=u{user}" for user in users] if len(users) > 1 else []
    assert cli.json("import", path, *owners)["refused"] == []

    for user in users:
        expected = [each for each in case["blood_pressure"] if each.get("user", 1) == user]
        rows = cli.export("blood-pressure", "--person", f"u{user}")
        assert [seconds(row["time"]) for row in rows] == [seconds(each["time"]) for each in expected]
        for row, each in zip(rows, expected, strict=True):
            assert all(row[key] == each[key] for key in each.keys() - {"time", "user"}), (row, each)
    assert {row["date"]: row["steps"] for row in cli.export("steps", "--person=u1")} == case.get("steps", {})
    nights = sleep.nights(store, people.find(store, "u1").id)
    assert [(str(each.date), each.start, each.end, each.asleep_minutes) for each in nights] == [
        (each["date"], seconds(each["start"]), seconds(each["end"]), each["asleep_minutes"])
        for each in case.get("sleep", [])
    ]


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize(
    "name",
    ["exports/apple_export.zip", "exports/omron_quoted_en.csv", "exports/withings", "bp", "fit/monitoring"],
)
def test_an_export_changes_nothing_and_gives_a_new_person_the_same(reference, cli, tmp_path, name, form):
    cli("import", *(sorted(reference.glob("bp/person-03*")) if name == "bp" else [reference / name]))
    before = {kind: cli("export", kind).stdout for kind in KINDS}
    (folder := tmp_path / "exported").mkdir()
    for kind in KINDS:
        (folder / f"{kind}.{form}").write_text(cli("export", kind, "--format", form).stdout)
    cli("person", "add", "other")
    for person in ("me", "other"):
        summary = cli.json("import", folder, "--person", person)
        assert (summary["refused"], summary["warnings"]) == ([], [])
        assert {kind: cli("export", kind, "--person", person).stdout for kind in KINDS} == before


def test_home_logs_are_read_whole(reference, cli):
    for path in sorted(reference.glob("bp/*.csv")):
        cli("person", "add", path.stem)
        summary = cli.json("import", path, "--person", path.stem)
        rows = [row for row in path.read_text().splitlines()[1:] if row.partition(",")[2].strip(",")]
        assert (sum(summary["taken"].values()), summary["warnings"]) == (len(rows), [])
