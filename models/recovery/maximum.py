"""A person's maximum heart rate: a prior by age, updated with what their heart has been seen to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

USUAL_AGE, USUAL_AGE_SD = 45, 16
YEARLY_DECLINE = 0.7
HIGHEST_BPM = 230
DOUBTFUL_SD, CONFIRMING_BPM = 3.5, 5
TEST_SD = 3.0  # between two maximal tests of one person
USUAL_RESTING_BPM, EFFORT_RESERVE = 60, 0.55

# Test peaks of referred patients: the posterior means of Toribio's comparison, on the Statlog heart data.
REFERENCE_GROUPS = {"without_disease": NormalDist(158.48, 19.41), "with_disease": NormalDist(139.40, 22.98)}


@dataclass(frozen=True, slots=True)
class Prior:
    formula: str
    mean: float
    sd: float


def prior(age: float | None, beta_blockers: bool) -> Prior:
    at_birth, sd = (164, 18.0) if beta_blockers else (208, 10.8)
    formula = f"{at_birth} − {YEARLY_DECLINE} × age"
    if age is None:
        wider = float(np.hypot(sd, YEARLY_DECLINE * USUAL_AGE_SD))
        return Prior(f"{formula}, taken as {USUAL_AGE}", at_birth - YEARLY_DECLINE * USUAL_AGE, wider)
    return Prior(formula, at_birth - YEARLY_DECLINE * age, sd)


def credible_peak(before: Prior, peaks: Sequence[float]) -> float | None:
    """The highest of some days' peaks. One far beyond the prior counts only if another day came close."""
    ranked = sorted((peak for peak in peaks if peak <= HIGHEST_BPM), reverse=True)
    for peak, next_best in zip(ranked, [*ranked[1:], 0.0], strict=False):
        if peak <= before.mean + DOUBTFUL_SD * before.sd or peak - next_best <= CONFIRMING_BPM:
            return peak
    return None


def posterior(before: Prior, at_least: float | None, maximal_tests: Sequence[float]) -> tuple[float, ...]:
    """Median and 80% interval. A peak is a lower bound; only a maximal test measures the maximum itself."""
    bpm = np.arange(max(at_least or 0, 60), HIGHEST_BPM + 20, 0.1)
    misfit = ((bpm - before.mean) / before.sd) ** 2
    for peak in maximal_tests:
        misfit += ((bpm - peak) / TEST_SD) ** 2
    share = np.exp((misfit.min() - misfit) / 2).cumsum()
    return tuple(bpm[share.searchsorted(np.array([0.5, 0.1, 0.9]) * share[-1])].tolist())


def real_effort_bpm(maximum: float) -> float:
    """From here up, a stop tells of recovery."""
    return USUAL_RESTING_BPM + EFFORT_RESERVE * (maximum - USUAL_RESTING_BPM)
