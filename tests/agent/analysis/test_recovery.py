import time
from datetime import UTC, datetime

import numpy as np
import pytest

from agent.analysis.recoveries import recent_curves
from agent.analysis.recovery import model_curve, recovery
from agent.store import people
from tests.support.heart_data import cycle_tests, run_pauses, through_strap
from tests.support.hearts import DAY, MORNING, as_at, effort, keep, pauses_file, rr_of

HRR_60, HRR_120 = 80 * (1 - 0.5**1.5), 80 * (1 - 0.5**3)  # of `effort()`


@pytest.fixture
def latest(store, person):
    return lambda at=MORNING + DAY: recovery(as_at(store, person, at)).latest


def test_the_articles_runs_as_fit_files(cli, reference, tmp_path):
    pauses = run_pauses(reference)
    (tmp_path / "runs").mkdir()
    for number in np.unique(pauses.workout):
        run = pauses[pauses.workout == number]
        # Two events in one second would share a record.
        active_s = run.active_s + np.arange(1, len(run) + 1)
        rows = zip(active_s, run.rest_s, run.hr_stop, run.hr_restart, strict=True)
        (tmp_path / f"runs/{number}.fit").write_bytes(
            pauses_file(MORNING + number * DAY, rows, run.temperature_c[0])
        )
    cli("import", tmp_path / "runs")

    found = cli.json("recovery")
    article = [(75.92, 2.49), (0.882, 0.130), (0.01828, 0.00143), (1.92e-4, 1.12e-4), (14.53, 0.392)]
    for posterior, (mean, sd) in zip(found["temperature_model"].values(), article, strict=True):
        assert posterior == {"mean": pytest.approx(mean, abs=0.2 * sd), "sd": pytest.approx(sd, rel=0.1)}
    scores = cli.json("evaluate", "recovery")["models"]
    assert scores["temperature"]["rmse"] == pytest.approx(16.29, abs=0.1)
    assert scores["default"]["rmse"] <= 12.5
    assert 0.9 <= scores["default"]["coverage"] <= 0.98
    assert "default: RMSE" in cli("evaluate", "recovery", "--model", "default").stdout


@pytest.mark.parametrize("name", ["hrr_60", "hrr_120"])
def test_the_watchs_own_figure_and_the_beats_that_go_on(cli, reference, name):
    cli("import", reference / "fit/activity/edge1000_rr_recovery_hr.fit")
    found = cli.json("recovery")["latest"]
    assert (found["time"], found["hr_stop"], found["found_by"]) == ("2020-03-02T11:46:42+03:00", 139, "timer")
    assert found[name] == {"hrr_60": pytest.approx(17, abs=2), "hrr_120": 139 - 116}[name]


def test_a_pause_in_mid_run_takes_the_restarts_heart_rate(cli, tmp_path):
    (tmp_path / "run.fit").write_bytes(pauses_file(MORNING, [(600, 60, 168, 131), (1200, 8, 175, 172)]))
    cli("import", tmp_path / "run.fit")
    found = cli.json("recovery")
    assert [found["latest"][key] for key in ("hr_stop", "hrr_60", "hrr_120")] == [168, 37, None]
    assert found["half_life_s"]["high"] > 2 * found["half_life_s"]["low"]
    printed = cli("recovery").stdout
    assert "fell by 37 in one minute." in printed
    assert "half way to where it settles" in printed


@pytest.mark.parametrize(
    "bpm",
    [effort(peak=105, floor=70), np.full(600, 150.0), effort()[380:425]],
    ids=["stroll", "flat", "short"],
)
@pytest.mark.parametrize("timer", [{}, {"timer_start": [(0, 0)], "timer_stop": [(400, 4)]}])
def test_no_figure_without_real_effort_and_a_fall(store, person, bpm, timer):
    keep(store, person, MORNING, bpm=bpm, **timer)
    found = recovery(as_at(store, person, MORNING + DAY))
    assert (found.status, found.latest, found.half_life_s) == ("not_enough_data", None, None)
    assert "real effort" in found.needs


@pytest.mark.parametrize("kind", ["rr", "bpm", "sparse"])
@pytest.mark.parametrize("timer", [{}, {"timer_start": [(0, 0)], "timer_stop": [(400, 4), (410, 4)]}])
def test_a_recovery_is_found_with_or_without_a_timer(store, person, latest, kind, timer):
    bpm = effort()
    sparse = np.where(np.arange(len(bpm)) % 5, np.nan, bpm)
    keep(
        store,
        person,
        MORNING,
        **timer,
        **{"rr": {"rr": rr_of(bpm)}, "bpm": {"bpm": bpm}, "sparse": {"bpm": sparse}}[kind],
    )
    found = latest()
    assert found.time.timestamp() == pytest.approx(MORNING + 400, abs=3)
    assert [found.hr_stop, found.hrr_60, found.hrr_120] == pytest.approx([170, HRR_60, HRR_120], abs=1.5)


def test_only_earlier_data_counts_and_later_data_is_not_missed(store, person, latest):
    keep(store, person, MORNING, bpm=effort())
    assert latest().hrr_120 == pytest.approx(HRR_120, abs=1.5)
    assert latest(MORNING + 420) is None
    assert (latest(MORNING + 480).hrr_60, latest(MORNING + 480).hrr_120) == (latest().hrr_60, None)
    keep(store, person, MORNING + 3600, bpm=effort(peak=180))
    assert latest().hr_stop == 180


def test_a_recovery_across_midnight_is_found_once(store, person):
    keep(store, person, MORNING // DAY * DAY - 430, bpm=effort())
    (curve,) = recent_curves(as_at(store, person, MORNING))
    assert curve.bpm[curve.seconds == 60] == pytest.approx(170 - HRR_60, abs=1.5)
    assert curve.recovery.hrr_120 == pytest.approx(HRR_120, abs=1.5)


def test_effort_that_begins_again_ends_the_recovery(store, person, latest):
    keep(store, person, MORNING, bpm=np.append(effort(rest_s=80), np.linspace(110, 170, 70)))
    assert (latest().hrr_60, latest().hrr_120) == (pytest.approx(HRR_60, abs=1.5), None)


def test_a_descent_is_no_stop_but_a_halt_is(store, person, latest):
    bpm, timer = np.append(effort(), effort(rest_s=0)), {"timer_start": [(0, 0)], "timer_stop": [(999, 4)]}
    keep(store, person, MORNING, bpm=bpm, speed=np.full(1000, 9.0), **timer)
    assert latest() is None
    keep(store, person, MORNING + 7200, bpm=bpm, speed=np.repeat([9.0, 0, 9], [400, 200, 400]), **timer)
    assert latest().found_by == "heart_rate"


@pytest.mark.parametrize(
    ("recent_half_life_s", "direction"), [(28, "faster"), (40, "steady"), (60, "slower")]
)
def test_the_trend_is_against_ones_own_history(store, person, recent_half_life_s, direction):
    for week in range(10):
        keep(
            store,
            person,
            MORNING + week * 7 * DAY,
            bpm=effort(half_life_s=(recent_half_life_s if week > 5 else 40) + week % 2),
        )
    snapshot = as_at(store, person, MORNING + 70 * DAY)
    assert recovery(snapshot).trend.direction == direction
    curve = model_curve(snapshot)
    assert curve.bpm[0] == 160 > curve.high[60] > curve.bpm[60] > curve.low[60]


@pytest.mark.parametrize("seconds_a_packet", [1, 0.002])
def test_cycle_tests_as_a_straps_stream(reference, store, seconds_a_packet):
    misses = []
    for beats, expected in cycle_tests(reference):
        person = people.add(store, str(expected["id"]))
        shown = through_strap(store, person, beats, seconds_a_packet)
        found = recovery(as_at(store, person, time.time(), live=True)).latest
        if np.isnan(expected["hrr60"]):
            assert found is None
            continue
        misses.append(max(abs(found.hrr_60 - expected["hrr60"]), abs(found.hrr_120 - expected["hrr120"])))
        assert np.array(shown[-2:]) - expected["stop_time_s"] == pytest.approx([72, 132], abs=12)
    assert len(misses) == 11
    assert max(misses) < 3.5
    assert np.sum(np.round(misses, 1) <= 3) >= 10


@pytest.mark.parametrize(
    ("column", "timespec"), [("rr_ms", "milliseconds"), ("rr_ms", "seconds"), ("bpm", "seconds")]
)
def test_cycle_tests_as_plain_tables(cli, reference, tmp_path, column, timespec):
    tests, lines = list(cycle_tests(reference)), [f"time,{column}"]
    for day, (beats, _) in enumerate(tests):
        values = beats.rr_ms if column == "rr_ms" else (60_000 / beats.rr_ms).round()
        for second, value in zip(MORNING + day * DAY + beats.time, values, strict=True):
            lines.append(f"{datetime.fromtimestamp(second, UTC).isoformat(timespec=timespec)},{value:g}")
    (tmp_path / "tests.csv").write_text("\n".join(lines))
    cli("import", tmp_path / "tests.csv")
    misses = []
    for day, (_, expected) in enumerate(tests[:-1]):
        at = datetime.fromtimestamp(MORNING + day * DAY + 3600, UTC).isoformat()
        found = cli.json("recovery", "--at", at)["latest"]
        misses.append(
            max(abs(found["hrr_60"] - expected["hrr60"]), abs(found["hrr_120"] - expected["hrr120"]))
        )
    assert max(misses) < 4
    assert np.sum(np.round(misses, 1) <= 3) >= 10
