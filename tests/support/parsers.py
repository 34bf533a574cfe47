"""Each parser that has no property test beside its own, with samples and what must hold for any bytes."""

from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from drivers.ble import clock, pressure_packet, strap
from drivers.ble.omron import frames, memory
from drivers.cpet.reader import read_exercise_test
from drivers.exports.rr_text import read_rr_file
from drivers.fit.reader import read_fit
from drivers.readings import Unreadable
from simulators.cuffs import record
from simulators.strap import packet
from tests.support.exercise_tests import ramp, rows_of, text_of
from tests.support.files import activity, monitoring

ZONE = ZoneInfo("Europe/Berlin")
STAMP = datetime(2025, 3, 4, 7, 5)


def ble(data):
    if beat := strap.decode(data):
        assert len(beat.rr_ms) <= len(data) // 2
    if reading := (found := pressure_packet.decode(data)) and found.pressure():
        assert reading.plausible
        assert reading.pulse is None or 20 <= reading.pulse <= 250
    if shown := clock.decode_time(data):
        assert data.startswith(clock.encode_time(shown))


def omron(data):
    if frame := frames.decode(data):
        assert frames.decode(frame.encode()) == frame
    block = data.ljust(16, b"\0")[:16]
    assert memory.swap_words(memory.swap_words(block)) == block
    reading = memory.decode_record(block, 1)
    assert reading.time is None or 2000 <= reading.time.year < 2064
    assert memory.decode_clock(memory.with_time(block, STAMP)) == STAMP
    assert memory.with_time(block, STAMP)[:8] == block[:8]


def rr_text(data):
    with suppress(Unreadable):
        if found := read_rr_file(data, ZONE, "2025-03-04 07-05-00.txt"):
            assert_storable(found.series["rr"])
            assert (np.diff(found.series["rr"].time) >= 0).all()
            assert (found.series["rr"].value > 0).all()


def exercise_test(data):
    with suppress(Unreadable):
        if found := read_exercise_test(data, ZONE):
            times = found.breaths["time_s"]
            assert {len(values) for values in found.breaths.values()} == {len(times)}
            assert np.isfinite(times).all()
            assert not any(np.isinf(values).any() for values in found.breaths.values())


def fit(data):
    with suppress(Unreadable):
        for recording in read_fit(data, ZONE):
            for series in recording.series.values():
                assert_storable(series)


def assert_storable(series):
    assert len(series.time) == len(series.value) == len(series.utc_offset)
    assert (np.abs(series.time) < 2**38).all()
    assert (np.abs(series.value) < 1e38).all()


def _exercise_tests():
    rows = rows_of(ramp())
    rows = rows[:1] + rows[1::12]
    header = [["Sex", "female"], ["Age", "44"], ["Weight (kg)", "70"], ["Test date", "14.03.2025 09:30"]]
    return [text_of(rows).encode(), text_of(header + rows, ";").encode()]


PARSERS = {
    ble: [packet(60, [500, 480]), record(120, 80, 60, STAMP, 1, 0), clock.encode_time(STAMP)],
    omron: [frames.Frame(0x8100, 0x2AC, 4, b"abcd").encode(), bytes.fromhex("505f3c19870c4511" * 2)],
    rr_text: [
        b"812\n790\n845\n801\n",
        b"0.812 0.812\n1.602 0.790\n2.447 0.845\n3.248 0.801\n",
        b"time;RR-interval [ms]\n812;812\n1602;790\n2447;\n3248;801\n",
        b"[Params]\nDate=20250304\nStartTime=07:05:00.0\nInterval=238\n\n[HRData]\n812\n790\n845\n",
    ],
    exercise_test: _exercise_tests(),
    fit: [activity([120, 121, 122]), monitoring([50, 90])],
}
