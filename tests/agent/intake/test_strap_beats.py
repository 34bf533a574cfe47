import time
from itertools import chain, repeat

import numpy as np
import pytest

from agent.analysis.recoveries import recent_curves
from agent.intake.strap import Session
from drivers.ble.strap import decode
from models.recovery.beats import Beats
from simulators.strap import Strap, packet, packets
from tests.support.heart_data import beats_of, through_strap
from tests.support.hearts import as_at, effort, resting_rr, rr_of


@pytest.mark.parametrize("lost", [[], [20], [33], [47], range(40, 70)])
def test_a_gap_lies_exactly_where_packets_were_lost(person, lost):
    random, session, expected = np.random.default_rng(0), Session(person), []
    beats = 0
    for second, data in enumerate(packets(resting_rr(random, bpm=66))):
        if second not in lost:
            beats += len(session.add(decode(data), 1000 + second + random.uniform(0, 0.15)).rr_ms)
        else:
            expected = [beats - 1]
    joined = Beats(*np.array(session.take()["rr"]).T).joined
    assert (~joined).nonzero()[0].tolist() == expected


def test_two_fast_playbacks_do_not_overlap(store, person):
    for peak in (170, 185):
        through_strap(store, person, beats_of(rr_of(effort(peak))), seconds_a_packet=0.001)
    curves = recent_curves(as_at(store, person, time.time(), live=True))
    assert [curve.recovery.hr_stop for curve in curves] == pytest.approx([170, 185], abs=1)


def test_a_recovery_is_published_while_the_strap_is_still_worn(cli, bluez, subscriber, daemon):
    stream = chain(packets(rr_of(effort(hard_s=200, rest_s=80))), repeat(packet(0)))
    strap = bluez.add(Strap(source=stream, interval_s=0.01))
    cli("pair", strap.address)
    daemon.start()
    latest = subscriber.wait("me/recovery", where=lambda payload: payload["latest"])[0]["latest"]
    assert (latest["hrr_60"], latest["hrr_120"]) == (pytest.approx(51, abs=2), None)
    assert strap.awake
