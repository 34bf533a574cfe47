"""Pressure over time: a chart for systolic and one for diastolic, since each has its own guideline bands."""

from collections.abc import Sequence
from datetime import datetime
from math import ceil, inf

import numpy as np

from agent.analysis import safety
from agent.analysis.categories import Scheme, scheme_for
from agent.analysis.forecast import Prediction
from agent.analysis.home_averages import part_of_day
from agent.analysis.snapshot import Snapshot
from agent.store import notes
from agent.times import DAY, HOUR, day_number
from agent.web.chart import Axis, Chart
from agent.web.period import Period
from agent.web.rendering import sentence
from drivers.zones import offset_of
from models.arrays import Floats

DAILY_UP_TO, MOST_WEEKS = 120, 130


def days_in_a_dot(period: Period) -> int:
    return 1 if period.days <= DAILY_UP_TO else 7 * ceil(period.days / 7 / MOST_WEEKS)


def pressure_charts(
    snapshot: Snapshot, period: Period, pressures: Floats, forecasts: Sequence[Prediction] = ()
) -> list[Chart]:
    """`pressures` come from `page.pressures`. Those before the period count only towards the average."""
    days, within = pressures[1] / DAY, pressures[0] >= period.span(snapshot.person.zone)[0]
    if not within.any():
        return []
    parts = np.array([part_of_day(hour) for hour in range(24)])[(pressures[1] // HOUR % 24).astype(int)]
    chosen = {part: within & (parts == part) for part in ("morning", "afternoon", "evening")}
    ahead, width = [_days(each.time) for each in forecasts], days_in_a_dot(period)
    first, last = day_number(period.first), max([day_number(period.last) + 1, *ahead])
    x = Axis.of_days(first, last)
    scheme = None if safety.outside_guidelines(snapshot) else scheme_for(snapshot.person, snapshot.settings)
    changes = [
        _days(each.time) for each in notes.between(snapshot.store, snapshot.person.id) if each.treatment
    ]
    window = 7 if width == 1 else 4 * width

    charts = []
    for name, values in zip(("systolic", "diastolic"), pressures[2:], strict=True):
        dots = {part: _means(days[rows], values[rows], first, width) for part, rows in chosen.items()}
        ends, trailing = _trailing(days, values, changes, np.arange(days.max(), first, -width), window)
        lows, highs = ([getattr(getattr(each, name), end) for each in forecasts] for end in ("low", "high"))
        shown = [value for _, means in dots.values() for value in means] + lows + highs + trailing
        limits = [getattr(scheme.line, name) + margin for margin in (-5, 5)] if scheme else []
        chart = Chart(f"{name.title()}, mmHg", x, Axis.around(shown + limits))
        for part, (when, means) in dots.items():
            chart.dots(part, when, means, part.title())
        chart.line("mean", ends, trailing, f"{window}-day average")
        chart.band("forecast", ahead, lows, highs, "Forecast, 80%")
        chart.line("forecast", ahead, [getattr(each, name).value for each in forecasts])
        if scheme:
            _shade(chart, scheme, name)
        for change in changes:
            chart.mark(change, "Treatment changed" if name == "systolic" and change == changes[-1] else "")
        charts.append(chart)
    return charts


def _days(time: datetime) -> float:
    return (time.timestamp() + offset_of(time)) / DAY


def _means(days: Floats, values: Floats, first: int, width: int) -> tuple[list[float], list[float]]:
    _, bins, counts = np.unique((days - first) // width, return_inverse=True, return_counts=True)
    return (np.bincount(bins, days) / counts).tolist(), (np.bincount(bins, values) / counts).tolist()


def _trailing(
    days: Floats, values: Floats, changes: list[float], ends: Floats, window: int
) -> tuple[list[float], list[float]]:
    """Like the home average it starts again at a change of treatment, and needs some days to stand on."""
    order = days.argsort()
    days, totals = days[order], np.append(0, values[order].cumsum())
    restarts = np.array([-inf, *changes])
    since = np.maximum(ends - window, restarts[restarts.searchsorted(ends) - 1])
    start, stop = days.searchsorted(since, "right"), days.searchsorted(ends, "right")
    spread = days[stop - 1] - days[start.clip(max=len(days) - 1)]
    means = (totals[stop] - totals[start]) / (stop - start).clip(1)
    return ends.tolist(), np.where(spread >= window / 4, means, np.nan).tolist()


def _shade(chart: Chart, scheme: Scheme, name: str) -> None:
    """Behind what is there already."""
    drawn, chart.shapes = chart.shapes, []
    chart.line("limit", [chart.x.low, chart.x.high], [getattr(scheme.line, name)] * 2)
    edges = [getattr(band, name) for band in scheme.bands[1:]]
    for band, low, high in zip(scheme.bands[1:], edges, [*edges[1:], inf], strict=True):
        above = band.systolic - scheme.line.systolic
        style = "raised" if above < 0 else "high" if above == 0 else "higher"
        label = sentence(band.text.removeprefix("in the "))
        chart.zone(style, low, high, f"{label}, from {band.systolic:.0f}/{band.diastolic:.0f}")
    chart.shapes += drawn
