"""What is worth telling a clinician, though it can wait. One spell gives one notice."""

from itertools import pairwise

import numpy as np

from agent.analysis import safety
from agent.analysis.categories import Scheme, scheme_for
from agent.analysis.home_averages import FEWEST_DAYS, average
from agent.analysis.snapshot import Snapshot
from agent.store import notes, notices, pressure
from agent.store.notices import Notice
from agent.times import DAY, WEEK

FORTNIGHT_SPAN_S = 11 * DAY  # the least from its first reading to its last
IRREGULAR_READINGS, IRREGULAR_DAYS = 3, 2
QUIET_S = 30 * DAY  # without a flag, after which new ones are a new spell


def give_due(snapshot: Snapshot) -> None:
    given = notices.given(snapshot.store, snapshot.person.id, "notice")
    for kind, due in (("high_average", _high_average), ("irregular_pulse", _irregular_pulse)):
        earlier = [each.time.timestamp() for each in given if each.kind == kind]
        if text := due(snapshot, max(earlier, default=None)):
            time = snapshot.local(snapshot.at)
            notice_id = f"{kind}-{snapshot.person.id}-{time:%Y%m%d}"
            notices.give(snapshot.store, snapshot.person.id, Notice(notice_id, time, kind, text))


def _high_average(snapshot: Snapshot, last_notice: float | None) -> str | None:
    store, person, at = snapshot.store, snapshot.person, snapshot.at
    scheme, start = scheme_for(person, snapshot.settings), at - 2 * WEEK
    changed = max(notes.treatment_changes(store, person.id, at), default=0)
    readings = pressure.timed_readings(store, person.id, start, at)
    times, fortnight = [each.time.timestamp() for each in readings if each.time], average(readings)
    if safety.outside_guidelines(snapshot) or changed > start or not (fortnight and fortnight.suffices):
        return None
    if times[-1] - times[0] < FORTNIGHT_SPAN_S or _weeks_above(snapshot, scheme, start) != [True, True]:
        return None
    if (
        last_notice
        and changed < last_notice
        and False not in _weeks_above(snapshot, scheme, last_notice, start)
    ):
        return None
    return (
        "For two weeks your home pressure has averaged "
        f"{fortnight.systolic:.0f}/{fortnight.diastolic:.0f} mmHg, "
        f"which reaches the line of {scheme.line.systolic:.0f}/{scheme.line.diastolic:.0f} ({scheme.name}). "
        "Please tell a clinician, and show them your readings."
    )


def _weeks_above(snapshot: Snapshot, scheme: Scheme, start: float, end: float | None = None) -> list[bool]:
    """For each whole week with readings on enough days."""
    edges = np.arange(start, (end or snapshot.at) + 1, WEEK).tolist()
    readings = pressure.timed_readings(snapshot.store, snapshot.person.id, start, end or snapshot.at)
    firsts = np.searchsorted([each.time.timestamp() for each in readings if each.time], edges)
    weeks = [average(readings[first:last]) for first, last in pairwise(firsts)]
    return [
        scheme.is_above_line(each.systolic, each.diastolic)
        for each in weeks
        if each and each.days >= FEWEST_DAYS
    ]


def _irregular_pulse(snapshot: Snapshot, last_notice: float | None) -> str | None:
    start = snapshot.at - 2 * WEEK
    readings = pressure.timed_readings(
        snapshot.store, snapshot.person.id, min(last_notice or start, start), snapshot.at
    )
    flagged = [each.time for each in readings if each.irregular and each.time]
    recent = [time for time in flagged if time.timestamp() >= start]
    if len(recent) < IRREGULAR_READINGS or len({time.date() for time in recent}) < IRREGULAR_DAYS:
        return None
    if (
        last_notice
        and np.diff(sorted([last_notice, *(time.timestamp() for time in flagged)])).max() < QUIET_S
    ):
        return None
    return (
        f"Your cuff flagged an irregular pulse in {len(recent)} readings of the last two weeks. "
        "Moving can cause that, and a cuff cannot tell what it is. Please tell a clinician."
    )
