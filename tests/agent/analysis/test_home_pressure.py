import json
import subprocess
import sys
from datetime import UTC, datetime

import numpy as np
import pytest

from agent.analysis.categories import CATEGORY_IDS, SCHEMES
from agent.analysis.home_averages import averages
from agent.analysis.home_pressure import home_pressure
from agent.analysis.snapshot import Snapshot
from agent.mqtt.values import CATEGORIES
from agent.settings import Settings
from agent.store import outbox, people, pressure, sources
from agent.store.pressure import timed_readings
from drivers.readings import Pressure, Rank
from models.pressure.sittings import DAY, HOUR
from tests.support.cohorts import START
from tests.support.logs import iso, write_pressures


@pytest.fixture
def measure(cli, tmp_path):
    def measure(days, morning, evening=None):
        """Two readings each morning and evening."""
        times = np.add.outer(START + DAY * np.array(days), HOUR * np.array([7, 7.05, 20, 20.05])).ravel()
        values = [morning, morning, evening or morning, evening or morning] * len(days)
        cli("import", write_pressures(tmp_path / f"log-{days[0]}.csv", times, values))

    return measure


@pytest.fixture
def notice_days(store):
    def days_with_a_notice(days):
        """As the daemon would, at the end of each day."""
        for day in days:
            home_pressure(
                Snapshot(store, Settings(), people.choose(store, None), START + day * DAY, live=True)
            )
        sent = [json.loads(each.payload) for each in outbox.oldest(store, 99) if each.topic == "me/notice"]
        return [
            (each["kind"], (datetime.fromisoformat(each["time"]).timestamp() - START) / DAY) for each in sent
        ]

    return days_with_a_notice


def on_day(cli, day):
    return cli.json("bp", "average", "--at", iso(START + day * DAY))


@pytest.mark.parametrize(
    ("systolic", "diastolic", "esc", "acc_aha"),
    [
        (119.9, 69.9, "non_elevated", "normal"),
        (110, 70, "elevated", "normal"),
        (129.5, 79.5, "elevated", "elevated"),
        (132, 78, "elevated", "stage_1_range"),
        (115, 80, "elevated", "stage_1_range"),
        (135, 70, "hypertension_range", "stage_2_range"),
        (118, 85, "hypertension_range", "stage_2_range"),
    ],
)
def test_the_higher_of_both_pressures_decides_the_band(systolic, diastolic, esc, acc_aha):
    assert [SCHEMES[name].band(systolic, diastolic).id for name in ("esc", "acc-aha")] == [esc, acc_aha]


def test_home_assistant_knows_every_category():
    assert set(CATEGORIES) == set(CATEGORY_IDS)


def test_the_week_with_mornings_and_evenings_apart(cli, store, person, measure, monkeypatch):
    measure(range(3), (170, 100))
    measure(range(3, 10), (136, 80), (128, 76))
    home = on_day(cli, 10)
    assert [(home[key]["systolic"], home[key]["readings"]) for key in ("average", "morning", "evening")] == [
        (132, 28),
        (136, 14),
        (128, 14),
    ]
    assert (home["category"], home["category_id"], home["scheme"]) == (
        "in the elevated range",
        "elevated",
        "ESC 2024",
    )
    assert averages(timed_readings(store, person.id, START, START + 3 * DAY)).overall.systolic == 170

    monkeypatch.setenv("CARDIOD_PRESSURE_SCHEME", "acc-aha")
    assert on_day(cli, 10)["category_id"] == "stage_1_range"
    cli("person", "set", "--target", "140/90")
    assert (
        "within your target range (clinician's target of 140/90)"
        in cli("bp", "average", "--at", iso(START + 10 * DAY)).output
    )
    cli("person", "set", "--target", "none")
    assert on_day(cli, 10)["scheme"] == "ACC/AHA 2025"


@pytest.mark.parametrize("target", ["80/130", "130", "13/8", "a/b"])
def test_a_wrong_target_is_refused(cli, target):
    assert "--target" in cli("person", "set", "--target", target, status=2).output


def test_it_says_what_is_missing_and_starts_again_with_a_treatment(cli, measure):
    measure(range(5), (150, 95))
    measure(range(5, 9), (125, 75))
    assert "there are 8 on 2" in on_day(cli, 2)["needs"]
    cli("note", "add", "--treatment", "--at", iso(START + 5 * DAY), "tablets")
    assert "since the change of treatment" in on_day(cli, 6)["needs"]
    assert on_day(cli, 9)["average"]["systolic"] == 125


def test_two_weeks_above_the_line_give_one_notice_for_each_spell(measure, notice_days):
    measure(range(40), (140, 82))
    measure(range(40, 60), (120, 75))
    measure(range(60, 90), (128, 90))
    first, second = notice_days(range(1, 90))
    assert first == ("high_average", 12)
    assert 70 < second[1] <= 74


def test_a_target_moves_the_line_and_a_treatment_restarts_the_weeks(cli, measure, notice_days):
    measure(range(45), (131, 78))
    assert notice_days([15]) == []
    cli("person", "set", "--target", "130/80")
    cli("note", "add", "--treatment", "--at", iso(START + 20 * DAY), "tablets")
    assert [day for _, day in notice_days(range(16, 45))] == [16, 34]


def test_one_high_week_or_a_look_back_gives_no_notice(cli, measure, notice_days):
    measure(range(14), (120, 75))
    measure(range(14, 40), (150, 95))
    assert on_day(cli, 40)["category_id"] == "hypertension_range"
    assert notice_days(range(1, 22)) == []


def test_repeated_irregular_flags_give_one_notice_and_reach_exports(cli, store, person, notice_days):
    source = sources.source(store, person.id, "cuff", Rank.DEVICE)
    for day in (1.3, 1.31, 1.32, 20.3, 22.3, 24.3, 26.3, 40.3, 41.3, 90.3, 91.3, 92.3):
        time = datetime.fromtimestamp(START + day * DAY, UTC)
        pressure.add(
            store, source, person.id, Pressure(time=time, systolic=120, diastolic=75, irregular=True), UTC
        )
    assert notice_days(range(1, 99)) == [("irregular_pulse", 25), ("irregular_pulse", 93)]
    assert on_day(cli, 99)["latest"]["irregular"] is cli.export("blood-pressure")[0]["irregular"] is True


def test_the_daemon_can_import_the_results_without_the_heavy_libraries():
    code = """import sys
from agent.analysis import advice, forecast, home_pressure
sys.exit(" ".join({"sklearn", "scipy", "onnx", "onnxruntime"} & set(sys.modules)) or None)"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == ""
