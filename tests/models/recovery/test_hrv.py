import numpy as np
import pytest

from models.recovery import hrv
from models.recovery.beats import Beats
from tests.support.heart_data import beats_of, mitbih_windows, rows
from tests.support.hearts import resting_rr


@pytest.fixture
def rr():
    return resting_rr(np.random.default_rng(1), seconds=300)


def test_rmssd_of_real_recordings_with_and_without_ectopic_beats(reference):
    errors = {True: [], False: []}
    for rr_ms, truth, ectopic in mitbih_windows(reference):
        errors[ectopic].append(abs(hrv.time_measures(beats_of(rr_ms)).rmssd_ms / truth - 1))
    assert np.median(errors[True]) <= 0.02
    assert np.mean(np.array(errors[True]) <= 0.1) >= 0.82
    assert np.mean(np.array(errors[False]) <= 0.1) >= 0.93


def test_recordings_without_flags_agree_with_neurokit(reference):
    compared = 0
    for row in rows(reference, "rr_expected.csv"):
        beats = beats_of(np.loadtxt(reference / "heart-rate/rr" / row["file"]))
        assert not hrv.irregular(beats)
        if not beats.flagged.any():
            found, compared = hrv.time_measures(beats), compared + 1
            expected = [float(row[name]) for name in ("rmssd", "sdnn", "pnn50")]
            assert [found.rmssd_ms, found.sdnn_ms, found.pnn50_percent] == pytest.approx(expected, abs=0.12)
            assert hrv.dfa_alpha1(beats) == pytest.approx(float(row["dfa_a1"]), abs=0.03)
    assert compared >= 17


@pytest.mark.parametrize(
    ("spoilt", "flagged"),
    [
        pytest.param(lambda a, b: [a + b], [100], id="missed"),
        pytest.param(lambda a, b: [0.4 * a, 0.6 * a, b], [100, 101, 102], id="extra"),
        pytest.param(lambda a, b: [0.7 * a, b + 0.3 * a], [100, 101], id="early"),
        pytest.param(lambda a, b: [45_000], [100], id="drop-out"),
    ],
)
def test_an_artefact_is_left_out_and_not_bridged(rr, spoilt, flagged):
    rr_ms = np.concatenate([rr[:100], spoilt(*rr[100:102]), rr[102:]])
    beats = beats_of(rr_ms)
    assert beats.flagged.nonzero()[0].tolist() == flagged
    steps = np.append(np.diff(rr_ms[:100]), np.diff(rr_ms[flagged[-1] + 1 :]))
    found = hrv.time_measures(beats)
    assert found.rmssd_ms == pytest.approx(np.sqrt(np.mean(steps**2)))
    assert found.heart_rate == pytest.approx(60_000 / np.delete(rr_ms, flagged).mean())


@pytest.mark.parametrize(("lost_s", "timed"), [(0.9, np.asarray), (30, np.asarray), (3, np.floor)])
def test_no_difference_is_taken_across_lost_beats(lost_s, timed):
    rr_ms = np.repeat([810.0, 890.0], 60) + np.tile([0, 10], 60)
    beats = Beats(timed(rr_ms.cumsum() / 1000 + np.repeat([0, lost_s], 60)), rr_ms)
    assert beats.joined.sum() == 118
    assert hrv.time_measures(beats).rmssd_ms == pytest.approx(10)


@pytest.mark.parametrize(("low_ms", "high_ms"), [(40, 20), (20, 20), (10, 30)])
def test_lf_hf_of_two_sines_survives_a_missed_beat(low_ms, high_ms):
    times = [0.0]
    while times[-1] < 600:
        phase = 2 * np.pi * times[-1]
        times.append(times[-1] + (900 + low_ms * np.sin(0.1 * phase) + high_ms * np.sin(0.25 * phase)) / 1000)
    for kept in (times, np.delete(times, 150)):
        assert hrv.lf_hf(beats_of(np.diff(kept) * 1000)) == pytest.approx((low_ms / high_ms) ** 2, rel=0.1)


def test_patternless_beats_are_irregular_but_deep_breathing_is_not():
    random = np.random.default_rng(2)
    assert hrv.irregular(beats_of(random.normal(750, 90, 200)))
    assert hrv.irregular(beats_of(np.tile([600, 1100], 80) + random.normal(0, 10, 160)))
    athlete = beats_of(resting_rr(random, rmssd_ms=170, bpm=50, seconds=240))
    assert not hrv.irregular(athlete)
    assert hrv.time_measures(athlete).rmssd_ms == pytest.approx(170)
