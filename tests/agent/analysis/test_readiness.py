import math
from datetime import UTC, date, datetime

import numpy as np
import pytest

from agent.analysis.readiness import daily
from agent.analysis.recovery import recovery
from agent.store import notices, people
from tests.support.hearts import DAY, MORNING, as_at, effort, keep, resting_rr, rr_of

TODAY = MORNING + 39 * DAY


def mornings(store, person, days=40, last_week=(45, 60)):
    random = np.random.default_rng(3)
    with store.write():
        for day in range(40 - days, 40):
            rmssd, bpm = last_week if day >= 33 else (45, 60)
            rr = resting_rr(random, rmssd * random.lognormal(0, 0.15), bpm + random.normal(0, 2))
            keep(store, person, MORNING + day * DAY, rr=rr)


@pytest.fixture
def ready(store, person):
    return lambda live=False: (
        recovery(as_at(store, people.by_id(store, person.id), TODAY + 8 * 3600, live)).readiness
    )


@pytest.mark.parametrize(
    ("last_week", "state", "reason"),
    [
        ((45, 60), "as_planned", "within"),
        ((33, 60), "easy", "below"),
        ((45, 66), "easy", "above"),
        ((33, 66), "rest", "below"),
    ],
)
def test_the_week_against_the_normal_range(store, person, ready, last_week, state, reason):
    mornings(store, person, last_week=last_week)
    found = ready()
    assert (found.status, found.state, found.source, found.days_needed) == ("ok", state, "strap", 0)
    assert any(f"is {reason} your normal range" in each for each in found.reasons)


def test_it_says_how_many_days_it_still_needs(store, person, ready):
    mornings(store, person, days=5)
    assert (ready().state, ready().days_needed, ready().ln_rmssd) == ("not_enough_data", 12, None)
    assert "12 more days" in ready().needs


def test_a_watchs_overnight_hrv_serves_too(store, person, ready):
    nights = [(day * DAY, (30 if day >= 33 else 50) + day % 5) for day in range(40)]
    keep(store, person, MORNING, hrv_night_ms=nights, resting_hr=[(time, 52) for time, _ in nights])
    assert (ready().source, ready().state, ready().resting_hr.week) == ("watch", "easy", 52)


def test_rate_and_hrv_of_a_recording_come_from_the_same_clean_beats(store, person):
    rr = resting_rr(np.random.default_rng(0), 45, 60)
    rr[50] = 9000
    keep(store, person, TODAY, rr=rr, bpm=np.full(120, 75.0))
    today = daily(as_at(store, person, TODAY + 3600))[-1]
    assert (today.resting_hr, math.exp(today.ln_rmssd)) == pytest.approx((60, 45), abs=0.5)


@pytest.mark.parametrize("case", ["after effort", "walking", "fast", "unreliable", "flat"])
def test_what_is_no_resting_recording(store, person, case):
    rr = resting_rr(np.random.default_rng(0), 20, 110 if case == "fast" else 70)
    if case == "after effort":
        keep(store, person, TODAY - 3600, rr=rr_of(effort()))
    if case == "unreliable":
        rr[5::15] *= 2
    keep(
        store,
        person,
        TODAY,
        rr=np.full(120, 900) if case == "flat" else rr,
        speed=np.full(120, 1.3 * (case == "walking")),
    )
    assert daily(as_at(store, person, TODAY + 3600))[-1].ln_rmssd is None


def test_persistently_irregular_beats_suspend_it(store, person, ready):
    random = np.random.default_rng(0)
    for day in range(38):
        keep(store, person, MORNING + day * DAY, rr=resting_rr(random))
    keep(store, person, TODAY - DAY, rr=random.uniform(450, 1000, 200))
    assert ready().state == "as_planned"
    keep(store, person, TODAY, rr=random.uniform(450, 1000, 200))
    assert (ready().state, ready().ln_rmssd, notices.given(store, person.id, "notice")) == (
        "suspended",
        None,
        [],
    )
    ready(live=True), ready(live=True)
    assert [each.kind for each in notices.given(store, person.id, "notice")] == ["irregular_beats"]


@pytest.mark.parametrize(("days_ago", "state"), [(6, "withheld"), (8, "as_planned")])
def test_no_exercise_is_recommended_for_a_week_after_a_very_high_sitting(
    cli, store, person, ready, tmp_path, days_ago, state
):
    mornings(store, person)
    when = datetime.fromtimestamp(TODAY - days_ago * DAY, UTC).isoformat()
    (tmp_path / "log.csv").write_text(f"time,systolic,diastolic,pulse\n{when},184,100,70\n")
    cli("import", tmp_path / "log.csv")
    assert ready().state == state


@pytest.mark.parametrize("details", [{"pregnant": True}, {"born": date(2010, 1, 1)}])
def test_minors_and_pregnant_people_get_no_advice(store, person, ready, details):
    mornings(store, person)
    people.update(store, person, **details)
    assert (ready().state, ready().text) == ("withheld", "No recommendation.")


@pytest.mark.parametrize(("sex", "scale", "growth"), [("male", 0.64, 1.92), ("female", 0.86, 1.67)])
def test_load_counts_an_hour_once_and_fades_on_rest_days(store, person, ready, sex, scale, growth):
    people.update(store, person, sex=sex, born=date(1985, 1, 1))  # a maximum of 180
    keep(store, person, TODAY - DAY, bpm=np.full(3600, 132.0))
    keep(store, person, TODAY - DAY + 1, rr=rr_of(np.full(3590, 132.0)))
    trimp, load = 60 * 0.6 * scale * math.exp(growth * 0.6), ready().load
    assert (load.trimp, load.fitness, load.fatigue) == pytest.approx(
        (0, trimp * 41 / 42**2, trimp * 6 / 49), abs=0.1
    )
    assert load.form == pytest.approx(load.fitness - load.fatigue, abs=0.11)
