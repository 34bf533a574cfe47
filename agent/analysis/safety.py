"""Whom cardiod must not advise, and when."""

from dataclasses import replace

import numpy as np

from agent.analysis import history
from agent.analysis.snapshot import Snapshot
from agent.store import pressure
from agent.times import CLOCK_AHEAD_S, DAY

ADULT = 18
NO_EXERCISE_FROM, NO_EXERCISE_DAYS = (180, 110), 7
ADVISING_RESULTS = ("advice", "recovery")
EXERCISE_FACTORS = {"steps", "speed", "floors", "sedentary", "lightly_active", "very_active"}


def outside_guidelines(snapshot: Snapshot) -> str | None:
    """Why the guidelines for adults do not apply to this person, if they do not."""
    if snapshot.person.pregnant:
        return "In pregnancy other limits apply: go by what your midwife or clinician says."
    if snapshot.age is not None and snapshot.age < ADULT:
        return "Under 18 other limits apply: go by what your clinician says."
    return None


def exercise_held_back(snapshot: Snapshot) -> str | None:
    """Why nothing may recommend exercise now, if that is so."""
    start = snapshot.at - NO_EXERCISE_DAYS * DAY
    # A cuff whose clock is wrong may have measured just now, so its readings count from their arrival.
    untimed = pressure.untimed_readings(snapshot.store, snapshot.person.id, start, snapshot.at)
    # One whose clock is a little ahead is believed, and what it has just measured must count now.
    ahead = replace(snapshot, at=snapshot.at + CLOCK_AHEAD_S * snapshot.live)
    found = history.sittings(ahead).between(start, ahead.at).pressures.tolist()
    found += [(each.systolic, each.diastolic) for each in untimed]
    if any(np.greater_equal(each, NO_EXERCISE_FROM).any() for each in found):
        return (
            "A sitting in the last 7 days reached 180 systolic or 110 diastolic. Please see a clinician soon."
        )
    return None


def withheld(snapshot: Snapshot) -> str | None:
    """Why earlier advice may no longer stand, if that is so."""
    return outside_guidelines(snapshot) or exercise_held_back(snapshot)
