from datetime import UTC, datetime

import numpy as np
import pytest

from tests.support.hearts import MORNING, resting_rr


@pytest.fixture
def rr():
    return resting_rr(np.random.default_rng(0), seconds=150).round()


def measured(cli, tmp_path, lines):
    (tmp_path / "rr.txt").write_text("".join(f"{line}\n" for line in lines))
    return cli.json("hrv", tmp_path / "rr.txt")


def test_text_and_a_timed_table_give_the_same_figures(cli, tmp_path, rr):
    found = measured(cli, tmp_path, rr)
    assert (found["rmssd_ms"], found["flagged_fraction"], found["reliable"]) == (
        pytest.approx(45, abs=0.2),
        0,
        True,
    )
    times = (datetime.fromtimestamp(time, UTC).isoformat() for time in MORNING + rr.cumsum() / 1000)
    assert measured(cli, tmp_path, ["time,rr_ms", *map("{},{}".format, times, rr, strict=False)]) == found
    assert "RMSSD      45." in cli("hrv", tmp_path / "rr.txt").stdout


def test_over_five_percent_flagged_is_measured_but_not_reliable(cli, tmp_path, rr):
    rr[5::15] *= 2
    found = measured(cli, tmp_path, rr)
    assert (found["flagged_fraction"], found["reliable"]) == (pytest.approx(1 / 15, abs=1e-3), False)
    assert found["rmssd_ms"] == pytest.approx(45, rel=0.1)


@pytest.mark.parametrize(
    "lines", [[], ["rr_ms"], ["time,rr_ms"], [800], [800, 850] * 5, [800] * 300, [0] * 300]
)
def test_empty_flat_or_short_recordings_give_a_reason_and_no_number(cli, tmp_path, lines):
    found = measured(cli, tmp_path, lines)
    assert (found["status"], found["reliable"]) == ("not_enough_data", False)
    assert found["needs"]
    assert {found[key] for key in ("rmssd_ms", "sdnn_ms", "pnn50_percent", "lf_hf", "dfa_alpha1")} == {None}


@pytest.mark.parametrize(
    ("name", "intervals"), [("heart-rate/rr/cycling.hrm", 4117), ("fit/activity/edge520_rr_short.fit", 884)]
)
def test_polar_and_fit_files(cli, reference, name, intervals):
    found = cli.json("hrv", reference / name)
    assert (found["intervals"], found["reliable"]) == (intervals, True)


def test_another_kind_of_file_is_refused(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("Dear diary")
    assert "notes.txt" in cli("hrv", tmp_path / "notes.txt", status=1).stderr


def test_import_takes_the_same_files_where_they_have_a_time(cli, reference, tmp_path, rr):
    np.savetxt(tmp_path / "2025-03-03 07-00-00.txt", rr, "%d")
    np.savetxt(tmp_path / "undated.txt", rr[1:], "%d")
    cli("import", reference / "heart-rate/rr/cycling.hrm", tmp_path / "2025-03-03 07-00-00.txt")
    beats = cli.export("rr")
    assert (len(beats), beats[0]["time"]) == (4117 + len(rr), "2008-02-08T08:50:32.589+01:00")
    assert "without a date" in cli("import", tmp_path / "undated.txt", status=1).stderr
