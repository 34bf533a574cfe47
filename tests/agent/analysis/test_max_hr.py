from datetime import date

import numpy as np
import pytest

from agent.analysis.max_hr import max_hr, zone_maximum
from agent.store import people
from models.recovery import maximum
from tests.support.hearts import DAY, MORNING, as_at, effort, keep


@pytest.fixture
def forty(store, person):
    people.update(store, person, born=date(1985, 1, 1))
    return lambda at=MORNING + 2 * DAY: as_at(store, people.by_id(store, person.id), at)


def test_the_prior_is_by_age_and_lower_on_beta_blockers(store, person, forty):
    assert zone_maximum(forty()) == pytest.approx(180, abs=0.2)
    assert [(zone.low, zone.high) for zone in max_hr(forty()).zones][::4] == [(90, 108), (162, 180)]
    people.update(store, person, beta_blockers=True)
    assert zone_maximum(forty()) == pytest.approx(136, abs=0.2)


def test_a_sustained_peak_is_a_lower_bound(store, person, forty):
    keep(store, person, MORNING, bpm=effort(peak=145))
    assert zone_maximum(forty()) == pytest.approx(180, abs=0.2)
    keep(store, person, MORNING + DAY, bpm=effort(peak=197))
    found = max_hr(forty())
    assert found.peak.bpm == 197 <= found.max_hr.low < found.max_hr.value < 202
    assert zone_maximum(forty(MORNING + DAY)) == pytest.approx(180, abs=0.2)


@pytest.mark.parametrize(("seconds", "bpm"), [(1, 205), (12, 170), (40, 205), (150, 225)])
def test_spikes_are_ignored(store, person, forty, seconds, bpm):
    rates = effort(peak=150)
    rates[200 : 200 + seconds] = bpm
    keep(store, person, MORNING, bpm=rates)
    assert zone_maximum(forty()) == pytest.approx(180, abs=0.2)


def test_a_false_rate_from_a_strap_that_is_still_dry_is_ignored(store, person, forty):
    keep(store, person, MORNING, bpm=np.repeat([210.0, 130.0], [150, 900]))
    found = max_hr(forty())
    assert (found.max_hr.value, found.peak.bpm) == (pytest.approx(180, abs=0.2), 130)


def test_a_doubtful_peak_counts_once_another_day_confirms_it():
    prior = maximum.prior(60, beta_blockers=False)
    assert maximum.credible_peak(prior, [210, 170]) == 170
    assert maximum.credible_peak(prior, [210, 170, 207]) == 210


def test_only_a_maximal_test_can_lower_the_estimate():
    assert maximum.posterior(maximum.prior(40, beta_blockers=False), 160, [160])[0] == pytest.approx(
        162.5, abs=1
    )


def test_it_places_a_peak_and_gives_no_probability_of_disease(cli, store, person):
    assert "No hard effort" in cli("max-hr").stdout
    keep(store, person, MORNING, bpm=np.full(300, 158.5))
    assert cli.json("max-hr")["peak"]["percentiles"] == {"without_disease": 50, "with_disease": 79.7}
    assert "probab" not in cli("max-hr").stdout + cli("max-hr", "--json").stdout


def test_the_peak_of_a_withdrawn_file_is_forgotten(store, person, forty):
    keep(store, person, MORNING, bpm=effort(peak=197))
    assert zone_maximum(forty()) > 197
    store.change("DELETE FROM sources")
    assert zone_maximum(forty()) == pytest.approx(180, abs=0.2)
