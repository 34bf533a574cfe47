"""A strap's packets, gathered for a minute so that an SD card is written once and not sixty times."""

import time
from dataclasses import dataclass, field
from datetime import datetime

import msgspec
import numpy as np

from agent import clock
from agent.store import people, series, sources
from agent.store.database import Store
from agent.store.people import Person
from drivers.readings import HeartRatePacket, Rank, Series, SeriesKind
from drivers.zones import offsets_at

RADIO_DELAY_S = 0.5
Samples = dict[SeriesKind, list[tuple[float, float]]]  # by the monotonic clock, which never steps


class LiveHeartRate(msgspec.Struct, frozen=True):
    """`bpm` is null while the strap has no signal or no contact."""

    time: datetime
    bpm: int | None
    rr_ms: list[float]
    contact: bool | None


@dataclass(slots=True)
class Session:
    person: Person
    packets: int = 0
    _samples: Samples = field(default_factory=dict)
    _last_beat: float = -np.inf

    def add(self, packet: HeartRatePacket, arrived: float) -> LiveHeartRate:
        self.packets += 1
        worn = packet.contact is not False
        bpm = packet.bpm if worn and 0 < packet.bpm < 255 else None
        rr_ms = [interval for interval in packet.rr_ms if worn and interval > 0]
        if bpm:
            self._samples.setdefault("heart_rate", []).append((arrived, bpm))
        # Packets carry no time and no counter: a lost one shows only as beats that lag behind the clock.
        if rr_ms and arrived - self._last_beat > (sum(rr_ms) + rr_ms[-1]) / 1000 + RADIO_DELAY_S:
            self._last_beat = arrived - sum(rr_ms) / 1000
        for interval in rr_ms:
            self._last_beat += interval / 1000
            self._samples.setdefault("rr", []).append((self._last_beat, interval))
        return LiveHeartRate(datetime.now(self.person.zone), bpm, rr_ms, packet.contact)

    def take(self) -> Samples:
        samples, self._samples = self._samples, {}
        return samples


def commit(store: Store, person_id: int, address: str, samples: Samples, *, due: bool) -> None:
    with store.write():
        if not (person := people.by_id(store, person_id)):
            return
        source = sources.source(store, person.id, f"strap {address}", Rank.DEVICE)
        boot = None if clock.synchronised() else clock.this_boot()
        began = time.time() - time.monotonic()
        for kind, pairs in samples.items():
            monotonic, values = np.array(pairs).T
            times = monotonic + began
            series.save(store, source, kind, Series(times, values, offsets_at(times, person.zone)), boot)
        people.touch(store, person.id, due=due)
