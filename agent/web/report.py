"""The report for a doctor: what was measured in a period, with no forecast and no advice."""

import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from importlib.metadata import version
from math import exp
from statistics import fmean

from agent.analysis import chart_data, readiness, recoveries, safety
from agent.analysis.categories import scheme_for
from agent.analysis.exercise_test import exercise_test
from agent.analysis.home_averages import DAY_BEGINS_H, Averages, averages, part_of_day
from agent.analysis.snapshot import Snapshot
from agent.intake.alerts import alert_for
from agent.settings import Settings
from agent.store import notes, page, pressure
from agent.store.database import Store
from agent.store.people import Person
from agent.store.pressure import Reading
from agent.web import heart_charts, rendering
from agent.web.period import Period
from agent.web.pressure_charts import days_in_a_dot, pressure_charts

MOST_ROWS, DIARY_DAYS, MOST_TREATMENTS, RESTING_DAYS = 14, 14, 4, 365
# Each step of the calendar: the first day of the one that holds a date, and how that is written.
STEPS: dict[str, tuple[Callable[[date], date], Callable[[date], str]]] = {
    "Week from": (lambda day: day - timedelta(day.weekday()), rendering.day),
    "Month": (lambda day: day.replace(day=1), "{:%B %Y}".format),
    "Quarter from": (lambda day: date(day.year, (day.month - 1) // 3 * 3 + 1, 1), "{:%B %Y}".format),
    "Year": (lambda day: date(day.year, 1, 1), "{:%Y}".format),
}


@dataclass(frozen=True, slots=True)
class Row:
    label: str
    averages: Averages

    @classmethod
    def of(cls, label: str, readings: Sequence[Reading]) -> Row:
        return cls(label, averages(readings))


def render(store: Store, settings: Settings, person: Person, period: Period, *, all_notes: bool) -> str:
    """Of the notes it shows only the changes of treatment, unless `all_notes`."""
    start, end = period.span(person.zone)
    snapshot = Snapshot(store, settings, person, min(end, time.time()))
    written = notes.between(store, person.id, end=snapshot.at)
    changes = [each for each in written if each.treatment]
    within = [each for each in written if each.time.timestamp() >= start and (all_notes or each.treatment)]
    return rendering.render(
        "report.html",
        person=person,
        period=period,
        today=datetime.now(person.zone).date(),
        release=version("cardiod"),
        notes=[each for each in changes if each.time.timestamp() < start][-1:] + within,
        all_notes=all_notes,
        **_pressure(snapshot, period, [each.time for each in within if each.treatment]),
        **_heart(snapshot, period),
    )


def _pressure(snapshot: Snapshot, period: Period, changes: list[datetime]) -> dict[str, object]:
    store, person, start = snapshot.store, snapshot.person, period.span(snapshot.person.zone)[0]
    readings = pressure.timed_readings(store, person.id, start, snapshot.at)
    scheme = None if safety.outside_guidelines(snapshot) else scheme_for(person, snapshot.settings)
    week = pressure.timed_readings(
        store, person.id, Period.ending(period.last, 7).span(person.zone)[0], snapshot.at
    )
    summary = [Row.of("Whole period", readings)]
    if changes:
        labels = [f"Before {rendering.day(changes[0])}", *(f"From {rendering.day(each)}" for each in changes)]
        stretches = _grouped(readings, lambda time: bisect_right(changes, time))
        summary += [Row.of(labels[number], each) for number, each in stretches.items()][-MOST_TREATMENTS:]
    if week and period.days > 7:
        summary.append(Row.of("Last 7 days", week))
    step, course = _course(readings)
    alerts = [alert.kind for each in readings if (alert := alert_for(each, person))]
    by_day = _grouped(readings, lambda time: (time - timedelta(hours=DAY_BEGINS_H)).date())
    diary = list(by_day.items())[-DIARY_DAYS:]
    return {
        "readings": readings,
        "untimed": len(pressure.untimed_readings(store, person.id, start, snapshot.at)),
        "scheme": scheme,
        "summary": summary,
        "above_line": sum(scheme.is_above_line(e.systolic, e.diastolic) for e in readings) if scheme else 0,
        "very_high": alerts.count("very_high"),
        "low": alerts.count("low"),
        "step": step,
        "course": course,
        "diary": [(day, _grouped(each, _part)) for day, each in diary],
        "pressure_charts": pressure_charts(snapshot, period, page.pressures(store, person, snapshot.at)),
        "days_in_a_dot": days_in_a_dot(period),
    }


def _course(readings: Sequence[Reading]) -> tuple[str, list[Row]]:
    """By the finest step that fits on the page."""
    days = {each.time.date() for each in readings if each.time}
    fitting = (name for name, (first_day, _) in STEPS.items() if len(set(map(first_day, days))) <= MOST_ROWS)
    first_day, label = STEPS[name := next(fitting, "Year")]
    groups = _grouped(readings, lambda time: first_day(time.date()))
    return name, [Row.of(label(day), each) for day, each in groups.items()]


def _heart(snapshot: Snapshot, period: Period) -> dict[str, object]:
    days = readiness.daily(snapshot, min(period.days + 1, RESTING_DAYS))
    days = [each for each in days if period.first <= each.date <= period.last]
    curves = [
        each for each in recoveries.recent_curves(snapshot) if each.recovery.time.date() >= period.first
    ]
    falls = [each.recovery.hrr_60 for each in curves if each.recovery.hrr_60 is not None]
    rates, logs = [e.resting_hr for e in days if e.resting_hr], [e.ln_rmssd for e in days if e.ln_rmssd]
    test = exercise_test(snapshot)
    return {
        "resting_hr": rates and (fmean(rates), len(rates)),
        "rmssd": logs and (exp(fmean(logs)), len(logs)),
        "fall": falls and (fmean(falls), len(falls)),
        "resting_charts": heart_charts.resting_charts(days),
        "recovery_chart": heart_charts.recovery_chart([chart_data.resting_part(each) for each in curves]),
        "test": test,
        "exercise_chart": heart_charts.exercise_chart(test, chart_data.gases(snapshot)),
    }


def _part(time: datetime) -> str:
    return part_of_day(time.hour)


def _grouped[K: Hashable](
    readings: Sequence[Reading], key: Callable[[datetime], K]
) -> defaultdict[K, list[Reading]]:
    groups = defaultdict(list)
    for each in readings:
        if each.time:
            groups[key(each.time)].append(each)
    return groups
