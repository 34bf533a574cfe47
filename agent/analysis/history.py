"""Stored pressure and activity as the arrays that the pressure models take."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, timedelta
from operator import itemgetter

import numpy as np

from agent.analysis.max_hr import zone_maximum
from agent.analysis.snapshot import Snapshot
from agent.store import days, minutes, notes, pressure, sleep
from agent.times import DAY, HOUR, MINUTE, midnight
from drivers.readings import Rank
from drivers.zones import offsets_at
from models.arrays import Floats
from models.pressure.features import BY_NIGHT, LOOK_BACK_S, Feature, Features, Lifestyle
from models.pressure.sittings import Sittings, merge

STALE_DAYS = 60
STALE = f"a new reading: the last one is more than {STALE_DAYS} days old."
WINDOW_STEP_S = 60 * DAY
BLOCK_S = 45 * DAY  # of minutes in memory at once


def sittings(snapshot: Snapshot) -> Sittings:
    """All so far. They are put in the person's zone, as the times to forecast for are."""
    table = pressure.timed_columns(snapshot.store, snapshot.person.id, snapshot.at)
    return merge(table[0], offsets(snapshot, table[0]), table[1:].T, treatments(snapshot, table[0]))


def offsets(snapshot: Snapshot, times: Floats) -> Floats:
    return offsets_at(times, snapshot.person.zone).astype(np.float64)


def treatments(snapshot: Snapshot, times: Floats) -> Floats:
    """How many changes of treatment came before each time."""
    changes = notes.treatment_changes(snapshot.store, snapshot.person.id, snapshot.at)
    return np.searchsorted(changes, times).astype(np.float64)


def window_start(last_sitting: Floats, least_days: int) -> Floats:
    """A window moves in steps, so that one pass of a model serves all the forecasts between two of them."""
    return last_sitting // WINDOW_STEP_S * WINDOW_STEP_S - least_days * DAY


def features(
    snapshot: Snapshot, times: Floats, wanted: Sequence[Feature], *, hindsight: bool = False
) -> Features:
    """Before each of these ordered times.

    A night with only a date is known from noon. In `hindsight` it came before that morning's sitting too.
    """
    zoned = any(factor in ("sedentary", "lightly_active", "very_active") for factor, _ in wanted)
    max_hr = zone_maximum(replace(snapshot, at=times[0], live=False)) if zoned else np.nan
    by_day, by_night = _days(snapshot), _nights(snapshot, times[0] - LOOK_BACK_S, hindsight)
    blocks, nightly = [], [key for key in wanted if key[0] in BY_NIGHT]
    for block in np.split(times, np.diff((times - times[0]) // BLOCK_S).nonzero()[0] + 1):
        by_minute = minutes.read(snapshot.store, snapshot.person.id, block[0] - LOOK_BACK_S, block[-1])
        by_minute["end"] = by_minute["time"] + MINUTE
        # In a plain table, a missing row means not worn.
        by_minute["omits_rest"] = (by_minute["rank"] < Rank.TABLE).astype(np.float64)
        lifestyle = Lifestyle(by_minute, by_day, by_night, max_hr)
        blocks.append(lifestyle.before(block, wanted))
        # At a time within a night, nobody knew how that night would go on.
        for row in lifestyle.within_a_night(block).nonzero()[0] if nightly else ():
            so_far = _nights(replace(snapshot, at=block[row]), block[row] - LOOK_BACK_S, hindsight)
            for key, values in replace(lifestyle, nights=so_far).before(block[[row]], nightly).items():
                blocks[-1][key][row] = values[0]
    return {key: np.concatenate([block[key] for block in blocks]) for key in wanted}


def features_at_each(snapshot: Snapshot, times: list[Floats], wanted: Sequence[Feature]) -> list[Features]:
    """For several sets of times, with one reading of the minutes."""
    distinct = np.unique(np.concatenate(times))
    known = features(snapshot, distinct, wanted)
    return [
        {key: values[rows] for key, values in known.items()} for rows in map(distinct.searchsorted, times)
    ]


def _days(snapshot: Snapshot) -> dict[str, Floats]:
    steps, floors = (
        days.stated(snapshot.store, snapshot.person.id, column) for column in ("steps", "floors")
    )
    rows = [
        (
            midnight(day + timedelta(days=1), snapshot.person.zone),
            *(each.get(day, (0, None))[1] for each in (steps, floors)),
        )
        for day in sorted(steps | floors)
    ]
    # Apps write a day that was not worn as one without a step.
    return _columns([row for row in rows if row[1] != 0], "end", "steps", "floors")


def _nights(snapshot: Snapshot, start: float, hindsight: bool) -> dict[str, Floats]:
    rows = []
    for night in sleep.nights(snapshot.store, snapshot.person.id, start - DAY, snapshot.at):
        day_start = midnight(night.date, snapshot.person.zone)
        in_store_from = midnight(night.date, UTC) + 12 * HOUR
        end = night.end or (day_start + 4 * HOUR if hindsight else max(day_start + 12 * HOUR, in_store_from))
        stages = night.asleep_minutes, night.light_minutes, night.rem_minutes, night.deep_minutes
        clock = (moment and (moment - day_start) / HOUR for moment in (night.start, night.end))
        rows.append((end, night.start or end, *stages, *clock))
    return _columns(sorted(rows, key=itemgetter(0)), "end", "start", *BY_NIGHT[:-1])


def _columns(rows: Sequence[tuple[float | None, ...]], *names: str) -> dict[str, Floats]:
    return dict(zip(names, np.array(rows, dtype=np.float64).reshape(-1, len(names)).T, strict=True))
