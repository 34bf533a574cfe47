from datetime import datetime, timedelta

import numpy as np
import pytest

from agent.cli import progress
from models.pressure import rfsv
from models.pressure.sittings import DAY, HOUR
from tests.support.cohorts import START, commuter, irregular, virtual_person
from tests.support.logs import iso, write_dated_nights, write_pressures, write_subject, write_virtual

QUICK = "evaluate", "forecast", "--model", "default", "--model", "running_mean"


@pytest.fixture
def small_forests(monkeypatch):
    monkeypatch.setattr(rfsv, "TREES", 25)


def assert_forecast_agrees(cli, sittings, hours=0, model="default"):
    for sitting in sittings:
        at = datetime.fromisoformat(sitting["time"]) - timedelta(hours=hours)
        found = cli.json("forecast", "--at", at.isoformat(), "--model", model)["forecasts"]
        same = [
            {key: each[key] for key in ("systolic", "diastolic")}
            for each in found
            if each["horizon_hours"] == hours
        ]
        assert sitting["forecasts"][model] == (same[0] if same else None), at


@pytest.mark.parametrize("log", ["01", "02", "03", "04", "05"])
def test_evaluate_gives_what_forecast_gave_on_real_logs(cli, reference, log):
    cli("import", *reference.glob(f"bp/person-{log}*"))
    result = cli.json(*QUICK)
    assert set(result["models"]["default"]["systolic"]) == {"mae", "rmse", "mape", "r2", "coverage"}
    assert_forecast_agrees(cli, result["sittings"][::13])


def test_evaluate_gives_what_forecast_gave_over_years_with_gaps_and_notes(cli, tmp_path):
    subject = commuter(1, 4, "sleep_duration", days=520)
    write_subject(tmp_path / "files", subject)
    kept = np.abs(subject.sittings.time - START - 300 * DAY) > 40 * DAY
    write_pressures(
        tmp_path / "files/pressure.csv", subject.sittings.time[kept], subject.sittings.pressures[kept]
    )
    cli("import", tmp_path / "files")
    cli("note", "add", "--at", iso(START + 450 * DAY), "--treatment", "new tablets")
    sittings = cli.json(*QUICK)["sittings"]
    after_gap = [each for each in sittings if each["forecasts"]["default"] is None]
    after_note = [each for each in sittings if each["time"] > iso(START + 450 * DAY)][:2]
    assert (len(sittings), len(after_gap)) == (kept.sum() - 30, 1)
    assert_forecast_agrees(cli, sittings[::90] + after_gap + after_note)


@pytest.mark.parametrize("hours", [0, 12, 48])
def test_evaluate_gives_what_forecast_gave_with_minute_data(cli, tmp_path, hours):
    cli("import", write_virtual(tmp_path / "files", virtual_person(2, 6, days=22)))
    assert_forecast_agrees(cli, cli.json(*QUICK, "--horizon", hours)["sittings"][::4], hours)


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Los_Angeles"])
def test_evaluate_gives_what_forecast_gave_with_nights_that_have_only_a_date(cli, tmp_path, zone):
    cli("person", "add", "me", "--timezone", zone)
    subject = irregular(2, 6, "sleep_duration", days=35)
    cli("import", *write_dated_nights(tmp_path, subject))
    assert_forecast_agrees(cli, cli.json(*QUICK)["sittings"][-10:])


def test_changing_later_data_changes_no_earlier_forecast(cli, tmp_path, small_forests):
    subject, other = commuter(3, 5, days=28), commuter(4, days=40).dropped(30, day=0)
    at = START + 22.5 * DAY
    for name in ("a", "b"):
        cli("person", "add", name, "--timezone", "UTC")
    cli("import", write_subject(tmp_path / "a", subject), "--person", "a")
    write_subject(tmp_path / "b", other)
    for file in (tmp_path / "b").iterdir():
        ours = (tmp_path / "a" / file.name).read_text().splitlines()
        cut = iso(at)[: len(ours[1].split(",")[0])]
        later = [line for line in file.read_text().splitlines()[1:] if line >= cut]
        file.write_text("\n".join([ours[0], *(line for line in ours[1:] if line < cut), *later]))
    cli("import", tmp_path / "b", "--person", "b")
    cli("note", "add", "--at", iso(at + 1), "--treatment", "later", "--person", "b")

    for command in (["forecast"], ["forecast", "--model", "rfsv"], ["advice"], ["explain"]):
        one, two = (cli.json(*command, "--at", iso(at), "--person", name) for name in "ab")
        assert one == two
        assert one["status"] == "ok"
    one, two = (cli.json("evaluate", "forecast", "--person", name) for name in "ab")
    earlier = [each for each in one["sittings"] if each["time"] < iso(at)]
    assert earlier == two["sittings"][: len(earlier)]
    assert len(earlier) > 5
    assert len(one["models"]) == 8
    assert all(earlier[0]["forecasts"].values())
    assert len(one["comparisons"]) == 2 * 28


def test_a_reading_at_the_very_time_is_not_used(cli, tmp_path):
    times = START + DAY * np.arange(11)
    cli("import", write_pressures(tmp_path / "log.csv", times, [(120, 80)] * 10 + [(150, 95)]))
    values = [
        cli.json("forecast", "--at", iso(times[-1] + late))["forecasts"][0]["systolic"]["value"]
        for late in (0, 1)
    ]
    assert values[0] == 120 < values[1]


def test_too_few_or_too_old_readings_are_not_enough(cli, tmp_path):
    commands = ["forecast"], ["advice"], ["explain"], ["evaluate", "forecast"], ["bp", "average"]
    for command in commands:
        assert cli.json(*command)["status"] == "not_enough_data"
        assert "Needed:" in cli(*command).output
    cli("import", write_subject(tmp_path / "files", commuter(1, days=30)))
    assert "7 sittings" in cli.json("forecast", "--at", iso(START + 3 * DAY))["needs"]
    assert cli.json("forecast", "--at", iso(START + 60 * DAY))["status"] == "ok"
    for command in ("forecast", "advice"):
        assert "60 days old" in cli.json(command)["needs"]


def test_every_model_copes_with_a_constant_log(cli, tmp_path, small_forests):
    cli("import", write_pressures(tmp_path / "log.csv", START + 12 * HOUR * np.arange(35), [(120, 80)] * 35))
    assert {each["systolic"]["mae"] for each in cli.json("evaluate", "forecast")["models"].values()} == {0}
    assert "running_mean" in cli(*QUICK).output
    assert cli.json("explain", "--at", iso(START + 18 * DAY))["top_factors"] == []


def test_slow_models_show_their_progress(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "LOG_EVERY_S", 0)
    cli("import", write_pressures(tmp_path / "log.csv", START + 12 * HOUR * np.arange(45), [(120, 80)] * 45))
    lines = cli("evaluate", "forecast", "--model", "arima").stderr.splitlines()
    assert list(dict.fromkeys(lines)) == ["Fit 1 of at most 20", "Fit 2 of at most 20"]


def test_the_setting_makes_rfsv_the_forecaster_and_only_the_present_is_stored(
    cli, store, tmp_path, monkeypatch, small_forests
):
    now = datetime.now().timestamp()
    subject = commuter(1, days=25)
    cli("import", write_subject(tmp_path / "files", subject, (now - START) // DAY * DAY - 25 * DAY))
    monkeypatch.setenv("CARDIOD_PRESSURE_MODEL", "rfsv")
    assert cli.json("forecast", "--at", iso(now - DAY))["model"] == "rfsv"
    assert store.value("SELECT count(*) FROM models") == 0

    first = cli.json("forecast")["forecasts"]
    assert [each["horizon_hours"] for each in first] == [0, 12, 24, 48]
    assert all(
        abs(each["systolic"]["value"] - subject.sittings.pressures[:, 0].mean()) < 12 for each in first
    )
    assert store.value("SELECT count(*) FROM models") == 8
    monkeypatch.setattr(rfsv, "fit", None)
    assert cli.json("forecast")["forecasts"][0]["systolic"] == pytest.approx(first[0]["systolic"], abs=1)
    assert cli.json("forecast", "--model", "default")["model"] == "default"


def test_explain_ranks_directs_and_warns(cli, tmp_path, small_forests):
    cli("import", write_subject(tmp_path / "files", commuter(1, 8)))
    at = "--at", iso(START + 90 * DAY)
    result = cli.json("explain", *at)
    best = result["top_factors"][0]
    assert (best["feature"], best["direction"], result["exploratory"]) == ("steps_24", "lower", True)
    assert len({each["factor"] for each in result["top_factors"]}) == 3
    assert "Exploratory" in cli("explain", *at).output

    cli("bp", "add", "185/100", "--at", iso(START + 89.1 * DAY))
    assert "steps" not in {each["factor"] for each in cli.json("explain", *at)["top_factors"]}
    cli("person", "set", "--pregnant")
    assert cli.json("explain", *at)["top_factors"] == []


def test_evaluate_gives_what_forecast_gave_for_sittings_in_the_middle_of_a_night(cli, tmp_path):
    person = virtual_person(2, 8, "sleep_duration", days=22)
    folder = write_virtual(tmp_path / "files", person)
    (folder / "minutes.csv").unlink()
    times = person.midnights[-3:] + 4 * HOUR
    write_pressures(folder / "at_night.csv", times, [(125, 80)] * 3)
    cli("import", folder)
    assert_forecast_agrees(cli, cli.json(*QUICK)["sittings"][-9:])


def test_a_model_that_never_has_enough_data_holds_back_no_other(cli, tmp_path):
    times = START - 3000 * DAY + 50 * DAY * np.arange(40)
    cli("import", write_pressures(tmp_path / "log.csv", times, commuter(1).sittings.pressures[:40]))
    result = cli.json("evaluate", "forecast")
    assert (result["scored"], list(result["models"])) == (10, ["default", "running_mean"])
    assert result["sittings"][0]["forecasts"]["rfsv"] is None
    assert cli.json("evaluate", "forecast", "--model", "rfsv")["status"] == "not_enough_data"
