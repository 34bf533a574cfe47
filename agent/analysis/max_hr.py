"""A person's maximum heart rate, which sets the zones of the other models."""

from datetime import datetime
from itertools import pairwise

import msgspec

from agent.analysis.digests import Digest, digests
from agent.analysis.results import Estimate, Result
from agent.analysis.snapshot import Snapshot
from agent.store import exercise_tests
from agent.times import DAY
from models.recovery import maximum

YEAR = 365.25 * DAY
BETA_BLOCKER_DAYS = 90  # older peaks may be from before the medicine
ZONE_SHARES = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


class Peak(msgspec.Struct, frozen=True):
    """`percentiles` says where it falls among the test peaks of each reference group."""

    time: datetime
    bpm: float
    percentiles: dict[str, float]


class Zone(msgspec.Struct, frozen=True):
    zone: int
    low: int
    high: int


class MaxHr(Result, frozen=True, kw_only=True):
    max_hr: Estimate
    prior: maximum.Prior
    peak: Peak | None
    maximal_tests: int
    zones: list[Zone]
    note: str


def zone_maximum(snapshot: Snapshot) -> float:
    return max_hr(snapshot).max_hr.value


def max_hr(snapshot: Snapshot, days: list[Digest] | None = None) -> MaxHr:
    person = snapshot.person
    since = snapshot.at - BETA_BLOCKER_DAYS * DAY if person.beta_blockers else 0
    tests = exercise_tests.peak_heart_rates(snapshot.store, person.id, snapshot.at)
    seen = [day.peak for day in (digests(snapshot) if days is None else days) if day.peak]
    seen += [(bpm, time) for time, bpm, _ in tests]

    def today(bpm: float, time: float) -> float:
        return bpm - maximum.YEARLY_DECLINE * max(snapshot.at - time, 0) / YEAR

    peaks = {today(bpm, time): (bpm, time) for bpm, time in seen if time >= since}
    maximal = [
        today(bpm, time) for time, bpm, was in tests if was and time >= since and bpm <= maximum.HIGHEST_BPM
    ]
    prior = maximum.prior(snapshot.age, person.beta_blockers)
    best = maximum.credible_peak(prior, list(peaks))
    estimate = Estimate.of(*maximum.posterior(prior, best, maximal))
    bounds = [round(share * estimate.value) for share in ZONE_SHARES]
    return MaxHr(
        max_hr=estimate,
        prior=prior,
        peak=_peak(snapshot, *peaks[best]) if best and best >= maximum.real_effort_bpm(prior.mean) else None,
        maximal_tests=len(maximal),
        zones=[Zone(number, *ends) for number, ends in enumerate(pairwise(bounds), 1)],
        note="The two reference groups are referred patients, mostly in their fifties, in a clinical test. "
        "They overlap widely, and where a peak falls among them says nothing about anyone's health.",
    )


def _peak(snapshot: Snapshot, bpm: float, time: float) -> Peak:
    among = {name: round(100 * group.cdf(bpm), 1) for name, group in maximum.REFERENCE_GROUPS.items()}
    return Peak(snapshot.local(time), bpm, among)
