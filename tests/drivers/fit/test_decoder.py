import io
import struct
from contextlib import suppress
from datetime import UTC

import fitdecode
import numpy as np
import pytest
from fastcrc import crc16
from hypothesis import given, settings
from hypothesis import strategies as st

from drivers.fit.decoder import FitFile
from drivers.fit.reader import read_fit
from drivers.readings import Unreadable
from simulators.fit_writer import FIT_EPOCH, FitWriter
from simulators.person import VirtualPerson
from simulators.watch import monitoring_file, run_file, sleep_file

NOW = 1_780_000_000
PERSON = VirtualPerson(seed=3, days=2, end=NOW)
SAMPLES = [
    run_file(PERSON.runs[0], PERSON.zone),
    monitoring_file(PERSON, 0),
    sleep_file(PERSON.sleep_stages(0)),
]
FIELDS = ("timestamp", "heart_rate", "temperature", "cadence", "distance", "power")


def wrap(body, size=None):
    data = struct.pack("<BBHI4s", 12, 16, 100, len(body) if size is None else size, b".FIT") + body
    return data + struct.pack("<H", crc16.arc(data))


def define(message, *fields, local=0):
    return struct.pack("<BxxHB", 0x40 | local, message, len(fields)) + b"".join(map(bytes, fields))


def activity(rates, **options):
    fit = FitWriter(4, NOW, **options)
    for second, bpm in enumerate(rates):
        fit.write_at(NOW + second, 20, (3, "B", bpm), (13, "b", -5), (7, "H", 300))
    return fit.finish()


def assert_like_fitdecode(data):
    frames = fitdecode.FitReader(io.BytesIO(data), check_crc=fitdecode.CrcCheck.RAISE, processor=None)
    records = [
        frame for frame in frames if isinstance(frame, fitdecode.FitDataMessage) and frame.name == "record"
    ]
    ours = FitFile(data)["record"]
    for name in FIELDS:
        stored = [[field.raw_value for field in each.get_fields(name) if field.field_def] for each in records]
        theirs = np.array([values[0] if values else None for values in stored], dtype=float)
        np.testing.assert_array_equal(ours[name], theirs)


@pytest.mark.parametrize("data", [*SAMPLES, activity([90, 255, 91], big_endian=True)], ids=len)
def test_simulated_files_are_valid_and_decode_like_fitdecode(data):
    assert_like_fitdecode(data)


@pytest.mark.parametrize("name", ["stryd_devfields", "fenix3_swim_strap_chained", "edge520_rr_short"])
def test_real_files_decode_like_fitdecode(reference, name):
    assert_like_fitdecode((reference / f"fit/activity/{name}.fit").read_bytes())


def test_a_file_cut_anywhere_gives_every_whole_message():
    data = activity(range(100, 110))
    counts = [len(FitFile(data[:size])["record"]) for size in range(12, len(data))]
    assert all(FitFile(data[:size]).damage for size in range(12, len(data)))
    assert counts == sorted(counts)
    assert [counts.count(number) for number in range(1, 11)] == [9] * 9 + [2]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:4] + bytes(4) + data[8:-2], "never finished"),
        (lambda data: data + b"left over", "after its end"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "checksum"),
        (lambda data: wrap(data[14:-2] + b"\x09rubbish"), "no definition"),
    ],
)
def test_damage_is_named_and_costs_no_whole_message(spoil, cause):
    file = FitFile(spoil(activity([100, 101, 102])))
    assert cause in file.damage
    assert file["record"]["heart_rate"].tolist() == [100, 101, 102]


def test_compressed_timestamps_roll_over():
    start = (NOW - FIT_EPOCH) // 32 * 32 + 30
    body = define(20, (253, 4, 0x86)) + struct.pack("<BI", 0, start) + define(20, (3, 1, 2), local=1)
    body += bytes([0xA0 | 31, 80, 0xA0 | 1, 81, 0xA0 | 0, 82])
    assert (FitFile(wrap(body))["record"].time - FIT_EPOCH - start).tolist() == [0, 1, 3, 34]


def test_sixteen_bit_timestamps_roll_over_and_step_back():
    fit, steps = FitWriter(32, NOW), [0, 30_000, 60_000, 59_940, 90_000]
    fit.write_at(NOW, 103, (0, "I", NOW - FIT_EPOCH))
    for step in steps:
        fit.write(55, (26, "H", (NOW - FIT_EPOCH + step) & 0xFFFF), (27, "B", 60))
    assert (FitFile(fit.finish())["monitoring"].time - NOW).tolist() == steps


def test_a_field_shorter_than_its_type_is_read_as_a_byte():
    body = define(21, (3, 1, 0x86), (0, 1, 0)) + bytes([0, 7, 21])
    events = FitFile(wrap(body))["event"]
    assert (events["data"].item(), events["event"].item()) == (7, 21)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(12, 600), st.integers(0, 255)), max_size=12))
def test_mangled_files_never_crash_the_reader(sample, changes):
    data = bytearray(sample[:1500])
    for place, value in changes:
        data[place % len(data)] = value
    with suppress(Unreadable):
        for recording in read_fit(bytes(data), UTC):
            for found in (*recording.series.values(), *recording.observations.values()):
                assert np.isfinite(found.time + found.value).all()
                assert (np.diff(found.time) >= 0).all()


def test_files_decoded_together_give_what_each_gives_alone():
    undated = wrap(define(20, (3, 1, 2)) + bytes([0, 77]))
    files = [
        SAMPLES[0],
        undated,
        wrap(b""),
        SAMPLES[1][:999],
        activity([90, 91], big_endian=True),
        SAMPLES[1],
    ]
    for together, data in zip(FitFile.many(files), files, strict=True):
        alone = FitFile(data)
        assert together.damage == alone.damage
        np.testing.assert_array_equal(together["hrv"].array("time"), alone["hrv"].array("time"))
        for name in ("record", "monitoring"):
            np.testing.assert_array_equal(together[name].time, alone[name].time)
            np.testing.assert_array_equal(together[name]["heart_rate"], alone[name]["heart_rate"])
