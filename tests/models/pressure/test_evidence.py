from dataclasses import replace

import numpy as np
import pytest

from models.pressure import evidence
from models.pressure.habits import FACTORS, Link
from tests.support.cohorts import PLANTED, SIMULATORS, commuter, irregular


def weigh(subject):
    return evidence.weigh(subject.sittings, subject.features())


def test_the_bayes_factor_and_the_slope_are_their_integrals():
    link = Link.of(*map(np.array, (40.0, -9.0, 2.0, 1.3)))
    slopes = np.linspace(-3, 0, 300_001)
    prior = np.exp(-(slopes**2) / 2 / (1.3 * 0.25**2))
    posterior = prior * np.exp((2 * slopes * -9 - slopes**2 * 40) / 2 / 1.3)
    assert np.exp(link.log_bayes_factor()) == pytest.approx(posterior.sum() / prior.sum(), rel=1e-3)
    assert link.healthy_slope() == pytest.approx(slopes @ posterior / posterior.sum(), rel=1e-3)


def test_people_without_an_effect_are_seldom_advised_even_after_a_drop():
    assert sum(weigh(commuter(seed).dropped(12)).given.any() for seed in range(60)) <= 3


@pytest.mark.parametrize("simulator", SIMULATORS)
@pytest.mark.parametrize("habit", PLANTED)
def test_a_strong_habit_comes_first(simulator, habit):
    found = weigh(simulator(1, 5, habit))
    assert found.share[-1].argmax() == list(FACTORS).index(habit)
    assert found.given[-1, list(FACTORS).index(habit)]


@pytest.mark.parametrize("habit", PLANTED)
def test_a_link_in_the_unhealthy_direction_gives_no_advice(habit):
    assert not any(weigh(irregular(seed, -5, habit)).given[-1].any() for seed in range(6))


def test_a_drop_on_the_day_of_a_new_treatment_is_not_credited_to_more_steps():
    def advised(seed):
        subject = commuter(seed).dropped(20)
        changed = subject.sittings.time[0] + 60 * 86400
        subject.lifestyle.days["steps"][subject.lifestyle.days["end"] > changed] += 5000
        noted = replace(subject.sittings, treatment=1.0 * (subject.sittings.time > changed))
        return weigh(replace(subject, sittings=noted)).given.any()

    assert sum(map(advised, range(20))) <= 1


def test_advice_is_kept_through_doubt_and_withdrawn_when_the_evidence_turns():
    linked, reversed_ = irregular(3, 4, days=300), irregular(3, -2, days=300)
    later = np.arange(len(linked.sittings))[:, None] > 100
    found = weigh(linked.changed(later * (reversed_.sittings.pressures - linked.sittings.pressures)))
    given = found.given[:, 0]
    assert np.count_nonzero(np.diff(given)) == 2
    assert found.share[given].sum(axis=1).min() < evidence.GIVE_ABOVE


def test_later_sittings_change_no_earlier_evidence():
    subject = commuter(4, 3)
    np.testing.assert_allclose(
        weigh(replace(subject, sittings=subject.sittings[:80])).share, weigh(subject).share[:80]
    )


def test_onnx_gives_the_planted_effect():
    subject = irregular(5, 4, days=250)
    known = subject.features()
    effect = evidence.fit(subject.sittings, known).run(
        change=np.eye(1, len(FACTORS)) * np.nanstd(known["steps", 24])
    )
    assert effect["low"] < effect["value"] < effect["high"] < 0
    assert effect["value"] == pytest.approx(-4, abs=0.8)
