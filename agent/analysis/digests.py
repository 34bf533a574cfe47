"""What each day's beats, heart rates and timer events come to. Each day is worked through once."""

from collections import Counter, defaultdict

import msgspec
import numpy as np

from agent.analysis.recorded import WALKING_MPS, Recorded, Timer, horizon
from agent.analysis.snapshot import Snapshot
from agent.store import heart_days
from agent.store.heart_days import MARGIN_S
from agent.times import DAY, HOUR, MINUTE
from drivers.readings import Floats
from models.recovery import resting
from models.recovery.resting import Rest
from models.recovery.stops import Fall

METHOD = 2  # raise it whenever the same data would give another digest
WINDOW_DAYS = 400  # with data, however long ago
LOWEST_LOAD_BPM = 70
EFFORT_BPM, AFTER_EFFORT_S, BEFORE_EFFORT_S = 125, 2 * HOUR, 10 * MINUTE


class Stop(msgspec.Struct, frozen=True):
    fall: Fall
    utc_offset: int
    by_timer: bool
    session_start: float


class Resting(msgspec.Struct, frozen=True):
    rest: Rest
    utc_offset: int


class Digest(msgspec.Struct, frozen=True):
    """Nothing in it depends on the person's age or maximum, which can change later."""

    peak: tuple[float, float] | None  # bpm and time
    stops: list[Stop]
    rests: list[Resting]
    seconds_at: dict[int, dict[int, int]]  # by local day and bpm


def digests(snapshot: Snapshot) -> list[Digest]:
    """Of the last days that have any heart rate, oldest first."""
    store, person_id, end = snapshot.store, snapshot.person.id, horizon(snapshot)
    found, new = [], []
    for each in heart_days.latest(store, person_id, end, WINDOW_DAYS, METHOD):
        whole = each.last < end
        if whole and each.digest:
            found.append(msgspec.json.decode(each.digest, type=Digest))
            continue
        found.append(_digest(snapshot, each.day * DAY, (each.day + 1) * DAY))
        if whole:
            new.append(each._replace(digest=msgspec.json.encode(found[-1]).decode()))
    if new:
        heart_days.keep(store, person_id, new, METHOD)
    return found


def _digest(snapshot: Snapshot, start: float, end: float) -> Digest:
    timer = Timer.read(snapshot, start - MARGIN_S, end + MARGIN_S)
    peaks, stops, rests = [], [], []
    efforts: list[Floats] = [np.empty(0)]
    seconds_at: dict[int, Counter[int]] = defaultdict(Counter)
    for session in Recorded.read(snapshot, start - MARGIN_S, end + MARGIN_S).sessions():
        track = session.track(beats := session.beats)
        seconds, sustained = track.times, track.sustained()
        today = (seconds >= start) & (seconds < end)
        if (top := sustained * today).any():
            peaks.append((round(top.max().item(), 1), seconds.item(top.argmax())))
        efforts.append(seconds[sustained >= EFFORT_BPM])
        stops += [
            Stop(fall, session.offsets(fall.time).item(), by_timer, track.start)
            for by_timer, falls in ((True, session.timed_falls), (False, session.untimed_falls))
            for fall in falls(track, timer)
            if start <= fall.time < end
        ]
        rests += [
            Resting(rest, session.offsets(rest.end).item())
            for rest in resting.windows(beats)
            if start <= rest.start < end and not session.speed_mps(rest.start, rest.end) > WALKING_MPS
        ]
        loaded = today & (track.bpm >= LOWEST_LOAD_BPM)
        local_days, bpm = (seconds + session.offsets(seconds)) // DAY, track.bpm.round()
        for day in np.unique(local_days[loaded]).tolist():
            seconds_at[int(day)].update(bpm[loaded & (local_days == day)].astype(int).tolist())

    effort = np.concatenate(efforts)
    return Digest(
        peak=max(peaks, default=None),
        stops=sorted(stops, key=lambda stop: stop.fall.time),
        rests=[each for each in rests if not _near(effort, each.rest)],
        seconds_at={day: dict(counts) for day, counts in seconds_at.items()},
    )


def _near(effort: Floats, rest: Rest) -> bool:
    first, last = effort.searchsorted([rest.start - AFTER_EFFORT_S, rest.end + BEFORE_EFFORT_S])
    return bool(last > first)
