"""What to make of the day: resting HRV and heart rate against the person's normal range, and their load."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from statistics import median
from typing import Literal

import msgspec

from agent.analysis import resting, safety
from agent.analysis.digests import Digest, digests
from agent.analysis.max_hr import max_hr
from agent.analysis.resting import RestingDays
from agent.analysis.results import Result
from agent.analysis.snapshot import Snapshot
from agent.store import notices
from agent.times import date_of, day_number
from models.recovery import load, normal_range
from models.recovery.maximum import USUAL_RESTING_BPM
from models.recovery.normal_range import BASELINE_DAYS, LN_RMSSD, RESTING_HR, WEEK, Daily, Measure

# Fatigue far beyond fitness is a warning only once fitness, which starts at nothing, has had time to settle.
OVERLOAD_RATIO, OVERLOAD_FORM, OVERLOAD_AFTER_DAYS = 1.8, -30, 2 * load.FITNESS_DAYS
LOAD_DAYS = 365
IRREGULAR = (
    "Most of the latest resting recordings have irregular beats, so HRV means little and readiness is "
    "suspended. Moisten and tighten the strap; if it goes on, show a clinician."
)

State = Literal["as_planned", "easy", "rest", "withheld", "suspended", "not_enough_data"]
TEXTS: dict[State, str] = {
    "as_planned": "Train as planned.",
    "easy": "Take it easy today.",
    "rest": "Rest today.",
    "withheld": "No recommendation.",
    "suspended": "No recommendation.",
    "not_enough_data": "No recommendation yet.",
}


class Level(msgspec.Struct, frozen=True):
    """The mean of the last seven days, and the normal range of such a mean."""

    week: float
    low: float
    high: float


class Load(msgspec.Struct, frozen=True):
    trimp: float
    fitness: float
    fatigue: float
    form: float


class Readiness(Result, frozen=True, kw_only=True):
    state: State
    text: str
    reasons: list[str]
    days_needed: int
    source: Literal["strap", "watch"] | None
    ln_rmssd: Level | None
    resting_hr: Level | None
    load: Load | None


@dataclass(frozen=True, slots=True)
class Day:
    date: date
    ln_rmssd: float | None
    ln_rmssd_level: Level | None
    resting_hr: float | None
    resting_hr_level: Level | None
    load: Load | None


def readiness(snapshot: Snapshot, days: list[Digest], maximum: float) -> Readiness:
    today = day_number(snapshot.local(snapshot.at).date())
    strap = resting.from_beats(days)
    source = _best_source(snapshot, strap, today, WEEK + BASELINE_DAYS)
    irregular = strap.persistently_irregular(today)
    hrv = None if irregular else _level(source.ln_rmssd, today, LN_RMSSD)
    rate = None if irregular else _level(source.heart_rate, today, RESTING_HR)
    loads = _loads(snapshot, days, source, maximum, today)
    needed = normal_range.days_needed(source.ln_rmssd, today)
    if irregular and snapshot.live:
        now = snapshot.local(snapshot.at)
        notice = notices.Notice(
            f"irregular-{snapshot.person.slug}-{now:%Y-%m}", now, "irregular_beats", IRREGULAR
        )
        notices.give(snapshot.store, snapshot.person.id, notice)

    state: State
    if barred := safety.outside_guidelines(snapshot) or safety.exercise_held_back(snapshot):
        state, reasons = "withheld", [barred]
    elif irregular:
        state, reasons = "suspended", [IRREGULAR]
    elif hrv is None:
        state, reasons = "not_enough_data", []
    else:
        state, reasons = _recommend(hrv, rate, loads.get(today), len(loads))
    needs = (
        f"{needed} more day{'s' * (needed != 1)} with a resting recording "
        "(two minutes with a strap on waking) or a watch's overnight HRV."
    )
    return Readiness(
        status="ok" if hrv else "not_enough_data",
        needs=None if hrv else "resting recordings with regular beats." if irregular else needs,
        state=state,
        text=TEXTS[state],
        reasons=reasons,
        days_needed=needed,
        source=source.source if source.ln_rmssd else None,
        ln_rmssd=hrv,
        resting_hr=rate,
        load=loads.get(today),
    )


def daily(snapshot: Snapshot, span_days: int = 90) -> list[Day]:
    """For charts: every day of the span, up to today."""
    today, days = day_number(snapshot.local(snapshot.at).date()), digests(snapshot)
    source = _best_source(snapshot, resting.from_beats(days), today, span_days + WEEK + BASELINE_DAYS)
    loads = _loads(snapshot, days, source, max_hr(snapshot, days).max_hr.value, today)
    return [
        Day(
            date_of(day),
            source.ln_rmssd.get(day),
            _level(source.ln_rmssd, day, LN_RMSSD),
            source.heart_rate.get(day),
            _level(source.heart_rate, day, RESTING_HR),
            loads.get(day),
        )
        for day in range(today - span_days + 1, today + 1)
    ]


def _best_source(snapshot: Snapshot, strap: RestingDays, today: int, span_days: int) -> RestingDays:
    """The one nearest to having enough; of equals the strap, unless it has recorded nothing."""
    sources = strap, resting.from_watch(snapshot, span_days)
    return min(
        sources, key=lambda each: (normal_range.days_needed(each.ln_rmssd, today), not each.heart_rate)
    )


def _level(values: Daily, today: int, measure: Measure) -> Level | None:
    week = normal_range.week(values, today, measure)
    return Level(round(week.mean, 3), round(week.low, 3), round(week.high, 3)) if week else None


def _loads(
    snapshot: Snapshot, days: list[Digest], source: RestingDays, maximum: float, today: int
) -> dict[int, Load]:
    """For each day since the first training of the past year."""
    rates = [rate for day, rate in source.heart_rate.items() if today - BASELINE_DAYS < day]
    rest = min(median(rates or [USUAL_RESTING_BPM]), 0.75 * maximum)
    per_second = load.per_second(rest, maximum, female=snapshot.person.sex == "female")
    trimps: Counter[int] = Counter()
    for digest in days:
        for day, seconds_at in digest.seconds_at.items():
            trimps[day] += round(
                sum(per_second[bpm] * seconds for bpm, seconds in seconds_at.items() if bpm < len(per_second))
            )
    span = range(min((day for day in +trimps if day > today - LOAD_DAYS), default=today + 1), today + 1)
    curves = load.fitness_and_fatigue(trimps[day] for day in span)
    return {
        day: Load(trimps[day], round(fitness, 1), round(fatigue, 1), round(fitness - fatigue, 1))
        for day, (fitness, fatigue) in zip(span, curves, strict=True)
    }


def _recommend(
    hrv: Level, rate: Level | None, now: Load | None, trained_days: int
) -> tuple[State, list[str]]:
    """One warning means an easy day, and more mean rest."""
    warnings = [hrv.week < hrv.low]
    reasons = [_compared("HRV (lnRMSSD)", hrv, 2)]
    if rate:
        warnings.append(rate.week > rate.high)
        reasons.append(_compared("resting heart rate", rate, 1))
    if now:
        far_beyond = now.fatigue > OVERLOAD_RATIO * now.fitness and now.form < OVERLOAD_FORM
        warnings.append(far_beyond and trained_days >= OVERLOAD_AFTER_DAYS)
        verdict = "far above what you are used to" if warnings[-1] else f"form {round(now.form):+}"
        reasons.append(
            f"Training fatigue is {now.fatigue:.0f} against a fitness of {now.fitness:.0f}: {verdict}."
        )
    return ("as_planned", "easy", "rest", "rest")[sum(warnings)], reasons


def _compared(name: str, level: Level, digits: int) -> str:
    where = "below" if level.week < level.low else "above" if level.week > level.high else "within"
    week, low, high = (f"{value:.{digits}f}" for value in (level.week, level.low, level.high))
    return f"This week's {name}, {week}, is {where} your normal range of {low}–{high}."
