import numpy as np
import pytest

from models.pressure import features
from models.pressure.sittings import DAY, HOUR
from tests.support.cohorts import START, lifestyle, sittings_of, watch_wearer

NOON = np.array([START + 3.5 * DAY])


def minutes(worn=lambda end: end > 0):
    """Each day: an hour of brisk walking from 09:00, an hour of strolling from 11:00, and rest."""
    end = START + 60 * np.arange(1, 4 * 1440 + 1.0)
    end = end[worn(end - START)]
    hour = (end - 1) % DAY // HOUR
    brisk, strolling = hour == 9, hour == 11
    return {
        "end": end,
        "utc_offset": 0 * end,
        "steps": 120.0 * brisk + 50 * strolling,
        "heart_rate": 60.0 + 90 * brisk + 40 * strolling,
        "speed_mps": 2.0 * brisk + 1 * strolling,
        "floors": 1.0 * brisk,
    }


def at_noon(life):
    return {key: values.item() for key, values in life.before(NOON, features.ALL).items()}


def test_minutes_give_the_papers_features():
    midnights = START + DAY * np.arange(1, 4)
    found = at_noon(
        lifestyle(minutes(), None, midnights - HOUR * np.array([3, 2, 1]), midnights + 7 * HOUR, midnights)
    )
    expected = {
        ("steps", 1): 3000,
        ("steps", 24): 10200,
        ("steps", 72): 10200,
        ("floors", 48): 60,
        ("speed", 24): 1.5,
        ("heart_rate", 1): 100,
        ("max_heart_rate", 24): 150,
        ("very_active", 24): 60,
        ("lightly_active", 24): 60,
        ("sedentary", 24): 1320,
        ("sleep_duration", 24): 480,
        ("sleep_duration", 72): 540,
        ("bedtime", 48): -1.5,
        ("wake_time", 24): 7,
        ("sleep_heart_rate", 24): 60,
    }
    assert {key: found[key] for key in expected} == expected


def test_a_day_not_worn_is_unknown_and_lowers_nothing():
    found = at_noon(lifestyle(minutes(lambda end: (end <= 2.5 * DAY) | (end > 3.45 * DAY))))
    assert np.isnan(found["steps", 24])
    assert found["steps", 48] == found["steps", 72] == 10200


def test_a_watch_taken_off_at_night_still_counts():
    assert at_noon(lifestyle(minutes(lambda end: end % DAY > 8 * HOUR)))["steps", 24] == 10200


@pytest.mark.parametrize(("omits_rest", "hours", "total"), [(1, 6, 600), (1, 5, np.nan), (0, 6, np.nan)])
def test_steps_alone_count_from_a_device_that_is_silent_at_rest(omits_rest, hours, total):
    walks = minutes(lambda end: np.isin(end % DAY, HOUR * np.arange(13, 13 + hours)))
    walks |= {"steps": walks["steps"] + 100, "omits_rest": np.full(len(walks["end"]), omits_rest)}
    np.testing.assert_equal(at_noon(lifestyle(walks))["steps", 24], total)


def test_daily_totals_count_only_once_their_day_is_over():
    days = {
        "end": START + DAY * np.arange(1, 5),
        "steps": np.array([1e3, 2e3, 6e3, 9e4]),
        "floors": np.full(4, np.nan),
    }
    found = at_noon(lifestyle(days=days))
    assert [found["steps", hours] for hours in (24, 48, 72)] == [6000, 4000, 3000]
    assert np.isnan([found["steps", 1], found["floors", 24], found["speed", 24]]).all()


def test_without_a_wearable_all_is_unknown():
    assert np.isnan(list(at_noon(lifestyle()).values())).all()


def test_last_night_is_not_diluted_by_a_late_waking_the_day_before():
    midnights = START + DAY * np.arange(2)
    life = lifestyle(bed=midnights, wake=midnights + HOUR * np.array([9, 6]), midnights=midnights)
    assert life.before(midnights[1:] + 7 * HOUR, [("sleep_duration", 24)])["sleep_duration", 24] == 360


def test_later_minutes_change_no_feature():
    subject = watch_wearer(1, days=12)
    before = subject.features(features.ALL)
    later = subject.lifestyle.minutes["end"] > subject.sittings.time[12]
    for name in ("steps", "heart_rate", "speed_mps", "floors"):
        subject.lifestyle.minutes[name][later] += 50
    after = subject.features(features.ALL)
    for key, values in before.items():
        np.testing.assert_array_equal(after[key][:13], values[:13])
    assert after["steps", 1][13] != before["steps", 1][13]


def test_readings_at_most_15_minutes_apart_are_one_sitting():
    sittings = sittings_of([0, 900, 1801], [(120, 80), (130, 84), (140, 90)])
    assert (sittings.time.tolist(), sittings.readings.tolist()) == ([0, 1801], [2, 1])
    assert sittings.pressures == pytest.approx(np.array([(125, 82), (140, 90)]))
