"""A person's resting HRV and heart rate, a value a day."""

from dataclasses import dataclass, field
from math import log
from statistics import median
from typing import Literal

from agent.analysis.digests import Digest, Resting
from agent.analysis.recorded import horizon
from agent.analysis.snapshot import Snapshot
from agent.store import days as stated_days
from agent.store import observations
from agent.times import DAY, HOUR, MINUTE, day_number
from drivers.readings import ObservationKind

RECORDING_GAP_S = 30 * MINUTE
EVENING_S = 6 * HOUR  # what a watch measures this long before midnight belongs to the next morning
CALM = 1.2  # of a recording's lowest rate; above it the person has got up
FEWEST_NIGHT_VALUES = 6
IRREGULAR_DAYS, IRREGULAR_OF_LAST, IRREGULAR_WITHIN_DAYS = 2, 3, 14


@dataclass(frozen=True, slots=True)
class RestingDays:
    """By local day number. A strap's and a watch's values differ in kind, and are never mixed."""

    source: Literal["strap", "watch"]
    ln_rmssd: dict[int, float] = field(default_factory=dict)
    heart_rate: dict[int, float] = field(default_factory=dict)
    irregular: set[int] = field(default_factory=set)

    def persistently_irregular(self, today: int) -> bool:
        recent = sorted(
            day for day in {*self.ln_rmssd, *self.irregular} if day > today - IRREGULAR_WITHIN_DAYS
        )
        return len(self.irregular.intersection(recent[-IRREGULAR_OF_LAST:])) >= IRREGULAR_DAYS


def from_beats(digests: list[Digest]) -> RestingDays:
    """From the first usable recording of each day, which is the nearest to waking."""
    recordings: list[list[Resting]] = []
    for each in (each for digest in digests for each in digest.rests):
        if not recordings or each.rest.start - recordings[-1][-1].rest.end > RECORDING_GAP_S:
            recordings.append([])
        recordings[-1].append(each)

    found = RestingDays("strap")
    for recording in recordings:
        day = int((recording[-1].rest.end + recording[-1].utc_offset) // DAY)
        good = [
            (rest.rmssd_ms, rest.heart_rate)
            for each in recording
            if (rest := each.rest).rmssd_ms and rest.heart_rate
        ]
        if day in found.ln_rmssd:
            continue
        if len(good) < len(recording) / 2:
            found.irregular.add(day)
        else:
            found.irregular.discard(day)
            calm = CALM * min(rate for _, rate in good)
            rmssd, rate = map(median, zip(*(each for each in good if each[1] <= calm), strict=True))
            found.ln_rmssd[day], found.heart_rate[day] = log(rmssd), rate
    return found


def from_watch(snapshot: Snapshot, span_days: int) -> RestingDays:
    def by_day(kind: ObservationKind, ahead_s: float) -> dict[int, list[float]]:
        start = snapshot.at - (span_days + 1) * DAY
        found = observations.read(snapshot.store, snapshot.person.id, kind, start, horizon(snapshot))
        values: dict[int, list[float]] = {}
        for time, value in zip((found.time + found.utc_offset).tolist(), found.value.tolist(), strict=True):
            if value > 0:
                values.setdefault(int((time + ahead_s) // DAY), []).append(value)
        return values

    parts = by_day("hrv_5min_ms", EVENING_S)
    nights = {day: sum(each) / len(each) for day, each in parts.items() if len(each) >= FEWEST_NIGHT_VALUES}
    nights |= {day: each[-1] for day, each in by_day("hrv_night_ms", 0).items()}
    today = snapshot.local(snapshot.at).date()
    stated = stated_days.stated(snapshot.store, snapshot.person.id, "resting_hr")
    rates = {
        day_number(day): rate
        for day, (_, rate) in stated.items()
        if (today - day).days <= span_days and (day < today or snapshot.live)  # a day's figure has no hour
    }
    rates |= {day: each[-1] for day, each in by_day("resting_hr", 0).items()}
    return RestingDays("watch", {day: log(ms) for day, ms in nights.items()}, rates)
