"""What the page says, with no daemon and so with no worker to catch up."""

import re
import time
from datetime import date

import lxml.html
import numpy as np
import pytest

from agent.analysis.catalogue import refresh
from agent.analysis.chart_data import resting_part
from agent.analysis.recoveries import Curve
from agent.analysis.snapshot import Snapshot
from agent.demo.run import move_in
from agent.intake import cuff, typed
from agent.settings import Pressure, Settings
from agent.store import page, people, pressure, results, sources
from agent.times import day_number
from agent.web import overview
from agent.web.chart import SIDE, Axis
from agent.web.period import Period
from agent.web.pressure_charts import pressure_charts
from drivers import readings
from drivers.readings import Rank
from simulators.person import VirtualPerson
from tests.support.pages import measure_daily, text_of, unassigned_reading


def render(store, person, period=None, settings=None):
    return overview.render(store, settings or Settings(), people.by_id(store, person.id), period, None, "")


def part(store, person, name, **options):
    return text_of(render(store, person, **options), f"//*[@id='{name}']")


def test_a_very_high_reading_shows_and_silences_exercise_before_any_refresh(store):
    person = move_in(store, VirtualPerson(1, 90, time.time(), effect_mmhg=5))
    assert refresh(store, Settings(), person) == []
    assert "steps a day" in part(store, person, "advice")
    assert len(lxml.html.fromstring(render(store, person)).xpath("//figure")) >= 7
    assert not any("recoveries" in each.payload for each in results.of(store, person).values())

    reading, _ = typed.add(store, person, None, 192, 112, 70)
    assert "192/112" in part(store, person, "today")
    assert "No advice" in part(store, person, "today")
    assert "call emergency services" in part(store, person, "urgent")
    assert not re.search("steps a day|aerobic|Train as", text_of(render(store, person)))

    pressure.delete(store, reading.id)
    assert "192/112" not in render(store, person)


def test_people_are_kept_apart_and_an_alert_follows_its_reading(store, person):
    other = people.add(store, "Bo")
    measure_daily(store, person, 5)
    reading = unassigned_reading(store, 188, 101)
    assert "without an owner" in part(store, person, "urgent")
    cuff.claim(store, pressure.of_reading(store, reading), other)
    assert part(store, person, "urgent").startswith("Bo ")
    assert "188/101" in part(store, other, "messages")
    assert "188/101" not in part(store, person, "messages") + part(store, person, "pressure")
    assert "Mornings 140/90 60 10 Evenings 120/70 60 10 All 130/80 60 20" in part(store, person, "pressure")
    assert "140/90" not in text_of(render(store, other))


def test_bands_follow_the_scheme_and_are_absent_in_pregnancy(store, person):
    measure_daily(store, person, 5)
    assert "Hypertension range, from 135/85" in part(store, person, "pressure")
    american = Settings(pressure=Pressure(scheme="acc-aha"))
    assert "Stage 1 hypertension range, from 130/80" in part(store, person, "pressure", settings=american)
    people.update(store, person, pregnant=True)
    assert not re.search("(?i)elevated|hypertension", text_of(render(store, person)))


def test_dots_and_the_average_lie_at_their_values(store, person):
    measure_daily(store, person, 20)
    snapshot = Snapshot(store, Settings(), person, time.time())
    period = Period.ending(date.today(), 11)
    chart = pressure_charts(snapshot, period, page.pressures(store, person, snapshot.at))[0]

    def points(style):
        x, y = np.array(re.findall(r"(-?\d+),(-?\d+)", dict(chart.shapes)[style]), float).T / SIDE
        days = chart.x.low + x * (chart.x.high - chart.x.low) - day_number(period.first)
        return days, chart.y.high - y * (chart.y.high - chart.y.low)

    assert points("dots morning")[0] == pytest.approx(np.arange(10) + 7 / 24, abs=0.01)
    for style, mmhg in {
        "dots morning": 140,
        "dots evening": 120,
        "line mean": 130,
        "line limit": 135,
    }.items():
        assert points(style)[1] == pytest.approx(mmhg, abs=0.1)


def test_a_reading_without_a_time_is_the_latest_only_if_it_came_later(store, person):
    typed.add(store, person, None, 121, 79, None)
    source = sources.source(store, person.id, "cuff", Rank.DEVICE)
    record = pressure.add(
        store, source, person.id, readings.Pressure(time=None, systolic=150, diastolic=90), person.zone
    )
    assert "121/79" in part(store, person, "today")
    pressure.mark(store, record, received_at=time.time() + 600)
    assert "150/90 mmHg Arrived" in part(store, person, "today")


def test_an_old_log_opens_on_a_period_that_shows_it(store, person):
    measure_daily(store, person, 3, last=900)
    assert lxml.html.fromstring(render(store, person)).xpath("//a[@aria-current]/text()") == ["All"]
    assert "No readings in this period" in part(store, person, "pressure", period="month")


@pytest.mark.parametrize("period", overview.PERIODS)
def test_one_reading_and_results_of_another_version_draw_a_page(store, person, period):
    typed.add(store, person, None, 120, 80, None)
    results.save(store, person, "forecast", {"forecasts": "changed"})
    html = render(store, person, period)
    assert len(lxml.html.fromstring(html).xpath("//figure")) == 2
    assert not re.search(r"\b(nan|None|inf)\b", text_of(html))


@pytest.mark.parametrize("days", [1, 7, 16, 32, 92, 200, 367, 800, 1826, 9000])
def test_a_calendar_has_a_few_labels(days):
    assert 1 <= len(Axis.of_days(20_000, 20_000 + days).ticks) <= 7


def test_a_recovery_curve_ends_where_the_effort_resumes():
    seconds = np.arange(-30.0, 181)
    line = resting_part(Curve(None, seconds, np.interp(seconds, [0, 90, 180], [160, 100, 150])))
    assert (line.x[-1], line.y[-1]) == (90, 100)
