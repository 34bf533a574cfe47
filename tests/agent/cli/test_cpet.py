import json
import re
import time
from contextlib import suppress
from datetime import UTC

import numpy as np
import pytest

from agent.analysis import catalogue
from agent.analysis.exercise_test import interpret
from agent.analysis.nine_panels import figure
from agent.settings import load_settings
from agent.store import exercise_tests, people, results, sources
from drivers.cpet.exercise_test import Subject
from drivers.cpet.reader import read_exercise_test
from drivers.readings import Rank, Unreadable
from tests.support.exercise_tests import STARTS, ramp, rows_of, text_of, without, write

BODY = ("--sex", "male", "--age", 40, "--height", 180, "--weight", 80)


def assert_expected(found, expected):
    assert found["valid_rows"] == expected["valid_rows"]
    assert found["peak_hr_bpm"] == expected["peak_hr_bpm"]
    assert found["rer_at_peak"] == pytest.approx(expected["rer_at_peak"], abs=0.002)
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=0.11)


def stored(store, person, columns, above=()):
    test = read_exercise_test(text_of([*above, *rows_of(columns)]).encode(), UTC)
    exercise_tests.save(store, sources.source(store, person.id, f"file {id(test)}", Rank.TABLE), test)
    return test


def test_every_makers_file_gives_the_expected_figures(cli, reference):
    expected = json.loads((reference / "cpet/expected.json").read_text())
    assert len(expected) >= 7
    for name, figures in expected.items():
        found = cli.json("cpet", reference / "cpet" / name)
        assert_expected(found, figures)
        assert found["maximal"] == ("fragment" not in name)


def test_plain_tables_of_patients_give_the_expected_figures(cli, reference, tmp_path):
    header, *breaths = (reference / "brown2022/breaths.csv").read_text().splitlines()
    names, *subjects = (
        line.split(",") for line in (reference / "brown2022/subjects.csv").read_text().splitlines()
    )
    for row in subjects:
        own = [line for line in breaths if line.startswith(f"{row[0]},")]
        (tmp_path / "one.csv").write_text("\n".join([header, *own]))
        assert_expected(
            cli.json("cpet", tmp_path / "one.csv"), dict(zip(names[-9:], map(float, row[-9:]), strict=True))
        )


@pytest.mark.parametrize(("first", "second"), [(0.5, 0.78), (0.6, 0.85), (0.68, 0.9)])
def test_thresholds_are_found_where_they_were_put(cli, tmp_path, first, second):
    found = cli.json("cpet", write(tmp_path / "ramp.csv", ramp(first=first, second=second)))
    assert found["first_threshold"]["vo2_ml_min"] == pytest.approx(3000 * first, abs=120)
    assert found["second_threshold"]["vo2_ml_min"] == pytest.approx(3000 * second, abs=120)
    assert found["first_threshold"]["hr_bpm"] == pytest.approx(185 * (0.33 + 0.67 * first), abs=6)


def test_an_easy_test_has_no_thresholds_and_is_not_maximal(cli, tmp_path):
    found = cli.json("cpet", write(tmp_path / "easy.csv", ramp(first=2, second=2)), *BODY)
    assert (found["maximal"], found["first_threshold"], found["second_threshold"]) == (False, None, None)
    assert "may be higher" in found["notes"][0]


def test_a_high_ratio_in_recovery_is_no_maximal_effort(cli, tmp_path):
    columns = ramp(first=2, second=2)
    columns["VCO2"][columns["time"] > 850] *= 1.6
    assert not cli.json("cpet", write(tmp_path / "easy.csv", columns))["maximal"]


@pytest.mark.parametrize(("dropped", "slack_s"), [((), 3), (("phase",), 20), (("phase", "power"), 20)])
def test_phases_are_read_or_estimated(cli, tmp_path, dropped, slack_s):
    found = cli.json("cpet", write(tmp_path / "ramp.csv", without(ramp(), *dropped)))
    starts = {phase["name"]: phase["start_s"] for phase in found["phases"]}
    assert starts == pytest.approx({name.lower(): start for name, start in STARTS.items()}, abs=slack_s)
    assert found["phases_estimated"] == bool(dropped)


@pytest.mark.parametrize(
    ("options", "friend", "hansen"),
    [
        (BODY, 3289, 2894),
        ((*BODY, "--ergometer", "treadmill"), 3326, 3212),
        (("--sex", "female", "--age", 25, "--height", 165, "--weight", 70), 2432, 1928),
    ],
)
def test_reference_equations(cli, tmp_path, options, friend, hansen):
    found = cli.json("cpet", write(tmp_path / "ramp.csv", ramp()), *options)
    assert found["friend"]["peak_vo2_ml_min"] == pytest.approx(friend, abs=1)
    assert found["hansen"]["peak_vo2_ml_min"] == pytest.approx(hansen, abs=1)
    assert found["hansen"]["percent"] == round(100 * found["peak_vo2_ml_min"] / hansen)


def test_the_persons_details_fill_gaps_and_a_child_gets_no_reference(cli, tmp_path):
    file = tmp_path / "ramp.csv"
    file.write_text(text_of([["Test date", "2020-06-01"], ["Weight", "75"], *rows_of(ramp())]))
    assert "sex, age, height." in cli("cpet", file).stdout
    cli("person", "add", "anna", "--born", "1990-01-01", "--sex", "female", "--height", 170, "--weight", 60)
    assert cli.json("cpet", file)["subject"] == {
        "sex": "female",
        "age": 30,
        "height_cm": 170,
        "weight_kg": 75,
    }
    assert cli.json("cpet", file, "--age", 15)["friend"] is None


def test_bad_input_is_explained(cli, tmp_path):
    assert (
        "no column for VCO2"
        in cli("cpet", write(tmp_path / "a.csv", without(ramp(), "VCO2")), status=1).stderr
    )
    (tmp_path / "b.txt").write_text("hello")
    assert "no exercise test" in cli("cpet", tmp_path / "b.txt", status=1).stderr
    assert ".png" in cli("cpet", tmp_path / "a.csv", "--plot", tmp_path / "a.doc", status=2).stderr


def test_the_plot_has_nine_panels_and_says_what_is_missing(cli, tmp_path):
    file = write(tmp_path / "ramp.csv", ramp())
    cli("cpet", file, "--plot", tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    panels = [
        axes for axes in figure(read_exercise_test(file.read_bytes(), UTC)).axes if axes.get_title("left")
    ]
    assert [bool(axes.lines) for axes in panels] == [True] * 8 + [False]
    assert panels[8].texts[0].get_text() == "Not in the file"


def test_a_stored_test_is_shown_and_kept_for_publishing(cli, store, person, tmp_path):
    assert cli.json("cpet")["status"] == "not_enough_data"
    stored(store, person, ramp(1, peak=2500), [["Test date", "2024-03-01"]])
    stored(store, person, ramp(2), [["Test date", "2020-03-01"]])
    assert catalogue.refresh(store, load_settings(), person) == []
    published = json.loads(results.of(store, person)["exercise_test"].payload)
    assert published == cli.json("cpet")
    assert published["time"].startswith("2024-03-01")
    assert published["peak_vo2_ml_min"] == pytest.approx(2500, rel=0.04)


def test_an_imported_test_informs_the_maximum_heart_rate(cli, tmp_path):
    file = tmp_path / "ramp.csv"
    file.write_text(
        text_of(
            [
                ["Test date", time.strftime("%Y-%m-%d", time.gmtime(time.time() - 2e5))],
                *rows_of(ramp(peak_hr=203)),
            ]
        )
    )
    cli("import", file)
    assert cli.json("cpet") == cli.json("cpet", file)
    assert 203 <= int(re.search(r"(\d+) bpm", cli("max-hr").stdout)[1]) <= 208


@pytest.mark.parametrize("order", [1, -1])
def test_two_copies_are_one_test_in_either_order(store, person, order):
    for columns, above in [(ramp(), []), (without(ramp(), "HR"), [["Test date", "2020-03-01"]])][::order]:
        stored(store, person, columns, above)
    [only] = exercise_tests.read(store, person.id)
    assert (only.test.start.year, only.test.breaths["hr_bpm"].max()) == (2020, 185)
    assert exercise_tests.peak_heart_rates(store, person.id, time.time()) == [(only.time, 185, True)]
    assert exercise_tests.peak_heart_rates(store, person.id, only.time) == []
    assert exercise_tests.read(store, people.add(store, "other").id) == []


def test_a_strap_that_failed_at_the_peak_gives_no_oxygen_pulse_or_maximum(store, person):
    columns = ramp()
    columns["HR"][200:305] = 0
    assert interpret(stored(store, person, columns), Subject()).oxygen_pulse_ml is None
    assert exercise_tests.peak_heart_rates(store, person.id, time.time() + 1) == []


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(3))
def test_any_readable_table_can_be_interpreted(seed):
    random = np.random.default_rng(seed)
    for _ in range(60):
        columns = ramp(noise=random.choice([0, 0.03, 0.5]))
        for name in random.choice(list(columns)[1:], 3):
            values = columns[name]
            spoilt = [random.permutation(values), np.full_like(values, values[100]), values[::-1]]
            gaps = np.where(random.random(len(values)) < 0.8, "", values.astype(str))
            columns[name] = [*spoilt, gaps][random.integers(4)]
        rows = rows_of(without(columns, *random.choice(["phase", "power", "HR"], 2)))
        some = rows[1:][random.integers(250) :: random.integers(1, 6)][: random.integers(5, 400)]
        with suppress(Unreadable):
            result = interpret(read_exercise_test(text_of([rows[0], *some]).encode(), UTC), Subject())
            assert result.peak_vo2_ml_min > 0


def test_one_false_beat_does_not_raise_the_maximum_heart_rate(store, person):
    columns = ramp()
    columns["HR"][270] = 235
    stored(store, person, columns)
    assert exercise_tests.peak_heart_rates(store, person.id, time.time() + 1)[0][1] == 185
