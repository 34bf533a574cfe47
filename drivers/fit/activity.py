"""A workout: its series, its timer and its pauses."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from fitdecode import profile
from numpy.typing import NDArray

from drivers.fit.beats import rr_intervals, strap_beats
from drivers.fit.decoder import FitFile, Messages
from drivers.fit.timeline import Timeline, heart_rates
from drivers.readings import Floats, Pause, Rank, Recording, Series, SeriesKind, Workout

TIMER, RECOVERY_HR = 0, 21
START, STOPS = 0, (1, 4, 8, 9)
NEAR_S = 10  # watches that record "smartly" may write no record at the timer's own second
SPORTS: dict[int, str] = profile.FIELD_TYPES["sport"].enum


def read_activity(file: FitFile, timeline: Timeline) -> Recording:
    records, events = file["record"], file["event"]
    speed = records["enhanced_speed"]
    series: dict[SeriesKind, Series] = {
        "heart_rate": _heart_rate(file, records, timeline),
        "rr": rr_intervals(file, timeline),
        "speed": timeline.series(records.time, np.where(speed == speed, speed, records["speed"]) / 1000),
        "temperature": timeline.column(records, "temperature"),
    }
    event, event_type = events["event"], events["event_type"]
    starts = (event == TIMER) & (event_type == START)
    stops = (event == TIMER) & np.isin(event_type, STOPS)
    recording = Recording(
        rank=Rank.WORKOUT,
        series=series,
        observations={
            "timer_start": timeline.series(events.time[starts], event_type[starts]),
            "timer_stop": timeline.series(events.time[stops], event_type[stops]),
            "recovery_hr": timeline.series(
                events.time, np.where(event == RECOVERY_HR, heart_rates(events["data"]), np.nan)
            ),
        },
    )

    timer, sessions = (starts | stops) & np.isfinite(events.time), file["session"]
    for first, end in _workout_bounds(file, records):
        dated = _between(records, first, end) & np.isfinite(records.time)
        own = timer & _between(events, first, end)
        times = np.concatenate([records.time[dated], events.time[own]])
        if not len(times):
            continue
        start, warmth = times.min(keepdims=True), series["temperature"]
        temperature = warmth.value[(warmth.time >= start) & (warmth.time <= times.max())]
        codes = sessions["sport"][_between(sessions, first, end)]
        sports = [SPORTS.get(int(sport)) for sport in codes if sport == sport]
        workout = Workout(
            start=start.item(),
            end=times.max().item(),
            utc_offset=timeline.offsets(start).item(),
            sport="multisport" if len(set(sports)) > 1 else next(iter(sports), None),
            temperature_c=float(np.median(temperature)) if len(temperature) else None,
            pauses=_pauses(start.item(), events.time[own], starts[own], series["heart_rate"]),
        )
        recording.workouts.append(workout)
    return recording


def _workout_bounds(file: FitFile, records: Messages) -> Iterator[tuple[float, float]]:
    """By message number. A chained file with records of its own is another workout."""
    heads = file["file_id"].index
    before = records.index.searchsorted(heads)
    follows_records = (before > 0) & (np.diff(before, append=len(records)) > 0)
    return pairwise([0, *heads[follows_records].tolist(), np.inf])


def _between(messages: Messages, first: float, end: float) -> NDArray[np.bool_]:
    return (messages.index >= first) & (messages.index < end)


def _heart_rate(file: FitFile, records: Messages, timeline: Timeline) -> Series:
    time, bpm = records.time, heart_rates(records["heart_rate"])
    if "hr" in file and len(file["hr"]):
        beat_time, beat_bpm = strap_beats(file)
        time, bpm = np.append(time, np.floor(beat_time)), np.append(bpm, beat_bpm)  # the strap wins
    return timeline.series(time, bpm)


def _pauses(began: float, times: Floats, is_start: np.ndarray, heart_rate: Series) -> list[Pause]:
    """Stops repeat or are missing, so a pause runs from the first of its stops to the next start."""
    pauses: list[Pause] = []
    stopped: float | None = None
    rested = 0.0
    for time, starts in zip(times.tolist(), is_start.tolist(), strict=True):
        if not starts:
            stopped = time if stopped is None else stopped
        elif stopped is not None:
            if time > stopped > began:
                before = heart_rate[heart_rate.time.searchsorted(stopped - NEAR_S) :]
                after = heart_rate[heart_rate.time.searchsorted(time) :]
                at_stop = before.value[: before.time.searchsorted(stopped, side="right")]
                at_restart = after.value[: after.time.searchsorted(time + NEAR_S, side="right")]
                hr_stop = at_stop[-1].item() if len(at_stop) else None
                hr_restart = at_restart[0].item() if len(at_restart) else None
                pauses.append(Pause(stopped, time - stopped, hr_stop, hr_restart, stopped - began - rested))
            rested += max(time - stopped, 0)
            stopped = None
    return pauses
