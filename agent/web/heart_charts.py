"""The charts of habits, recovery, rest, load and an exercise test."""

from collections.abc import Callable, Sequence
from math import exp

import numpy as np

from agent.analysis.advice import Personal
from agent.analysis.advice_wording import HABITS
from agent.analysis.chart_data import Line
from agent.analysis.exercise_test import ExerciseTestResult
from agent.analysis.readiness import Day, Level
from agent.times import day_number
from agent.web.chart import Axis, Chart
from models.cpet.breaths import WINDOW_S

HABIT_GROUPS = 5
ROUND_UNITS = {"sleep_duration": 60, "speed": 1 / 3.6}  # hours and km/h


def habit_chart(advice: Personal, points: Line | None) -> Chart | None:
    if not points or len(points.x) < HABIT_GROUPS:
        return None
    habit = HABITS[advice.factor]
    x = Axis.around(
        [*points.x, advice.usual, advice.target], habit.amount, unit=ROUND_UNITS.get(advice.factor, 1)
    )
    chart = Chart(f"Systolic, mmHg, against {habit.label.lower()} before it", x, Axis.around(points.y))
    chart.dots("faint", points.x, points.y, "A sitting")
    table = np.array([points.x, points.y], np.float64).T
    groups = np.array_split(table[table[:, 0].argsort()], HABIT_GROUPS)
    means = np.array([group.mean(axis=0) for group in groups]).T.tolist()
    chart.line("accent", means[0], means[1], "Mean of each fifth")
    chart.dots("accent", means[0], means[1])
    chart.mark(advice.usual, "Usual")
    chart.mark(advice.target, "Aim")
    return chart


def recovery_chart(curves: Sequence[Line], fitted: Sequence[Line] = ()) -> Chart | None:
    if not (lines := [*curves, *fitted]):
        return None
    x = Axis(-30, 180, {0: "Stop", 60: "1 min", 120: "2 min"})
    chart = Chart(
        "Heart rate after effort, bpm", x, Axis.around((bpm for line in lines for bpm in line.y), steps=5)
    )
    if fitted:
        mean, low, high = fitted
        chart.band("normal", mean.x, low.y, high.y, "Your fitted curve, 95%")
    for curve in curves[:-1]:
        chart.line("faint", curve.x, curve.y, "Earlier")
    for curve in curves[-1:]:
        chart.line("accent", curve.x, curve.y, "Latest")
    return chart


def resting_charts(days: Sequence[Day]) -> list[Chart]:
    charts = (
        _against_normal("HRV (RMSSD), ms", days, [(day.ln_rmssd, day.ln_rmssd_level) for day in days], exp),
        _against_normal(
            "Resting heart rate, bpm", days, [(day.resting_hr, day.resting_hr_level) for day in days], float
        ),
    )
    return [chart for chart in charts if chart]


def load_chart(days: Sequence[Day]) -> Chart | None:
    if not (loads := {day_number(day.date) + 0.5: day.load for day in days if day.load}):
        return None
    trimp, fitness, fatigue = zip(*((e.trimp, e.fitness, e.fatigue) for e in loads.values()), strict=True)
    chart = Chart("Training load, TRIMP", _calendar(days), Axis.around([0, *trimp, *fitness, *fatigue]))
    chart.bars("faint", list(loads), trimp, "A day")
    chart.line("morning", list(loads), fatigue, "Fatigue")
    chart.line("accent", list(loads), fitness, "Fitness")
    return chart


def exercise_chart(test: ExerciseTestResult | None, gases: dict[str, Line]) -> Chart | None:
    if not (test and gases):
        return None
    vo2, vco2 = gases["vo2"], gases["vco2"]
    x, y = Axis.around([0, *vo2.x], "{:g} min".format), Axis.around([0, *vo2.y, *vco2.y])
    chart = Chart("Gas exchange, L/min", x, y)
    chart.line("accent", vo2.x, vo2.y, "Oxygen taken up")
    chart.line("morning", vco2.x, vco2.y, "Carbon dioxide given off")
    for name, threshold in (("VT1", test.first_threshold), ("VT2", test.second_threshold)):
        if threshold:
            chart.mark((threshold.time_s - WINDOW_S / 2) / 60, name)
    return chart


def _calendar(days: Sequence[Day]) -> Axis:
    return Axis.of_days(day_number(days[0].date), day_number(days[-1].date) + 1)


def _against_normal(
    title: str,
    days: Sequence[Day],
    found: list[tuple[float | None, Level | None]],
    scale: Callable[[float], float],
) -> Chart | None:
    values = [value and scale(value) for value, _ in found]
    if not any(values):
        return None
    week, low, high = (
        [scale(getattr(level, part)) if level else None for _, level in found]
        for part in ("week", "low", "high")
    )
    chart = Chart(title, _calendar(days), Axis.around(values + low + high))
    noons = [day_number(day.date) + 0.5 for day in days]
    chart.band("normal", noons, low, high, "Normal range")
    chart.dots("faint", noons, values, "A day")
    chart.line("accent", noons, week, "7-day mean")
    return chart
