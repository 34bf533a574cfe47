"""A stretch of a person's beats, heart rates and speeds, and the stops of effort in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np

from agent.analysis.snapshot import Snapshot
from agent.store import observations, series
from agent.times import HOUR, MINUTE
from drivers.readings import Floats, Ints, ObservationKind, Series, SeriesKind
from models.recovery import stops
from models.recovery.beats import Beats
from models.recovery.stops import Fall
from models.recovery.track import Track

AHEAD_S = 6 * HOUR
SESSION_GAP_S = 5 * MINUTE
LOWEST_STOP_BPM = 80
WALKING_MPS, RUNNING_MPS = 0.5, 2.0
RECORD_NEAR_S, WATCH_NEAR_S = 10, 3
ONE_RECOVERY_S = 5 * MINUTE
BACK_AT_IT_BPM = 10


def horizon(snapshot: Snapshot) -> float:
    """A strap that is played back faster than life times its beats ahead of the clock."""
    return snapshot.at + AHEAD_S * snapshot.live


@dataclass(frozen=True, slots=True)
class Timer:
    starts: Series
    stops: Series
    recovery_hr: Series  # the rate that a watch notes two minutes after a stop

    @classmethod
    def read(cls, snapshot: Snapshot, start: float, end: float) -> Timer:
        kinds: tuple[ObservationKind, ...] = "timer_start", "timer_stop", "recovery_hr"
        store, person_id, end = snapshot.store, snapshot.person.id, min(end, horizon(snapshot))
        return cls(*(observations.read(store, person_id, kind, start, end) for kind in kinds))

    def events(self) -> list[tuple[float, bool]]:
        """The time of each, and whether the timer ran after it."""
        stopped = [(time, False) for time in self.stops.time.tolist()]
        return sorted(stopped + [(time, True) for time in self.starts.time.tolist()])


@dataclass(frozen=True, slots=True)
class Recorded:
    rr: Series
    rates: Series
    speed: Series

    @classmethod
    def read(cls, snapshot: Snapshot, start: float, end: float) -> Recorded:
        kinds: tuple[SeriesKind, ...] = "rr", "heart_rate", "speed"
        store, person_id, end = snapshot.store, snapshot.person.id, min(end, horizon(snapshot))
        return cls(*(series.read(store, person_id, kind, start, end, with_minutes=False) for kind in kinds))

    def sessions(self) -> Iterator[Recorded]:
        times = np.sort(np.append(self.rr.time, self.rates.time))
        starts = times[np.diff(times, prepend=-inf) > SESSION_GAP_S].tolist()
        for start, end in pairwise([*starts, inf]):
            yield Recorded(*(_between(each, start, end) for each in (self.rr, self.rates, self.speed)))

    @property
    def beats(self) -> Beats:
        return Beats(self.rr.time, self.rr.value)

    def track(self, beats: Beats | None = None) -> Track:
        return Track.of(beats or self.beats, self.rates.time, self.rates.value)

    def offsets(self, times: Floats | float) -> Ints:
        known = max(self.rr, self.rates, key=len)
        return np.asarray(known.utc_offset.take(known.time.searchsorted(times), mode="clip"))

    def speed_mps(self, start: float, end: float) -> float:
        """NaN if unknown, which is neither fast nor slow."""
        speeds = _between(self.speed, start, end).value
        return float(np.median(speeds)) if len(speeds) else np.nan

    def timed_falls(self, track: Track, timer: Timer) -> Iterator[Fall]:
        for (_, was_running), (time, running) in pairwise([(-inf, True), *timer.events()]):
            if running or not was_running or not track.start <= time <= track.end + RECORD_NEAR_S:
                continue
            rest_s = (_first(_between(timer.starts, time, inf).time) or inf) - time
            if rest_s < MINUTE - stops.NEAR_S or self._runs_on(time, rest_s):
                continue
            hr_stop = _first(_between(self.rates, time - RECORD_NEAR_S, time + 1).value[::-1])
            noted = _between(
                timer.recovery_hr, time + 120 - WATCH_NEAR_S, time + min(rest_s, 120) + WATCH_NEAR_S
            )
            if fall := stops.after_timer(track, time, rest_s, hr_stop, _first(noted.value)):
                yield fall

    def untimed_falls(self, track: Track, timer: Timer) -> Iterator[Fall]:
        """While a timer runs, most falls are a descent or an easier lap: only a halt or the end counts."""
        events = timer.events()
        for fall in stops.without_timer(track, LOWEST_STOP_BPM):
            earlier = [event for event in events if event[0] < fall.time + MINUTE]
            since, running = earlier[-1] if earlier else (-inf, False)
            if fall.time - since < (MINUTE if running else ONE_RECOVERY_S) or self._runs_on(fall.time, inf):
                continue
            # A long workout's start may lie before all that was read, so its stop tells of it too.
            running |= not earlier and any(
                not ran and time <= track.end + RECORD_NEAR_S for time, ran in events[:1]
            )
            halted = (
                self.speed_mps(fall.time + 10, fall.time + MINUTE)
                < WALKING_MPS
                < self.speed_mps(fall.time - MINUTE, fall.time)
            )
            later = track.bpm[round(fall.time - track.start) + 2 * MINUTE :]
            ended = fall.hrr_120 is not None and not (later > fall.hr_stop - BACK_AT_IT_BPM).any()
            if not running or halted or ended:
                yield fall

    def _runs_on(self, stop: float, rest_s: float) -> bool:
        return self.speed_mps(stop + 10, stop + min(rest_s, MINUTE)) > RUNNING_MPS


def _between(values: Series, start: float, end: float) -> Series:
    return values[slice(*values.time.searchsorted([start, end]))]


def _first(values: Floats) -> float | None:
    return values.item(0) if len(values) else None
