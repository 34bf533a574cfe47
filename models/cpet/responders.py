"""Whose blood pressure training lowered most. Pressures here are systolic plus diastolic."""

import numpy as np

from models.arrays import Floats

STRONG, WEAK = "Strong", "Weak"


def fall_percent(before: Floats, after: Floats) -> Floats:
    """Signed: the paper's absolute value would count a rise as a response."""
    return 100 * (before - after) / before


def z_scores(falls: Floats) -> Floats:
    return np.asarray((falls - falls.mean()) / max(falls.std(), 1e-9))


def labels(before: Floats, after: Floats) -> list[str]:
    """Strong is a fall above the cohort's mean."""
    return [STRONG if z > 0 else WEAK for z in z_scores(fall_percent(before, after))]


def clinical_guess(resting: Floats, recovered: Floats) -> list[str]:
    """The paper's baseline: weak if pressure six minutes after one test is above that before it."""
    return [WEAK if fall < 0 else STRONG for fall in resting - recovered]
