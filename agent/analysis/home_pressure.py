"""The latest reading, the week's averages, and where they fall."""

from agent.analysis import pressure_notices, safety
from agent.analysis.categories import scheme_for
from agent.analysis.home_averages import FEWEST_DAYS, FEWEST_READINGS, Average, averages
from agent.analysis.results import Result
from agent.analysis.snapshot import Snapshot
from agent.store import notes, pressure
from agent.store.pressure import Reading
from agent.times import WEEK


class HomePressure(Result, frozen=True, kw_only=True):
    """`category` is for people and `category_id` for programs. `no_category` says why one is never given."""

    latest: Reading | None
    average: Average | None = None
    morning: Average | None = None
    evening: Average | None = None
    category: str | None = None
    category_id: str | None = None
    scheme: str
    no_category: str | None = None


def home_pressure(snapshot: Snapshot) -> HomePressure:
    """A live one also gives the notices that are due."""
    store, person, at = snapshot.store, snapshot.person, snapshot.at
    if snapshot.live:
        pressure_notices.give_due(snapshot)
    start = max([at - WEEK, *notes.treatment_changes(store, person.id, at)])
    week = averages(pressure.timed_readings(store, person.id, start, at))
    scheme = scheme_for(person, snapshot.settings)
    latest, outside = pressure.latest(store, person.id, at), safety.outside_guidelines(snapshot)
    if not (week.overall and week.overall.suffices):
        period = "of the last 7 days" if start == at - WEEK else "days since the change of treatment"
        there = f"{week.overall.readings} on {week.overall.days} day(s)" if week.overall else "none"
        needs = (
            f"{FEWEST_READINGS} readings on at least {FEWEST_DAYS} {period}; there are {there}. "
            "Take two each morning and two each evening."
        )
        return HomePressure(
            status="not_enough_data", needs=needs, latest=latest, scheme=scheme.name, no_category=outside
        )
    band = None if outside else scheme.band(week.overall.systolic, week.overall.diastolic)
    return HomePressure(
        latest=latest,
        average=week.overall,
        morning=week.morning,
        evening=week.evening,
        category=band.text if band else None,
        category_id=band.id if band else None,
        scheme=scheme.name,
        no_category=outside,
    )
