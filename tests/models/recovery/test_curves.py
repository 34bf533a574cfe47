from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from models.recovery import personal, scoring, temperature
from models.recovery.pauses import Pauses
from tests.support.heart_data import grouped, run_pauses


def made_up(seed, count, celsius, half_life_s=40):
    random = np.random.default_rng(seed)
    hr_stop, rest_s = random.normal(160, 10, count), random.uniform(5, 200, count)
    warmth, number = random.normal(celsius, 4, count), np.arange(count, dtype=float)
    floor = 76 + 0.9 * warmth
    restart = floor + (hr_stop - floor) * 0.5 ** (rest_s / half_life_s) + random.normal(0, 4, count)
    return Pauses(number, number // 4, hr_stop, rest_s, random.uniform(300, 3000, count), warmth, restart)


def half_life(pauses):
    return personal.at_usual_conditions(personal.fit(pauses), np.zeros(1))["half_life_s"][0]


def test_the_default_beats_the_article_on_unseen_runs(reference):
    pauses = run_pauses(reference)
    assert scoring.errors("temperature", pauses, grouped(pauses)).rmse == pytest.approx(14.71, abs=0.05)
    errors = scoring.errors("default", pauses, grouped(pauses))
    assert errors.rmse <= 12.2
    for band in pairwise(scoring.REST_BANDS_S):
        assert 0.9 <= errors.band(*band).covered.mean() <= 0.98


def test_a_prediction_knows_neither_its_own_restart_nor_later_ones():
    pauses = made_up(0, 40, 15)
    model, changed = personal.fit(pauses), pauses.hr_restart + 30 * (pauses.time >= 21)
    before, after = (
        personal.predict(model, replace(pauses, hr_restart=y))["hr"] for y in (pauses.hr_restart, changed)
    )
    assert (after[:22] == before[:22]).all()
    assert after[22] > before[22]


def test_summer_and_winter_give_one_half_life():
    assert [half_life(made_up(1, 300, celsius)) for celsius in (2, 27)] == pytest.approx([40, 40], rel=0.1)


@pytest.mark.parametrize("truth", [20, 80])
def test_own_data_takes_over_from_the_prior_without_temperature(truth):
    pauses = replace(made_up(2, 300, 15, truth), temperature_c=np.full(300, np.nan))
    assert half_life(pauses) == pytest.approx(truth, rel=0.12)
    assert 15 < half_life(pauses[:1]) < 100
    assert personal.fit(pauses[:1]).details["log_rate_sd"] > 4 * personal.fit(pauses).details["log_rate_sd"]
    assert temperature.fit(pauses).details["posterior"]["asymptote_per_degree"]["sd"] > 1
