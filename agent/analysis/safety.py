"""Whom cardiod must not advise, and when."""

from agent.analysis import history
from agent.analysis.snapshot import Snapshot

ADULT = 18
NO_EXERCISE_FROM, NO_EXERCISE_DAYS = (180, 110), 7


def outside_guidelines(snapshot: Snapshot) -> str | None:
    """Why the guidelines for adults do not apply to this person, if they do not."""
    if snapshot.person.pregnant:
        return "In pregnancy other limits apply: go by what your midwife or clinician says."
    if snapshot.age is not None and snapshot.age < ADULT:
        return "Under 18 other limits apply: go by what your clinician says."
    return None


def exercise_held_back(snapshot: Snapshot) -> str | None:
    """Why nothing may recommend exercise now, if that is so."""
    if (history.sittings(snapshot, NO_EXERCISE_DAYS).pressures >= NO_EXERCISE_FROM).any():
        return (
            "A sitting in the last 7 days reached 180 systolic or 110 diastolic. Please see a clinician soon."
        )
    return None
