"""Omron's memory protocol, through bleak and the simulated BlueZ."""

import random
import re
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

import pytest

from agent.store import notices, pressure
from drivers.ble.omron import session
from simulators.cuff_habits import GreetingOmron
from simulators.omron import EVOLV, M7, PRIVATE, RS7, SERVICE, MemoryOmron, MemoryOnlyOmron
from simulators.peripheral import uuid16
from tests.support.processes import wait_until

UNKNOWN = 0x777


def fill(cuff, records, user=1):
    """Two a day, up to yesterday. Gives them as they should be exported."""
    start = datetime.now().replace(hour=8, microsecond=0) - timedelta(days=records // 2 + 2)
    made = [(100 + n % 70, 60 + user, 50 + n % 41, start + timedelta(hours=12 * n)) for n in range(records)]
    for each in made:
        cuff.remember(*each, user)
    return [(*values, time.astimezone()) for *values, time in made]


def bad_air(every):
    """In turn: a reply is lost, a piece is lost, a byte is damaged, a length is damaged, a reply is late."""
    replies, noise, held = count(1), random.Random(1), []

    def air(pieces):
        turn, clean = divmod(next(replies), every)
        (channel, first), rest = pieces[0], pieces[1:]
        late, held[:] = held[:], []
        if clean:
            return late + noise.sample(pieces, len(pieces))
        held[:] = pieces if turn % 5 == 4 else []
        damaged, too_long = first[:7] + bytes([first[7] ^ 4]) + first[8:], b"\xf0" + first[1:]
        return [[], pieces[:-1], [(channel, damaged), *rest], [(channel, too_long), *rest], []][turn % 5]

    return air


def values(readings):
    return [(each.systolic, each.diastolic, each.pulse, each.time) for each in readings]


def test_the_unchanged_daemon_reads_whole_memories_through_bad_air(cli, bluez, subscriber, daemon):
    evolv, m7 = bluez.add(MemoryOmron(EVOLV)), bluez.add(MemoryOnlyOmron(M7, "C0:FF:EE:00:00:0A"))
    expected = {"eve": fill(evolv, 130)[-100:], "ann": fill(m7, 100), "bo": fill(m7, 37, user=2)}
    for name in expected:
        cli("person", "add", name)
    cli("pair", evolv.address, "--person", "eve")
    cli("pair", m7.address, "--user", "1=ann", "--user", "2=bo")
    evolv.air, m7.air = bad_air(every=5), bad_air(every=35)
    evolv.awake = m7.awake = True

    daemon.start()
    for name, readings in expected.items():
        published = subscriber.wait(f"{name}/reading", len(readings))
        assert [
            (each["systolic"], each["diastolic"], each["pulse"], datetime.fromisoformat(each["time"]))
            for each in published
        ] == readings
    wait_until(lambda: evolv.closed_sessions == m7.closed_sessions == 2)
    assert daemon.stop() == 0
    assert evolv.memory_writes == m7.memory_writes == []
    assert len(cli.export("blood-pressure", "--person", "eve")) == 100
    assert "Traceback" not in daemon.log


def test_a_second_visit_adds_only_what_is_new(cli, bluez, radio, stored, visited):
    cuff = bluez.add(MemoryOmron(RS7))
    history = fill(cuff, 5)
    cli("pair", cuff.address, "--model", "rs7")
    radio.start()
    assert visited(cuff).battery is None
    cuff.measure(131, 84)
    stored(6)
    visited(cuff)
    assert values(stored(6))[:-1] == history
    assert len(cuff.memory) == 6  # nothing was taken from the standard service


def test_two_users_wait_to_be_claimed(cli, bluez, radio, stored, visited):
    cuff = bluez.add(MemoryOmron(M7))
    fill(cuff, 3)
    second = fill(cuff, 2, user=2)
    cli("pair", cuff.address)
    radio.start()
    visited(cuff)
    assert "3 unassigned in slot 1, 2 unassigned in slot 2" in cli("status").stdout
    cli("bp", "assign", "--device", cuff.address, "--slot", 2)
    assert values(stored(2)) == second


def test_a_reading_that_came_by_both_ways_is_one(cli, bluez, radio, stored, visited):
    cuff = bluez.add(MemoryOmron(replace(EVOLV, code=UNKNOWN)))
    history = fill(cuff, 5)
    del cuff.memory[:3]  # a phone has had these
    assert "--model" in cli("pair", cuff.address).stderr
    assert values(stored(2)) == history[3:]
    cuff.awake = True
    cli("pair", cuff.address, "--model", "HEM-7600T")
    radio.start()
    visited(cuff)
    assert values(stored(5)) == history


def test_an_unset_clock_keeps_every_reading_and_the_newest_alerts(cli, store, person, bluez, radio, visited):
    cuff = bluez.add(MemoryOmron(EVOLV))
    for _ in range(99):
        cuff.remember(120, 80, 60, None)
    cli("pair", cuff.address)
    radio.start()
    visited(cuff)
    cuff.remember(185, 95, 60, None)
    cuff.remember(190, 95, 60, None)  # the ring wraps
    wait_until(lambda: pressure.count(store, person.id) == (101, 0))
    alerts = wait_until(lambda: notices.given(store, person.id, "alert"))
    assert [alert.text[:6] for alert in alerts] == ["190/95"]


def test_a_damaged_record_is_read_again_and_costs_no_other(cli, bluez, radio, stored, visited):
    cuff = bluez.add(MemoryOmron(EVOLV))
    history = fill(cuff, 4)
    cuff.eeprom[0x2AC] ^= 1
    cli("pair", cuff.address)

    def air(pieces):
        """Two errors in the second record, which the frame's check cannot see."""
        if pieces[0][1][3:6] == b"\x02\xac\x38":
            channel, piece = pieces[1]
            pieces[1] = channel, piece[:4] + bytes([piece[4] ^ 0x08, piece[5] ^ 0x08]) + piece[6:]
        return pieces

    cuff.air = air
    radio.start()
    visited(cuff)
    assert values(stored(3)) == history[1:]


@pytest.mark.parametrize(("truth", "claimed"), [(EVOLV, "HEM-7361T"), (RS7, "HEM-7322T")])
def test_a_wrong_map_gives_no_readings_and_no_write(cli, bluez, radio, truth, claimed):
    cuff = bluez.add(MemoryOnlyOmron(replace(truth, code=UNKNOWN)))
    fill(cuff, 100)
    cuff.clock_error = timedelta(hours=1)
    cli("pair", cuff.address, "--model", claimed, "--set-clock")
    cuff.awake = True
    radio.start()
    assert "checksums" in wait_until(lambda: radio.problem(cuff.address))
    assert (cuff.memory_writes, cuff.closed_sessions) == ([], 2)
    assert (cli.export("blood-pressure"), cli.json("status")["unassigned"]) == ([], 0)


def test_half_a_memory_is_not_given_to_anyone(cli, bluez, radio, monkeypatch):
    cuff = bluez.add(MemoryOnlyOmron(M7))
    fill(cuff, 3), fill(cuff, 3, user=2)
    cli("pair", cuff.address)
    monkeypatch.setattr(session, "PATIENCE_S", (0.5,))
    cuff.air = lambda pieces: [] if pieces[0][1][3:5] == b"\x06\xd8" else pieces
    cuff.awake = True
    radio.start()
    wait_until(lambda: cuff.closed_sessions == 2)
    radio.stop()
    assert cli.export("blood-pressure") == []


@pytest.mark.parametrize(("layout", "option"), [(EVOLV, True), (M7, True), (EVOLV, False)])
def test_the_clock_block_is_written_only_when_asked(cli, bluez, radio, visited, layout, option):
    cuff = bluez.add(MemoryOnlyOmron(layout))
    cuff.clock_error = timedelta(minutes=-16)
    cli("pair", cuff.address, *["--set-clock"] * option)
    radio.start()
    assert visited(cuff).clock_skew_s == pytest.approx(-960, abs=20)
    assert [(address, len(data)) for address, data in cuff.memory_writes] == [
        (layout.clock_write, layout.clock_size)
    ] * option
    assert all(set(data[:2]) == {0xC8, 0x08} for _, data in cuff.memory_writes)  # its other settings
    assert cuff.clock_error.total_seconds() == pytest.approx(0 if option else -960, abs=20)


def test_a_displaced_key_is_named_and_pairing_again_cures_it(cli, bluez, radio, stored):
    cuff = bluez.add(MemoryOmron(EVOLV))
    cli("pair", cuff.address)
    cuff.key = b"a phone app's ke"
    cuff.measure(120, 80)
    radio.start()
    assert re.search("cardiod pair.*then.*until P blinks", wait_until(lambda: radio.problem(cuff.address)))
    radio.stop()
    assert "did not take a key" in cli("pair", cuff.address, status=1).stderr
    cuff.pairing_mode = True
    cli("pair", cuff.address)
    cuff.awake = True
    radio.start()
    assert stored(1)[0].systolic == 120


class Keyless(MemoryOnlyOmron):
    services = {uuid16(0xFE4A): PRIVATE[SERVICE]}


@pytest.mark.parametrize(
    ("cuff", "options", "reason"),
    [
        (MemoryOnlyOmron(replace(M7, code=UNKNOWN)), [], "not supported.*--model takes HEM-7600T"),
        (Keyless(replace(M7, code=UNKNOWN)), ["--model", "HEM-7155T"], "not supported.*cannot be read"),
        (GreetingOmron(), ["--model", "HEM-7142T2"], "not supported.*standard service"),
        (MemoryOmron(M7), ["--model", "HEM-7155T"], "says that it is a HEM-7361T"),
        (MemoryOmron(RS7), ["--model", "RS7", "--set-clock"], "known to be safe"),
        (MemoryOmron(M7), ["--user", "0=me"], "users 1 and 2"),
    ],
)
def test_a_cuff_that_is_refused_keeps_its_phone(cli, bluez, cuff, options, reason):
    assert re.search(reason, cli("pair", bluez.add(cuff).address, *options, status=1).stderr)
    assert (cuff.bonded, cuff.writes, cli.json("status")["devices"]) == (False, [], [])
