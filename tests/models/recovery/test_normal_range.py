import numpy as np
import pytest

from models.recovery.normal_range import LN_RMSSD, RESTING_HR, days_needed, week


def test_steady_weeks_seldom_warn_and_low_ones_nearly_always():
    random, warned, caught = np.random.default_rng(0), [], []
    for _ in range(1500):
        hrv, rate = random.normal(3.9, 0.2, 67), random.normal(56, 3, 67)
        steady, pulse = week(dict(enumerate(hrv)), 66, LN_RMSSD), week(dict(enumerate(rate)), 66, RESTING_HR)
        warned.append(steady.mean < steady.low or pulse.mean > pulse.high)
        hrv[-7:] -= 1.5 * 0.2
        low = week(dict(enumerate(hrv)), 66, LN_RMSSD)
        caught.append(low.mean < low.low)
    assert np.mean(warned) <= 0.05
    assert np.mean(caught) >= 0.9


@pytest.mark.parametrize(
    ("measured", "needed"),
    [([], 17), ([100], 16), (range(95, 100), 12), (range(84, 101), 0), (range(50, 80), 3), (range(20), 17)],
)
def test_days_still_needed(measured, needed):
    assert days_needed(dict.fromkeys(measured, 4.0), 100) == needed
