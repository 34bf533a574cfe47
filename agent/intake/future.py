"""What a file dates after today: a typing error, or a device's clock gone wrong."""

from dataclasses import replace
from datetime import UTC, datetime

from agent.times import DAY, date_of
from drivers.readings import Recording

AHEAD_S = 2 * DAY  # more than zones can explain
FAR_AHEAD_S = 366 * DAY  # short of this, it may be the host's clock that is wrong


def without_far_future(recording: Recording, now: float) -> Recording:
    """Readings are kept, but without their time. All else that lies far ahead is left out."""
    last, limit = _last_time(recording), now + FAR_AHEAD_S
    if last <= now + AHEAD_S:
        return recording
    warning = f"has times in the future, up to {datetime.fromtimestamp(last, UTC):%Y-%m-%d}"
    if last > limit:
        warning += "; of those over a year ahead, kept readings without a time and left out the rest"
    return replace(
        recording,
        pressures=[
            replace(each, time=None, raw_stamp=each.time.isoformat())
            if each.time and each.time.timestamp() > limit
            else each
            for each in recording.pressures
        ],
        series={kind: each[each.time <= limit] for kind, each in recording.series.items()},
        observations={kind: each[each.time <= limit] for kind, each in recording.observations.items()},
        minutes=recording.minutes and recording.minutes[recording.minutes.time <= limit],
        days=[each for each in recording.days if each.date <= date_of(limit // DAY)],
        sleep=[each for each in recording.sleep if each.end <= limit],
        workouts=[each for each in recording.workouts if each.end <= limit],
        warnings=[*recording.warnings, warning],
    )


def _last_time(recording: Recording) -> float:
    timed = [*recording.series.values(), *recording.observations.values(), recording.minutes]
    times = [float(each.time.max()) for each in timed if each]
    times += [each.time.timestamp() for each in recording.pressures if each.time]
    times += [(each.date - date_of(0)).days * DAY for each in recording.days]
    times += [each.end for each in recording.sleep] + [each.end for each in recording.workouts]
    return max(times, default=0)
