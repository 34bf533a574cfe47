"""A person's recoveries after real effort, and the pauses that the curves are fitted to."""

from dataclasses import dataclass
from datetime import datetime
from math import nan
from statistics import fmean, stdev
from typing import Literal

import msgspec
import numpy as np

from agent.analysis.digests import Digest, Stop, digests
from agent.analysis.max_hr import max_hr
from agent.analysis.recorded import Recorded
from agent.analysis.snapshot import Snapshot
from agent.store import workouts
from agent.times import DAY, local_time
from drivers.readings import Floats
from models.recovery.maximum import real_effort_bpm
from models.recovery.pauses import Pauses

WINDOW_PAUSES = 3000
EASING_BPM = 10  # people ease off before they press the button
RECENT_DAYS, EARLIER_DAYS, FEWEST_DAYS, ALIKE_BPM = 28, 180, 4, 15
CURVE_S = 30, 180  # before and after the stop

Direction = Literal["faster", "steady", "slower"]


class Recovered(msgspec.Struct, frozen=True):
    time: datetime
    hr_stop: float
    hrr_60: float | None
    hrr_120: float | None
    found_by: Literal["timer", "heart_rate"]

    @classmethod
    def of(cls, stop: Stop) -> Recovered:
        fall, time = stop.fall, local_time(stop.fall.time, stop.utc_offset)
        return cls(time, fall.hr_stop, fall.hrr_60, fall.hrr_120, "timer" if stop.by_timer else "heart_rate")


class Trend(msgspec.Struct, frozen=True):
    """Mean `hrr_60` of the last four weeks and of the half year before, from about the latest stop's rate."""

    recent: float
    earlier: float
    direction: Direction


@dataclass(frozen=True, slots=True)
class Curve:
    recovery: Recovered
    seconds: Floats  # since the stop
    bpm: Floats  # NaN where unknown


def after_real_effort(days: list[Digest], maximum: float) -> list[Stop]:
    least = real_effort_bpm(maximum)
    stops = (stop for day in days for stop in day.stops)
    return [
        stop
        for stop in stops
        if max(rates := (stop.fall.hr_stop, stop.fall.effort_bpm)) >= least
        and min(rates) >= least - EASING_BPM
    ]


def trend(stops: list[Stop]) -> Trend | None:
    """Each day counts once, since the stops of one workout are alike."""
    by_day: dict[int, list[float]] = {}
    for stop in stops:
        if stop.fall.hrr_60 is not None and abs(stop.fall.hr_stop - stops[-1].fall.hr_stop) <= ALIKE_BPM:
            days_ago = round((stops[-1].fall.time - stop.fall.time) / DAY)
            by_day.setdefault(days_ago, []).append(stop.fall.hrr_60)
    recent = [fmean(values) for ago, values in by_day.items() if ago < RECENT_DAYS]
    earlier = [fmean(values) for ago, values in by_day.items() if 0 <= ago - RECENT_DAYS < EARLIER_DAYS]
    if min(len(recent), len(earlier)) < FEWEST_DAYS:
        return None
    change = fmean(recent) - fmean(earlier)
    chance = max(2.2 * sum(stdev(part) ** 2 / len(part) for part in (recent, earlier)) ** 0.5, 2)
    direction: Direction = "steady" if abs(change) <= chance else "faster" if change > 0 else "slower"
    return Trend(round(fmean(recent), 1), round(fmean(earlier), 1), direction)


def recent_curves(snapshot: Snapshot, count: int = 10) -> list[Curve]:
    """For charts: the last recoveries, oldest first, each with heart rate around its stop."""
    days, (before, after) = digests(snapshot), CURVE_S
    curves = []
    for stop in after_real_effort(days, max_hr(snapshot, days).max_hr.value)[-count:]:
        track = Recorded.read(snapshot, stop.fall.time - 2 * before, stop.fall.time + after + before).track()
        bpm = track.around(stop.fall.time, before, after)
        curves.append(Curve(Recovered.of(stop), np.arange(-before, after + 1.0), bpm))
    return curves


def timer_pauses(snapshot: Snapshot) -> Pauses:
    """With heart rate at both ends, however short, long or easy."""
    return _pauses(
        [
            (
                pause.time,
                workout.start,
                pause.hr_stop,
                pause.rest_s,
                pause.active_s,
                workout.temperature_c,
                pause.hr_restart,
            )
            for workout in workouts.latest(snapshot.store, snapshot.person.id, snapshot.at, WINDOW_PAUSES)
            for pause in workout.pauses
            if pause.hr_stop and pause.hr_restart and pause.time + pause.rest_s < snapshot.at
        ]
    )


def with_recoveries(pauses: Pauses, stops: list[Stop]) -> Pauses:
    """Those pauses, and as further ones the recoveries that no restart ended."""
    rows = list(zip(*(getattr(pauses, name).tolist() for name in Pauses.__slots__), strict=True))
    taken = set(pauses.time.tolist())
    for stop in stops:
        fall = stop.fall
        rest_s, drop = (60, fall.hrr_60) if fall.hrr_60 is not None else (120, fall.hrr_120)
        if drop is not None and fall.time not in taken:
            start = stop.session_start
            rows.append((fall.time, start, fall.hr_stop, rest_s, fall.time - start, nan, fall.hr_stop - drop))
    return _pauses(sorted(rows, key=lambda row: row[0]))


def _pauses(rows: list[tuple[float | None, ...]]) -> Pauses:
    return Pauses(*np.array(rows, dtype=np.float64).reshape(-1, len(Pauses.__slots__)).T.copy())
