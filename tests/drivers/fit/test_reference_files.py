"""Real files from many makers, through `import` and `export`, against values from two other decoders."""

import json
import os
import random
from datetime import UTC, datetime
from math import inf
from pathlib import Path

import numpy as np
import pytest

from agent.store import observations, series
from drivers.fit.beats import strap_beats
from drivers.fit.decoder import FitFile
from drivers.fit.timeline import Timeline

EXPECTED = Path(os.environ.get("CARDIOD_REFERENCE_DATA", "/nonexistent"), "fit/expected.json")
FILES = json.loads(EXPECTED.read_text())["files"] if EXPECTED.exists() else {"no reference data": None}


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def assert_heart_rate(rows, expected):
    bpm = [row["bpm"] for row in rows]
    assert len(bpm) == expected["n"]
    if bpm:
        assert (sum(bpm), min(bpm), max(bpm)) == (expected["sum"], expected["min"], expected["max"])
        assert [seconds(rows[end]["time"]) for end in (0, -1)] == [
            seconds(expected[end]) for end in ("first", "last")
        ]


@pytest.mark.parametrize("name", FILES)
def test_file_gives_its_expected_values(reference, cli, store, person, name):
    expected, path = FILES[name], reference / "fit" / name
    users = {reading["user"] for reading in expected.get("bp", [])} - {None}
    result = cli("import", path, *(f"--user={user}=me" for user in users))

    def observed(kind):
        found = observations.read(store, person.id, kind, -inf, inf)
        return list(zip(found.time.tolist(), found.value.tolist(), strict=True))

    def values(kind):
        return [value for _, value in observed(kind)]

    assert ("damaged (" in result.stderr) == expected["damaged"]
    assert ("did not know the date" in result.stderr) == ("hr_without_clock" in expected)
    assert_heart_rate(cli.export("heart-rate"), expected.get("hr_with_strap", expected["hr"]))
    rr = [row["rr_ms"] for row in cli.export("rr")]
    assert (len(rr), sum(rr)) == (expected["rr"]["n"], expected["rr"]["sum_ms"])
    temperature = series.read(store, person.id, "temperature", 0, 2**32).value
    assert {"n": len(temperature), "sum": temperature.sum()} == expected.get(
        "temperature", {"n": 0, "sum": 0}
    )
    assert observed("recovery_hr") == [(seconds(time), bpm) for time, bpm in expected.get("recovery_hr", [])]
    assert observed("weight_kg") == [(seconds(time), kg) for time, kg in expected.get("weight_kg", [])]
    assert {row["date"]: row["steps"] for row in cli.export("steps") if row["steps"]} == expected.get(
        "steps", {}
    )
    assert sum(values("ascent_m")) == pytest.approx(expected.get("ascent_m", 0))
    assert [None, *values("resting_hr")][-1] == expected.get("resting_hr")
    assert [None, *values("hrv_night_ms")][-1] == expected.get("hrv_last_night_ms")
    five_minutes = values("hrv_5min_ms")
    assert {"n": len(five_minutes), "sum_ms": sum(five_minutes)} == expected.get(
        "hrv_values", {"n": 0, "sum_ms": 0}
    )
    stages = dict(store.execute("SELECT stage, sum(end - start) / 60 FROM sleep GROUP BY stage"))
    assert stages == (expected.get("sleep_minutes") or {})
    assert [
        (seconds(row["time"]), row["systolic"], row["diastolic"], row["pulse"], bool(row["irregular"]))
        for row in cli.export("blood-pressure")
    ] == [
        (seconds(bp["time"]), bp["sys"], bp["dia"], bp["pulse"], bp["irregular"])
        for bp in expected.get("bp", [])
    ]

    file = FitFile(path.read_bytes())
    assert Timeline(file, UTC).utc_offset == expected["utc_offset_s"]
    stops = (file["event"]["event"] == 0) & np.isin(file["event"]["event_type"], (1, 4, 8, 9))
    assert stops.sum() == expected["timer_stops"]
    if "strap" in expected:
        bpm = strap_beats(file)[1]
        assert (np.isfinite(bpm).sum(), np.nansum(bpm)) == (
            expected["strap"]["beats"],
            expected["strap"]["beat_sum"],
        )


@pytest.mark.parametrize("seed", range(3))
def test_a_day_of_monitoring_files_adds_up_in_any_order(reference, cli, store, person, seed):
    expected = json.loads(EXPECTED.read_text())["together"]["monitoring/*"]
    for path in random.Random(seed).sample(sorted((reference / "fit/monitoring").iterdir()), 10):
        cli("import", path)
    assert_heart_rate(cli.export("heart-rate"), expected["hr"])
    assert {row["date"]: row["steps"] for row in cli.export("steps")} == expected["steps"]
    assert observations.read(store, person.id, "ascent_m", -inf, inf).value.sum() == pytest.approx(
        expected["ascent_m"]
    )


def test_the_strap_wins_over_the_wrist(reference, cli):
    ride = FILES["activity/edge1000_ride_0304_afternoon.fit"]["hr"]
    cli("import", reference / "fit/monitoring", reference / "fit/activity/edge1000_ride_0304_afternoon.fit")
    rows = cli.export("heart-rate")
    during = [row for row in rows if seconds(ride["first"]) <= seconds(row["time"]) <= seconds(ride["last"])]
    assert_heart_rate(during, ride)
    assert len(rows) > ride["n"] + 900


def test_importing_twice_changes_nothing(reference, cli, store):
    cli("import", reference / "fit")
    before = list(store.db.iterdump())
    assert cli.json("import", reference / "fit")["imported"] == 0
    assert list(store.db.iterdump()) == before


def test_rr_follows_the_clock_across_drop_outs(reference, cli):
    cli("import", reference / "fit/activity/edge1000_rr_recovery_hr.fit")
    assert abs(seconds(cli.export("rr")[-1]["time"]) - seconds(cli.export("heart-rate")[-1]["time"])) < 15
