import re
from datetime import datetime

import numpy as np
import pytest

from agent.analysis.advice import advice, points
from agent.analysis.snapshot import Snapshot
from agent.settings import Settings
from agent.store import people
from models.pressure import evidence
from models.pressure.sittings import DAY
from tests.support.cohorts import PLANTED, START, commuter, irregular
from tests.support.logs import iso, write_dated_nights, write_pressures, write_subject


@pytest.fixture
def load(cli, tmp_path):
    def load(subject):
        cli("person", "add", "me", "--timezone", "UTC")
        cli("import", write_subject(tmp_path / "files", subject))

    return load


@pytest.fixture
def on_day(store):
    def snapshot(day, live=False):
        return Snapshot(store, Settings(), people.choose(store, None), START + day * DAY, live)

    return snapshot


@pytest.mark.parametrize("habit", PLANTED)
def test_advice_is_in_the_persons_own_numbers(cli, load, on_day, habit):
    load(commuter(1, 5, habit))
    first = cli.json("advice", "--at", iso(START + 90 * DAY))["personal"][0]
    effect, behind = first["effect_mmhg"], points(on_day(90), habit, first["window_hours"])
    assert first["factor"] == habit
    assert -8 < effect["low"] < effect["value"] < effect["high"] < -1
    assert (first["target"] < first["usual"]) == (habit == "bedtime")
    assert (
        np.percentile([each.habit for each in behind], 5)
        < first["target"]
        < np.percentile([each.habit for each in behind], 95)
    )
    assert "association" in first["text"]
    assert first["text"] in cli("advice", "--at", iso(START + 90 * DAY)).output


def test_nights_with_only_a_date_are_enough(cli, tmp_path):
    subject = commuter(1, 5, "sleep_duration")
    cli("import", *write_dated_nights(tmp_path, subject))
    first = cli.json("advice", "--at", iso(START + 90 * DAY))["personal"][0]
    assert (first["factor"], first["window_hours"]) == ("sleep_duration", 24)


def test_where_nothing_stands_out_it_says_so_and_advises_in_general(load, on_day):
    load(commuter(1))
    result = advice(on_day(90))
    assert (result.status, result.personal) == ("ok", [])
    assert "No habit stands out" in result.summary
    assert [each.text.startswith("In general") and bool(each.source) for each in result.general] == [True] * 4


@pytest.mark.parametrize("reading", ["180/95", "150/110"])
def test_nothing_recommends_exercise_for_a_week_after_a_very_high_sitting(cli, load, on_day, reading):
    load(commuter(1, 5))
    cli("bp", "add", reading, "--at", iso(START + 80.1 * DAY))
    assert not re.search(
        "exercise|steps|walk|active|floors", cli("advice", "--at", iso(START + 87 * DAY)).output
    )
    assert advice(on_day(80)).personal[0].factor == advice(on_day(87.2)).personal[0].factor == "steps"


def test_a_very_high_reading_with_a_wrong_clock_holds_exercise_back_too(cli, store):
    cli("bp", "add", "190/100")
    store.change("UPDATE pressure_records SET time = NULL")
    assert "exercise" not in cli("advice").output


def test_a_very_high_reading_from_a_clock_an_hour_ahead_holds_exercise_back_at_once(cli, store):
    cli("bp", "add", "190/100")
    store.change("UPDATE pressure_records SET time = time + 3600")
    assert "exercise" not in cli("advice").output
    assert cli.json("recovery")["readiness"]["state"] == "withheld"


@pytest.mark.parametrize("details", [["--pregnant"], ["--born", "2010-01-01"]])
def test_minors_and_the_pregnant_get_no_advice_and_no_category(cli, load, details):
    load(commuter(1, 5))
    cli("person", "set", *details)
    result, home = (
        cli.json(*command, "--at", iso(START + 20 * DAY)) for command in (["advice"], ["bp", "average"])
    )
    assert result["personal"] == result["general"] == []
    assert home["category"] is home["category_id"] is None
    assert "other limits" in home["no_category"]


def test_the_follow_up_starts_when_the_advice_was_first_shown(load, on_day):
    subject = irregular(1, 5, days=100)
    subject.lifestyle.days["steps"][60:] += 4000
    load(subject.dropped(8, day=59))
    assert advice(on_day(60, live=True)).personal[0].follow_up is None
    later = advice(on_day(100, live=True)).personal[0]
    before, after = later.follow_up.before, later.follow_up.after
    assert later.since.timestamp() == START + 60 * DAY
    assert later.follow_up.habit_changed == "healthier"
    for period, first_day in ((before, 30), (after, 60)):
        part = subject.dropped(8, day=59).sittings.between(
            START + first_day * DAY, START + (first_day + 30) * DAY
        )
        systolic = np.rint(part.pressures[:, 0])
        assert (period.sittings, period.systolic.maximum) == (len(part), systolic.max())
        assert period.systolic.mean == pytest.approx(systolic.mean(), abs=0.06)
        assert period.systolic.slope_per_day == pytest.approx(
            np.polyfit(part.time / DAY, systolic, 1)[0], abs=0.01
        )
    assert advice(on_day(59)).personal[0].since < later.since


def test_no_follow_up_spans_a_change_of_treatment(cli, load, on_day):
    load(commuter(1, 5))
    advice(on_day(55, live=True))
    for day in (40, 70):
        cli("note", "add", "--treatment", "--at", iso(START + day * DAY), "new tablets")
    cli("note", "add", "--at", iso(START + 60 * DAY), "a cold")
    found = advice(on_day(90)).personal[0].follow_up
    assert [(each.timestamp() - START) // DAY for each in (found.before.start, found.after.end)] == [40, 69]
    cli("note", "add", "--treatment", "--at", iso(START + 56 * DAY), "other tablets")
    assert advice(on_day(90)).personal[0].follow_up is None


def test_advice_once_shown_stays_until_the_evidence_turns(load, on_day, monkeypatch):
    load(commuter(1, 5))
    advice(on_day(60, live=True))
    monkeypatch.setattr(evidence, "GIVE_ABOVE", np.inf)
    assert advice(on_day(59)).personal == []
    assert advice(on_day(70, live=True)).personal[0].factor == "steps"
    with monkeypatch.context() as turned:
        turned.setattr(evidence, "KEEP_ABOVE", np.inf)
        assert advice(on_day(80, live=True)).personal == []
    assert advice(on_day(85, live=True)).personal == []
    assert advice(on_day(75)).personal[0].since == datetime.fromisoformat(iso(START + 60 * DAY))


def test_advice_from_data_that_has_since_changed_is_not_recorded(store, load, on_day):
    load(commuter(1, 5))
    snapshot = on_day(60, live=True)
    people.touch(store, snapshot.person.id)
    assert advice(snapshot).personal
    assert store.value("SELECT count(*) FROM advice_given") == 0


def test_steps_that_a_phone_writes_only_while_walking_are_enough(cli, tmp_path):
    random = np.random.default_rng(0)
    steps = random.integers(3000, 12000, 60)
    records = [
        f'<Record type="HKQuantityTypeIdentifierStepCount" sourceName="iPhone" value="{total // 8}" '
        f'startDate="{iso(start)[:19].replace("T", " ")} +0000" '
        f'endDate="{iso(start + 600)[:19].replace("T", " ")} +0000"/>'
        for day, total in enumerate(steps)
        for start in START + day * DAY + 3600 * random.choice(np.arange(8, 21), 8, replace=False)
    ]
    export = tmp_path / "export.xml"
    export.write_text(f'<?xml version="1.0"?>\n<HealthData locale="en_US">{"".join(records)}</HealthData>')
    pressures = random.normal([150, 95], [4, 3], (60, 2)) - np.outer(steps, [0.002, 0.001])
    cli("person", "add", "me", "--timezone", "UTC")
    cli("import", export, write_pressures(tmp_path / "log.csv", START + DAY * np.arange(1.3, 61), pressures))
    (found,) = cli.json("advice", "--at", iso(START + 61 * DAY))["personal"]
    assert found["factor"] == "steps"
    assert found["usual"] == pytest.approx(np.median(steps), abs=100)
