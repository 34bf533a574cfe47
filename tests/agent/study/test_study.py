import csv
import json
import subprocess
import sys
from datetime import UTC

import numpy as np
import onnx
import pytest

from agent.cli import classifiers as options
from agent.cli import progress
from agent.store import exercise_tests, people, sources
from drivers.cpet.exercise_test import PHASES
from drivers.cpet.reader import read_exercise_test
from drivers.readings import Rank
from models.cpet import breaths
from models.cpet.methods import METHODS
from models.cpet.signals import SIGNALS
from tests.support.exercise_tests import ramp, rows_of, text_of, without, write, write_cohort

UCR = ["ECGFiveDays", "ECG200", "SonyAIBORobotSurface1", "Ham", "Herring", "BeetleFly"]
QUICK = ("--repeats", 1, "--permutations", 0)
FIT, UNFIT = (
    {"peak": 3200, "first": 0.7, "peak_hr": 190},
    {"peak": 1600, "first": 0.45, "peak_hr": 150, "warmup": 0.6},
)


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture
def brown(reference):
    return reference / "brown2022/subjects.csv", reference / "brown2022/breaths.csv"


@pytest.fixture
def cohort(tmp_path):
    return write_cohort(tmp_path, {"fit": FIT, "unfit": UNFIT})


def test_the_options_name_what_the_models_have():
    assert sorted(options.SERIES_MODELS + options.GAS_MODELS) == sorted(METHODS)
    assert sorted(options.SIGNALS) == sorted(SIGNALS)
    assert tuple(options.PHASES) == PHASES == breaths.PHASES


@pytest.mark.parametrize("normal", ["friend", "hansen"])
def test_the_flowchart_gives_the_authors_results_from_their_verdicts(cli, brown, normal):
    verdicts = "--peak-verdict", f"authors_peak_{normal}", "--threshold-verdict", "authors_at"
    found = cli.json("study", "flowchart", *brown, "--normal", normal, *verdicts)
    assert [path["outcome"] for path in found["paths"]] == [
        row[f"authors_flow_{normal}"] for row in table(brown[0])
    ]
    model = found["models"][f"flowchart-{normal}"]
    assert model["scores"]["accuracy"]["value"] == {"friend": 0.767, "hansen": 0.7}[normal]
    assert "Subject 29's BMI" in model["warnings"][0]


def test_our_verdicts_on_the_peak_are_the_authors(cli, brown):
    found = cli.json("study", "flowchart", *brown)["paths"]
    assert [path["peak_low"] for path in found] == [
        row["authors_peak_friend"] == "low" for row in table(brown[0])
    ]


def test_the_papers_projections_score_well_but_so_does_the_protocol(cli, brown):
    done = cli(
        "study", "cohort", *brown, "--model", "pca", "--model", "autoencoder", "--permutations", 19, "--json"
    )
    found = json.loads(done.stdout)
    assert found["models"]["pca"]["scores"]["accuracy"]["value"] >= 0.85
    assert found["models"]["autoencoder"]["scores"]["accuracy"]["value"] >= 0.88
    assert found["models"]["pca"]["scores"]["p_value"] == 0.05
    assert found["protocol_only"]["accuracy"]["value"] >= 0.95
    assert done.stderr.count("The protocol alone") == 2


def test_progress_counts_the_fits_on_standard_error(cli, cohort, monkeypatch):
    monkeypatch.setattr(progress, "LOG_EVERY_S", 0)
    plan = "--folds", 2, "--repeats", 1, "--permutations", 2
    done = cli("study", "cohort", cohort, "--model", "pca", *plan, "--json")
    assert json.loads(done.stdout)["models"]["pca"]
    assert done.stderr.splitlines()[:6] == [f"Scoring pca: {n} of at most 6 fits" for n in range(1, 7)]


def test_the_responders_tables_recompute(cli, reference):
    rows = table(reference / "responders/table1.csv")
    found = cli.json("study", "responders", reference / "responders/table1.csv")["subjects"]
    assert [(each["label"], each["fall_percent"], each["z"]) for each in found] == [
        (row["label"], float(row["r_pct_signed"]), float(row["z_signed"])) for row in rows
    ]
    guess = cli.json("study", "responders", reference / "responders/table2.csv")["clinical_guess"]
    assert (guess["accuracy"]["value"], guess["classes"]["Strong"]["f1"]["value"]) == (0.542, 0.56)


def test_a_rise_in_pressure_is_no_response(cli, tmp_path):
    (tmp_path / "a.csv").write_text(
        "Patient,BP before,BP after\na,140/90,130/85\nb,140/90,170/100\nc,230,222\n"
    )
    assert [row["label"] for row in cli.json("study", "responders", tmp_path / "a.csv")["subjects"]] == [
        "Strong",
        "Weak",
        "Strong",
    ]


@pytest.mark.parametrize(("model", "least"), [("default", 0.86), ("src-al", 0.77)])
def test_accuracy_on_the_papers_six_sets(cli, reference, model, least):
    sets = [[reference / f"ucr/{name}_{part}.tsv" for part in ("TRAIN", "TEST")] for name in UCR]
    assert (
        np.mean([cli.json("study", "series", *files, "--model", model)["accuracy"] for files in sets])
        >= least
    )


def series_file(path, labels, separator="\t"):
    shapes = {"up": np.linspace(0, 1, 30), "01": np.linspace(1, 0, 30), "": np.linspace(0, 1, 24)}
    noise = np.random.default_rng(len(labels))
    rows = [[label, *map(str, noise.normal(shapes[label], 0.05))] for label in labels]
    rows[0][5], rows[1][-1] = "NaN", ""
    path.write_text(text_of(rows, separator))
    return path


@pytest.mark.parametrize("separator", ["\t", ",", "  "])
def test_series_may_have_gaps_and_labels_stay_text(cli, tmp_path, separator):
    train = series_file(tmp_path / "train", ["up", "01"] * 4, separator)
    found = cli.json("study", "series", train, series_file(tmp_path / "test", ["01", "up", ""]))
    assert (found["predictions"], found["accuracy"]) == (["01", "up", "up"], 1)


def test_a_label_that_is_a_number_may_be_spelt_another_way(cli, tmp_path):
    train = series_file(tmp_path / "train", ["up", "01"] * 4)
    (tmp_path / "test").write_text(train.read_text().replace("\n01\t", "\n1.0\t"))
    assert cli.json("study", "series", train, tmp_path / "test")["accuracy"] == 1


def test_the_default_needs_no_training_library(tmp_path):
    file = series_file(tmp_path / "train", ["up", "01"] * 4)
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        "from agent.cli import main; main()",
        "study",
        "series",
        file,
        file,
    ]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "models.cpet.rocket" in imported
    assert not any(name in imported for name in ("sklearn", "scipy", "onnx"))


@pytest.mark.parametrize(
    ("text", "reason"),
    [("a\t1\t2\nb\t1\tx\t3\n", "line 2 has 'x'"), ("a\t1\t2\na\t2\t1\n", "two labels"), ("\n", "no series")],
)
def test_bad_series_are_explained(cli, tmp_path, text, reason):
    (tmp_path / "bad").write_text(text)
    assert reason in cli("study", "series", tmp_path / "bad", tmp_path / "bad", status=1).stderr


def test_the_warning_comes_only_when_the_protocol_differs(cli, cohort, tmp_path):
    found = cli.json("study", "cohort", cohort, *QUICK)
    assert (
        found["models"]["default"]["scores"]["accuracy"]["value"],
        found["models"]["default"]["warnings"],
    ) == (1, [])
    write_cohort(tmp_path, {"fit": FIT, "unfit": UNFIT | {"recovery_s": 40}})
    assert "The protocol alone" in cli("study", "cohort", cohort, *QUICK).stderr


def test_groups_that_do_not_differ_are_said_to_be_chance(cli, tmp_path):
    same = write_cohort(tmp_path, {"a": {}, "b": {}})
    assert "from chance" in cli("study", "cohort", same, "--signal", "vo2", "--leave-one-out").stderr


def test_a_straps_heart_rate_is_enough(cli, cohort, tmp_path):
    for number in range(1, 14):
        columns = ramp(number, **(FIT if number <= 6 else UNFIT))
        times = np.datetime64("2026-03-01T10:00:00") + columns["time"].astype("m8[s]")
        write(
            tmp_path / f"{number}.csv",
            {"time": [f"{time}+01:00" for time in times], "bpm": columns["HR"] + number / 4},
        )
    model = cli.json("study", "cohort", cohort, *QUICK, "--save", tmp_path / "strap.onnx")["models"][
        "default"
    ]
    assert (model["inputs"]["signals"], model["scores"]["accuracy"]["value"]) == (["hr"], 1)
    assert cli.json("study", "classify", tmp_path / "strap.onnx", tmp_path / "13.csv")["label"] == "unfit"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("\n2,", "\n1,", "'1' has two rows"),
        ("label", "kind", "no column 'label'"),
        ("3,fit", "3,Fit", "Fit: 1"),
        ("3,fit,70", "3,fit,heavy", "subject 3 has 'heavy' as weight_kg"),
        ("3.csv", "gone.csv", "gone.csv"),
        ("3.csv", "4.csv", "3 and 4 have the same test"),
    ],
)
def test_a_bad_cohort_is_explained(cli, cohort, old, new, reason):
    cohort.write_text(cohort.read_text().replace(old, new))
    assert reason.lower() in cli("study", "cohort", cohort, status=1).stderr.lower()


@pytest.mark.parametrize("model", ["default", "pca", "shared-autoencoder", "cnn"])
def test_a_saved_classifier_describes_itself_and_scores_a_new_test(cli, cohort, tmp_path, model):
    found = cli.json(
        "study", "cohort", cohort, "--model", model, "--folds", 2, *QUICK, "--save", tmp_path / "m.onnx"
    )
    saved = onnx.load(tmp_path / "m.onnx")
    onnx.checker.check_model(saved)
    card = json.loads(saved.metadata_props[0].value)
    assert card["labels"] == ["fit", "unfit"]
    assert (card["inputs"], card["scores"]) == (
        found["models"][model]["inputs"],
        found["models"][model]["scores"],
    )
    for label, body in (("fit", FIT), ("unfit", UNFIT)):
        new = write(tmp_path / "new.csv", ramp(99, **body))
        assert cli.json("study", "classify", tmp_path / "m.onnx", new, "--weight", 70)["label"] == label


def test_what_is_no_classifier_is_neither_saved_nor_installed(cli, cohort, tmp_path):
    assert (
        "comparison only"
        in cli("study", "cohort", cohort, "--model", "svm", "--save", tmp_path / "m", status=2).stderr
    )
    assert "no classifier" in cli("study", "install", cohort, status=1).stderr
    assert "--name" in cli("study", "install", cohort, "--name", "a/#", status=2).stderr
    assert cli.json("study", "installed") == {"classifiers": {}}


def test_an_agent_publishes_only_what_was_installed(cli, cohort, tmp_path, store, person, daemon, subscriber):
    def take(columns, day):
        test = read_exercise_test(text_of([["Date", day], ["Weight", "70"], *rows_of(columns)]).encode(), UTC)
        exercise_tests.save(store, sources.source(store, person.id, day, Rank.TABLE), test)
        people.touch(store, person.id)

    cli("study", "cohort", cohort, *QUICK, "--save", tmp_path / "Fitness.onnx")
    take(without(ramp(98), "HR"), "2020-01-01")
    daemon.start()
    assert subscriber.wait("me/exercise_test")[0]["valid_rows"] == 320
    assert not any("research" in message.topic for message in subscriber.messages)

    cli("study", "install", tmp_path / "Fitness.onnx")
    assert subscriber.wait("me/research/fitness")[0]["latest"]["skipped"] == "it lacks hr_bpm"
    take(ramp(99, **UNFIT), "2021-01-01")
    result = subscriber.wait("me/research/fitness", where=lambda payload: payload["earlier"])[0]
    assert result["latest"]["label"] == "unfit"
    assert "research only" in result["notice"]

    cli("study", "uninstall", "fitness")
    subscriber.wait("me/research/fitness", where=lambda payload: payload == "")
