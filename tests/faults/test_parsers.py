"""Whatever has happened to a packet or a file, a parser gives sound values or a reason."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from drivers.ble import pressure_packet, strap
from drivers.ble.omron import frames
from drivers.exports.rr_text import read_rr_text
from simulators.cuffs import record
from simulators.strap import packet
from tests.support import parsers

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
SPLINTERS = [
    *b'0 9 99999999999999999999 1e+99 1e999 - . , ; : " [ = nan inf \xff \x00'.split(),
    b"\n",
    b" ",
    b"",
]
EDITS = st.lists(
    st.tuples(st.integers(0, 999), st.integers(0, 5), st.sampled_from(SPLINTERS) | st.binary(max_size=3)),
    max_size=5,
)


@pytest.mark.parametrize("parse", parsers.PARSERS)
@seeded
@given(st.data(), EDITS)
def test_mangled_input(parse, draws, edits):
    data = bytearray(draws.draw(st.sampled_from(parsers.PARSERS[parse])))
    for thousandths, cut, splinter in edits:
        place = len(data) * thousandths // 1000
        data[place : place + cut] = splinter
    parse(bytes(data))


@seeded
@given(st.integers(0, 255), st.lists(st.integers(200, 3000), max_size=9))
def test_a_strap_s_packet_gives_what_was_sent(bpm, rr_ms):
    found = strap.decode(packet(bpm, rr_ms))
    assert (found.bpm, found.rr_ms) == (bpm, pytest.approx(rr_ms, abs=0.5))


@seeded
@given(
    st.tuples(st.integers(101, 300), st.integers(20, 100)),
    st.none() | st.integers(20, 250),
    st.none() | st.datetimes().map(lambda moment: moment.replace(microsecond=0)),
    st.none() | st.integers(0, 255),
    st.none() | st.integers(0, 63),
)
def test_a_cuff_s_packet_gives_what_was_sent(pressures, pulse, time, user, status):
    data = record(*pressures, pulse, time, user, status)
    found = pressure_packet.decode(data)
    assert (found.systolic, found.diastolic) == pressures
    assert (found.pulse, found.time, found.user, found.status) == (pulse, time, user, status)
    assert pressure_packet.decode(data[:-1]) is None


@seeded
@given(st.integers(0, 65535), st.integers(0, 65535), st.binary(max_size=56), st.binary(max_size=8))
def test_an_omron_frame_survives_padding_and_not_cutting(kind, address, data, padding):
    frame = frames.Frame(kind, address, len(data), data)
    assert frames.decode(frame.encode() + padding) == frame
    assert frames.decode(frame.encode()[:-1]) is None


@seeded
@given(
    st.lists(st.integers(300, 2000), min_size=1, max_size=40),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([str, lambda ms: f"{ms / 1000:.3f}", lambda ms: f"{ms}.0"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_rr_text_gives_what_was_written(rr_ms, line_end, spell, encoding):
    assert read_rr_text(line_end.join(map(spell, rr_ms)).encode(encoding)).rr_ms.tolist() == rr_ms


def test_rr_text_that_counts_from_1970_starts_with_its_first_beat():
    found = read_rr_text(b"1741068300812 812\n1741068301602 790\n1741068302447 845\n1741068303248 801")
    assert found.elapsed_s == pytest.approx([0.812, 1.602, 2.447, 3.248], abs=1e-3)
