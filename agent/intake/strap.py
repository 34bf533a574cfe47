"""A strap's packets, gathered for a minute so that an SD card is written once and not sixty times."""

import time
from collections import deque
from dataclasses import dataclass, field
from datetime import date, datetime
from math import inf

import msgspec
import numpy as np

from agent import clock
from agent.store import people, series, sources
from agent.store.database import Store
from agent.store.people import Person
from agent.times import HOUR
from drivers.readings import HeartRatePacket, Rank, Series, SeriesKind
from drivers.zones import offsets_at
from models.recovery import maximum, stops
from models.recovery.beats import Beats
from models.recovery.track import Track

RADIO_DELAY_S = 0.5
MISSED_PACKET, SHORTEST_CADENCE_S = 1.6, 0.5  # a silence of this many usual ones means that one was lost
LEAST_GAP_S = 0.1
AHEAD_S, BEATLESS_PACKETS = 5, 3
AFTER_PLAYBACK_S = 600
LOOK_EVERY_S, LOOK_BACK_S, EFFORT_MARGIN_BPM = 5, 300, 10
Samples = dict[SeriesKind, list[tuple[float, float]]]  # by the monotonic clock, which never steps


class LiveHeartRate(msgspec.Struct, frozen=True):
    """`bpm` is null while the strap has no signal or no contact."""

    time: datetime
    bpm: int | None
    rr_ms: list[float]
    contact: bool | None


@dataclass(slots=True)
class BeatClock:
    """Times beats by adding up their intervals, and leaves a gap wherever some may have been lost.

    Packets carry no time and no counter, so a loss shows only as a silence, or as beats that lag.
    """

    last_beat: float = -inf
    _arrived: float = -inf
    _cadence_s: float = 1
    _broken: bool = True
    _beatless: int = 0

    def time(self, rr_ms: list[float], arrived: float, *, spoilt: bool) -> list[float]:
        silence, self._arrived = arrived - self._arrived, arrived
        self._broken |= spoilt or silence > MISSED_PACKET * max(self._cadence_s, SHORTEST_CADENCE_S)
        self._cadence_s += (min(silence, 2) - self._cadence_s) / 10
        if not rr_ms:
            self._beatless += 1
            return []
        lasted = sum(rr_ms) / 1000
        if self._beatless > BEATLESS_PACKETS and self.last_beat > arrived + AHEAD_S:
            self.last_beat += self._beatless  # played back faster than life, a packet for each second
        elif self._broken or arrived - self.last_beat > lasted + rr_ms[-1] / 1000 + RADIO_DELAY_S:
            self.last_beat = max(arrived - lasted, self.last_beat + LEAST_GAP_S)
        self._broken, self._beatless = spoilt, 0
        times = []
        for interval in rr_ms:
            self.last_beat += interval / 1000
            times.append(self.last_beat)
        return times


class Session:
    def __init__(self, person: Person, last_beat: float = -inf) -> None:
        self.person, self.packets = person, 0
        self._samples: Samples = {}
        self._clock = BeatClock(last_beat)
        self._lookout = Lookout(person)

    def add(self, packet: HeartRatePacket, arrived: float) -> LiveHeartRate:
        self.packets += 1
        worn = packet.contact is not False
        bpm = packet.bpm if worn and 0 < packet.bpm < 255 else None
        rr_ms = [interval for interval in packet.rr_ms if worn and interval > 0]
        times = self._clock.time(rr_ms, arrived, spoilt=not worn or len(rr_ms) < len(packet.rr_ms))
        new: Samples = {
            "heart_rate": [(arrived, bpm)] if bpm else [],
            "rr": list(zip(times, rr_ms, strict=True)),
        }
        for kind, pairs in new.items():
            if pairs:
                self._samples.setdefault(kind, []).extend(pairs)
                self._lookout.recent[kind].extend(pairs)
        return LiveHeartRate(datetime.now(self.person.zone), bpm, rr_ms, packet.contact)

    def shows_recovery(self) -> bool:
        """Whether a recovery has just completed its first or its second minute."""
        return self._lookout.sees_news()

    def take(self) -> Samples:
        samples, self._samples = self._samples, {}
        return samples


@dataclass(slots=True)
class Lookout:
    """Watches the last few minutes, only to tell when the results are worth computing again."""

    person: Person
    recent: dict[SeriesKind, deque[tuple[float, float]]] = field(
        default_factory=lambda: {"heart_rate": deque(), "rr": deque()}
    )
    _looked: float = -inf
    _told: float = -inf

    def sees_news(self) -> bool:
        now = max((pairs[-1][0] for pairs in self.recent.values() if pairs), default=-inf)
        if not now - self._looked >= LOOK_EVERY_S:
            return False
        self._looked = now
        for pairs in self.recent.values():
            while pairs and pairs[0][0] < now - LOOK_BACK_S:
                pairs.popleft()
        rr, rates = (np.array(self.recent[kind]).reshape(-1, 2).T for kind in ("rr", "heart_rate"))
        prior = maximum.prior(self.person.age(date.today()), self.person.beta_blockers)
        least = maximum.real_effort_bpm(prior.mean) - EFFORT_MARGIN_BPM
        for fall in stops.without_timer(Track.of(Beats(*rr), *rates), least):
            shown = fall.time + (120 if fall.hrr_120 and now > fall.time + 120 + stops.HALF_WINDOW_S else 60)
            if shown > self._told + 30:
                self._told = shown
                return True
        return False


def begin(store: Store, person: Person, address: str) -> Session:
    """Its beats follow those already stored, even if a playback has timed them ahead of the clock."""
    now = time.time()
    ahead = (series.last_beat(store, person.id, _key(address), now) or 0) - now
    if not -AHEAD_S < ahead < 6 * HOUR:
        return Session(person)
    return Session(person, time.monotonic() + ahead + AFTER_PLAYBACK_S * (ahead > AHEAD_S))


def commit(store: Store, person_id: int, address: str, samples: Samples, *, due: bool) -> None:
    with store.write():
        if not (person := people.by_id(store, person_id)):
            return
        source = sources.source(store, person.id, _key(address), Rank.DEVICE)
        boot = None if clock.synchronised() else clock.this_boot()
        began = boot.began if boot else clock.boot_began()
        for kind, pairs in samples.items():
            monotonic, values = np.array(pairs).T
            times = monotonic + began
            series.save(store, source, kind, Series(times, values, offsets_at(times, person.zone)), boot)
        people.touch(store, person.id, due=due)


def _key(address: str) -> str:
    return f"strap {address}"
