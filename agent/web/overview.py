"""The page for one person. Readings come straight from the store, and the rest as the worker left it."""

import time
from datetime import date

import msgspec

from agent import status
from agent.analysis import safety
from agent.analysis.advice import Advice
from agent.analysis.chart_data import ChartData
from agent.analysis.exercise_test import ExerciseTestResult
from agent.analysis.forecast import Forecast
from agent.analysis.home_pressure import HomePressure, home_pressure
from agent.analysis.recovery import Recovery
from agent.analysis.snapshot import Snapshot
from agent.settings import Settings
from agent.store import notes, notices, page, people, pressure, problems, results, watches
from agent.store.database import Store
from agent.store.notices import Notice
from agent.store.people import Person
from agent.store.pressure import Reading
from agent.times import CLOCK_AHEAD_S, DAY, date_of
from agent.web import heart_charts, rendering, uploads
from agent.web.period import Period
from agent.web.pressure_charts import DAILY_UP_TO, days_in_a_dot, pressure_charts
from models.arrays import Floats

PERIODS = {"month": 30, "quarter": 90, "year": 365, "all": None}
MESSAGE_DAYS, LATEST_READINGS = 90, 20
OUT_OF_DATE_S, TRANSFER_S = DAY, 120


def render(
    store: Store, settings: Settings, person: Person | None, period: str | None, bpm: int | None, version: str
) -> str:
    now, everyone = time.time(), people.everyone(store)
    names = {each.id: each.name for each in everyone}
    alerts = _alerts(store, everyone, now - MESSAGE_DAYS * DAY)
    values: dict[str, object] = {
        "person": person,
        "everyone": everyone,
        "today": date.today(),
        "bpm": bpm,
        "version": version,
        "zone": None,
        "urgent": [(names.get(owner or 0), alert) for owner, alert, fresh in alerts[::-1] if fresh],
        "unassigned": _newest_first(pressure.readings(store, None)),
        "devices": status.device_states(store),
        "watches": [(watch.model, names.get(watch.person_id or 0)) for watch in watches.known(store)],
        "problems": problems.current(store),
        "largest_upload": uploads.LARGEST,
    }
    if person:
        snapshot = Snapshot(store, settings, person, now)
        own = [alert for owner, alert, _ in alerts if owner == person.id]
        values |= _personal(snapshot, period) | {"messages": _messages(snapshot, own)}
    return rendering.render("page.html", **values)


def _personal(snapshot: Snapshot, chosen: str | None) -> dict[str, object]:
    store, person, today = snapshot.store, snapshot.person, snapshot.local(snapshot.at).date()
    stored = results.of(store, person)
    payloads = {
        name: each.payload for name, each in stored.items() if each.computed_at > snapshot.at - OUT_OF_DATE_S
    }
    forecast, advice = _decode(payloads.get("forecast"), Forecast), _decode(payloads.get("advice"), Advice)
    recovery = _decode(payloads.get("recovery"), Recovery)
    test = _decode(payloads.get("exercise_test"), ExerciseTestResult)
    data = _decode(page.chart_data(store, person), ChartData) or ChartData()
    # A very high reading must silence advice to exercise before the worker has caught up with it.
    behind = any(each.revision < person.due_revision for each in stored.values())
    withheld = behind and safety.withheld(snapshot)

    home = None if behind else _decode(payloads.get("blood_pressure"), HomePressure)
    pressures = page.pressures(store, person, snapshot.at + CLOCK_AHEAD_S)
    dates = [date_of(each // DAY) for each in pressures[1, [0, -1]]] if pressures.size else [today]
    chosen, period = _period(chosen, today, dates)
    has_room_ahead = period.days <= DAILY_UP_TO and (today - period.last).days <= 1
    ahead = forecast.forecasts if forecast and has_room_ahead else []
    return {
        "today": today,
        "zone": person.zone,
        "home": home or home_pressure(snapshot),
        "latest": _latest(snapshot, pressures[0]),
        "has_history": pressures.size > 0,
        "forecast": forecast,
        "advice": advice,
        "recovery": recovery,
        "test": test,
        "withheld": withheld,
        "chosen": chosen,
        "days_in_a_dot": days_in_a_dot(period),
        "report_period": Period.usual(today, dates[-1]),
        "pressure_charts": pressure_charts(snapshot, period, pressures, ahead),
        "habit_charts": {
            each.factor: heart_charts.habit_chart(each, data.habits.get(each.factor))
            for each in (advice.personal if advice else [])
        },
        "recovery_chart": heart_charts.recovery_chart(data.recoveries, data.fitted),
        "resting_charts": heart_charts.resting_charts(data.days),
        "load_chart": heart_charts.load_chart(data.days),
        "exercise_chart": heart_charts.exercise_chart(test, data.gases),
    }


def _period(chosen: str | None, today: date, dates: list[date]) -> tuple[str, Period]:
    """`dates` are those of the first and last reading. The default is the shortest that shows the last."""
    if chosen not in PERIODS:
        chosen = next(
            name for name, days in PERIODS.items() if not days or 2 * (today - dates[-1]).days < days
        )
    if days := PERIODS[chosen]:
        return chosen, Period.ending(today, days)
    return chosen, Period.ending(dates[-1], max((dates[-1] - dates[0]).days + 1, 7))


def _latest(snapshot: Snapshot, times: Floats) -> list[Reading]:
    """Newest first. One without a trusted time comes first only if it arrived in a later transfer."""
    store, person, until = snapshot.store, snapshot.person, snapshot.at + CLOCK_AHEAD_S
    since = times[-LATEST_READINGS].item() if len(times) >= LATEST_READINGS else 0
    timed = pressure.timed_readings(store, person.id, since, until)[::-1]
    untimed = _newest_first(pressure.untimed_readings(store, person.id, since, until))
    last_transfer = timed[0].received.timestamp() + TRANSFER_S if timed else 0
    later = sum(each.received.timestamp() > last_transfer for each in untimed)
    return [*untimed[:later], *timed, *untimed[later:]][:LATEST_READINGS]


def _newest_first(readings: list[Reading]) -> list[Reading]:
    return sorted(readings, key=lambda each: each.time or each.received)[::-1]


def _decode[T](payload: str | None, kind: type[T]) -> T | None:
    """None also for one that an earlier version stored, until the worker has replaced it."""
    try:
        return msgspec.json.decode(payload, type=kind) if payload else None
    except msgspec.ValidationError:
        return None


def _alerts(store: Store, everyone: list[Person], since: float) -> list[tuple[int | None, Notice, bool]]:
    """Each with its reading's present owner, and whether it is from the last day. Deleted ones are gone."""
    found = []
    for addressee in (None, *(each.id for each in everyone)):
        fresh = notices.given(store, addressee, "alert", time.time() - DAY)
        for alert in notices.given(store, addressee, "alert", since):
            if record := pressure.record_unless_deleted(store, alert.id):
                found.append((record.person_id, alert, alert in fresh))
    return sorted(found, key=lambda each: each[1].time)


def _messages(snapshot: Snapshot, alerts: list[Notice]) -> list[tuple[str, Notice | notes.Note]]:
    """Newest first, each with its kind."""
    store, person, since = snapshot.store, snapshot.person, snapshot.at - MESSAGE_DAYS * DAY
    found: list[tuple[str, Notice | notes.Note]] = [("alert", each) for each in alerts]
    found += [
        ("notice", each)
        for owner in (person.id, None)
        for each in notices.given(store, owner, "notice", since)
    ]
    found += [("treatment" if each.treatment else "note", each) for each in notes.between(store, person.id)]
    return sorted(found, key=lambda each: each[1].time, reverse=True)
